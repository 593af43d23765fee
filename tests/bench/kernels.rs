//! What a kernel value costs in training and in predicting, beside the processor's peak measured in the same run.

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use marginscope::{Dataset, Run, Settings};
use pulp::{Simd, WithSimd};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const ROWS: usize = 10_000;

/// Multiply-adds that wait for nothing. The output is the number of single-precision operations done.
struct Spin;

impl WithSimd for Spin {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        const ROUNDS: usize = 20_000_000;
        let (half, mut sums) = (simd.splat_f32s(0.5), black_box([simd.splat_f32s(0.0); 12]));
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, half, half);
            }
        }
        (2 * ROUNDS * black_box(sums).len() * S::F32_LANES) as f64
    }
}

/// The least time of three, and the last result.
fn best<T>(work: impl Fn() -> Outcome<T>) -> Outcome<(f64, T)> {
    let timed = || {
        let began = Instant::now();
        work().map(|result| (began.elapsed().as_secs_f64(), result))
    };
    let (first, second, last) = (timed()?.0, timed()?.0, timed()?);
    Ok((first.min(second).min(last.0), last.1))
}

/// Single-precision operations a second, on the cores that the library uses.
fn peak() -> Outcome<f64> {
    let cores = std::thread::available_parallelism()?.get().min(8);
    let spin = || pulp::Arch::new().dispatch(Spin);
    let (seconds, operations) = best(|| {
        Ok(std::thread::scope(|scope| {
            (1..cores).for_each(|_| _ = scope.spawn(spin));
            spin()
        }))
    })?;
    Ok(cores as f64 * operations / seconds)
}

fn vectors(width: usize) -> Outcome<Dataset> {
    let mut rng = Pcg64::seed_from_u64(0);
    let shift = |row: usize| (row % 2) as f64 / (width as f64).sqrt();
    let mut column = |j| (format!("x{j}"), (0..ROWS).map(|row| rng.random::<f64>() + shift(row)).collect());
    let labels: Vec<_> = (0..ROWS).map(|row| ["no", "yes"][row % 2]).collect();
    Ok(Dataset::from_columns((0..width).map(&mut column), &labels)?)
}

fn sequences() -> Outcome<Dataset> {
    let (mut rng, mut file) = (Pcg64::seed_from_u64(0), tempfile::NamedTempFile::new()?);
    for row in 0..ROWS {
        let mut letter = |place: usize| match place {
            60..72 if row % 2 == 1 && rng.random_bool(0.7) => char::from(b"TTTCTCCTGCAG"[place - 60]),
            _ => char::from(b"ACGT"[rng.random_range(0..4)]),
        };
        let letters: String = (0..141).map(&mut letter).collect();
        file.write_all(format!(">s{row} label={}\n{letters}\n", row % 2).as_bytes())?;
    }
    Ok(Dataset::open(file.path(), &Settings::new())?)
}

/// Both times are per support vector and row. Training needs at least that many values, and predicting exactly so many.
fn measure(data: &Dataset, settings: &[(&str, &str)], width: Option<usize>, peak: f64) -> Outcome<()> {
    let given = settings.iter().try_fold(Settings::new(), |given, (name, value)| given.with(name, value))?;
    let (training, model) = best(|| {
        let mut run = Run::new(data, &given)?;
        run.finish();
        Ok(run.model())
    })?;
    let predicting = best(|| Ok(model.scores(data)?))?.0;
    let values = (model.support_vectors().len() * ROWS) as f64;
    let [to_train, to_predict] = [training, predicting].map(|seconds| 1e9 * seconds / values);
    print!("{settings:?} {width:?}: {training:.2} s; {to_train:.2} ns a value to train, {to_predict:.2} to predict");
    match width.map(|width| 100.0 * 2.0 * width as f64 * values / peak) {
        // A register holds half as many values in double precision.
        Some(at_peak) => println!("; {:.0}% and {:.0}% of the peak", at_peak / training, 2.0 * at_peak / predicting),
        None => println!(),
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let peak = peak()?;
    println!("peak: {:.0} GFLOP/s in single precision", peak / 1e9);
    let narrow = vectors(50)?;
    measure(&narrow, &[("kernel", "rbf")], Some(50), peak)?;
    measure(&narrow, &[("kernel", "poly"), ("gamma", "0.005")], Some(50), peak)?;
    measure(&narrow, &[("kernel", "tanh"), ("k1", "0.005")], Some(50), peak)?;
    measure(&vectors(784)?, &[("kernel", "rbf")], Some(784), peak)?;
    let sites = sequences()?;
    for kernel in ["weighted-degree", "spectrum", "mixed-spectrum"] {
        measure(&sites, &[("kernel", kernel), ("length", "8")], None, peak)?;
    }
    Ok(())
}
