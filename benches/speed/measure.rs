//! Clocks and tables.

use std::time::{Duration, Instant};

/// Each contender's fastest run in seconds. They take turns, so that a busy moment hits them alike, for at
/// least two rounds and as many more as fit in a third of a second.
pub fn race<const N: usize>(contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let (start, mut fastest) = (Instant::now(), [f64::MAX; N]);
    for _ in (0..).take_while(|&round| round < 2 || start.elapsed() < Duration::from_millis(333)) {
        for (fastest, run) in fastest.iter_mut().zip(contenders) {
            *fastest = fastest.min(run());
        }
    }
    fastest
}

pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

pub fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn ms(seconds: f64) -> String {
    format!("{:.*} ms", usize::from(seconds < 0.1), seconds * 1e3)
}
