//! `marginscope importance`

use clap::{Arg, ArgMatches, Command};

use super::{Outcome, flags, output};
use crate::analysis::Importances;
use crate::formats::{self, Progress};
use crate::numeric::Threads;
use crate::plot::Sheet;
use crate::settings::Group;
use crate::text;

pub fn command() -> Command {
    Command::new("importance")
        .about("Say how much a saved model relies on each column, as CSV")
        .args([
            flags::model(),
            flags::data().help("Labelled rows that the model was not fitted to"),
            flags::out_or_plot(),
        ])
        .arg(flags::metric("The figure that shuffling a column worsens"))
        .arg(
            Arg::new("dependence")
                .long("dependence")
                .value_name("COL")
                .help("Write this column's partial dependence instead"),
        )
        .args(flags::settings(&[Group::Reading, Group::Limits]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let settings = flags::given_settings(matches)?;
    let data = formats::read(&flags::origin(matches).data, &model.read_options(&settings), &Progress::default())?;
    model.notes_on(&data)?.iter().for_each(|note| output::say("note", note));
    let source = format!("{} on {}", flags::model_name(matches), data.name);

    let threads = Threads::new(settings.params().thread_count());
    let spinner = output::spinner("scoring");
    if let Some(column) = matches.get_one::<String>("dependence") {
        let dependence = model.dependence_on(&data, column, &threads)?;
        drop(spinner);
        return output::write_table_or_plot(matches, &dependence.table(), || Sheet { source, ..dependence.sheet(0) });
    }

    let importances = Importances::of_dataset(&model, &data, flags::metric_given(matches), &threads)?;
    drop(spinner);
    output::say("note", &importances.about());
    output::write_table_or_plot(matches, &importances.table(text::exact), || Sheet { source, ..importances.sheet() })
}
