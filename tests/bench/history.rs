//! What going back costs: memory over a million SMO steps on 20,000 rows, and the time to reach an earlier step.

use std::time::Instant;

use marginscope::{Dataset, Run, Settings};
use rand::{RngExt, SeedableRng};

fn main() -> marginscope::Result<()> {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    let columns: Vec<Vec<f64>> = (0..8).map(|_| (0..20_000).map(|_| rng.random::<f64>() - 0.5).collect()).collect();
    let is_positive = |(a, b): (&f64, &f64)| a * b + 0.1 * (rng.random::<f64>() - 0.5) > 0.0;
    let labels: Vec<String> =
        columns[0].iter().zip(&columns[1]).map(is_positive).map(|side| side.to_string()).collect();
    let data = Dataset::from_columns((1..).map(|number| format!("x{number}")).zip(columns), &labels)?;
    let mut run = Run::new(&data, &Settings::new().with("C", 1000)?)?;
    run.go_to(1_000_000)?;
    println!("history after {} steps: {:.0} MiB", run.steps(), run.history_bytes() as f64 / f64::from(1 << 20));
    let mut slowest = 0;
    for _ in 0..20 {
        let (step, began) = (rng.random_range(0..1_000_000), Instant::now());
        run.go_to(step)?;
        slowest = slowest.max(began.elapsed().as_millis());
    }
    println!("slowest of 20 jumps to the solver's whole state at a random step: {slowest} ms");
    Ok(())
}
