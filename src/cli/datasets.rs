//! `marginscope datasets`

use std::process::ExitCode;

use clap::Command;

use super::{Outcome, output};
use crate::data::toys::TOYS;
use crate::formats::bundled::BUNDLED;

pub fn command() -> Command {
    Command::new("datasets").about("List the bundled datasets and toys")
}

pub fn run() -> Outcome {
    let mut rows = Vec::new();
    for bundled in BUNDLED {
        rows.extend([
            vec![bundled.name.into(), bundled.about.into()],
            vec![String::new(), format!("  {}", bundled.credit)],
        ]);
    }
    rows.push(Vec::new());
    rows.extend(TOYS.iter().map(|toy| vec![toy.name.into(), format!("toy: {}", toy.about)]));
    output::print_table(&rows)?;
    Ok(ExitCode::SUCCESS)
}
