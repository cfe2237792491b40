//! Times secretbuf beside its peers, and prints the ratios.
//!
//! Criterion picks the iteration counts and tracks our own time from run to run. Within each of
//! its samples every contender runs in turn, so that a change in the machine's load meets them all.

use criterion::{Criterion, SamplingMode};
use std::time::{Duration, Instant};

/// One way to do the work of a row.
pub struct Contender<'a> {
    name: &'static str,
    run: Box<dyn FnMut(u64) -> Duration + 'a>,
    /// Whether our ratio is taken against it.
    is_rival: bool,
    nanos: Vec<f64>,
}

impl<'a> Contender<'a> {
    /// Times calls of `work`, which must pass its inputs and results through `black_box`.
    pub fn new(name: &'static str, mut work: impl FnMut() + 'a) -> Self {
        Self::custom(name, move |iterations| repeat(iterations, &mut work))
    }

    /// `run` does the work as many times as it is told, and returns the time that counts.
    pub fn custom(name: &'static str, run: impl FnMut(u64) -> Duration + 'a) -> Self {
        Self {
            name,
            run: Box::new(run),
            is_rival: true,
            nanos: Vec::new(),
        }
    }

    /// Shows the contender's time, but takes no ratio against it.
    pub fn for_reference(mut self) -> Self {
        self.is_rival = false;
        self
    }
}

/// The time that `iterations` calls of `work` take.
#[inline(always)]
pub fn repeat(iterations: u64, mut work: impl FnMut()) -> Duration {
    let start = Instant::now();
    for _ in 0..iterations {
        work();
    }
    start.elapsed()
}

/// A table of comparisons, printed when it is dropped.
pub struct Table {
    criterion: Criterion,
    rows: Vec<String>,
}

const SAMPLES: usize = 21;

impl Table {
    /// Takes criterion's arguments, such as a filter on the rows' names, from the command line.
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(SAMPLES)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(400))
            .configure_from_args();
        Self {
            criterion,
            rows: Vec::new(),
        }
    }

    /// Adds a row. The first contender is ours, and `goal` is the most that its ratio should be.
    ///
    /// The ratio is the median, over the samples, of our time over the fastest rival's.
    pub fn compare<'a>(
        &mut self,
        name: &str,
        goal: Option<f64>,
        contenders: impl IntoIterator<Item = Contender<'a>>,
    ) {
        let mut contenders: Vec<Contender<'a>> = contenders.into_iter().collect();
        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(contenders[0].name, |bencher| {
            bencher.iter_custom(|iterations| sample(&mut contenders, iterations));
        });
        group.finish();
        if contenders[0].nanos.len() >= SAMPLES {
            self.rows.push(row(name, goal, &contenders));
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        println!("| Work | Ratio | Goal | Times |\n|---|---|---|---|");
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}

fn sample(contenders: &mut [Contender<'_>], iterations: u64) -> Duration {
    let mut ours = Duration::ZERO;
    for contender in contenders.iter_mut().rev() {
        ours = (contender.run)(iterations);
        let nanos = ours.as_secs_f64() * 1e9 / iterations as f64;
        contender.nanos.push(nanos);
    }
    ours
}

fn row(name: &str, goal: Option<f64>, contenders: &[Contender<'_>]) -> String {
    // What comes before the last samples is the warm-up.
    let samples = |contender: &Contender<'_>| -> Vec<f64> {
        contender.nanos[contender.nanos.len() - SAMPLES..].to_vec()
    };
    let ours = samples(&contenders[0]);
    let ratio = contenders[1..]
        .iter()
        .filter(|contender| contender.is_rival)
        .map(|rival| {
            median(
                ours.iter()
                    .zip(samples(rival))
                    .map(|(a, b)| a / b)
                    .collect(),
            )
        })
        .reduce(f64::max);
    let verdict = match (goal, ratio) {
        (Some(goal), Some(ratio)) if ratio > goal => format!("{goal} MISSED"),
        (Some(goal), _) => goal.to_string(),
        (None, _) => String::new(),
    };
    let times: Vec<String> = contenders
        .iter()
        .map(|contender| format!("{} {}", contender.name, time(median(samples(contender)))))
        .collect();
    let ratio = ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
    format!("| {name} | {ratio} | {verdict} | {} |", times.join(", "))
}

/// The middle of `values`, which is not empty.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A size as people write it: `48 B`, `4 KiB`, `1 MiB`.
pub fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} B"),
    }
}

fn time(nanos: f64) -> String {
    match nanos {
        ..1e3 => format!("{nanos:.1} ns"),
        ..1e6 => format!("{:.2} µs", nanos / 1e3),
        _ => format!("{:.2} ms", nanos / 1e6),
    }
}
