//! The work that other tools do too.

use std::hint::black_box;
use std::process::Command;

use robotslint::{Crawler, Robots};
use texting_robots::Robot;

use crate::inputs;
use crate::measure::{BINARY, Folder, fastest, heading, timed};

/// One for each dialect.
const CRAWLERS: [&str; 2] = ["Googlebot", "GPTBot"];

fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

pub fn verdicts() {
    heading(&["A verdict", "Crawler", "robotslint", "texting_robots", "Ratio"]);
    let mut ratios = Vec::new();
    for (name, bytes) in inputs::files("bench") {
        let urls = inputs::urls(&bytes, 20_000);
        for crawler in CRAWLERS {
            let (policy, peer) = (
                Robots::parse(bytes.clone()).policy(&Crawler::named(crawler)),
                Robot::new(crawler, &bytes).unwrap(),
            );
            let each = 1e9 / urls.len() as f64;
            let ours =
                fastest(|| timed(|| urls.iter().filter(|url| policy.allows(black_box(url))).count())) * each;
            let theirs =
                fastest(|| timed(|| urls.iter().filter(|url| peer.allowed(black_box(url))).count())) * each;
            println!("| {name} | {crawler} | {ours:.0} ns | {theirs:.0} ns | {:.1}x |", theirs / ours);
            ratios.push(theirs / ours);
        }
    }
    println!("| geometric mean | | | | {:.1}x |", geometric_mean(&ratios));
}

pub fn parsing() {
    heading(&["Parse and index", "robotslint", "texting_robots", "Ratio"]);
    // Only this much is read, so the peer is given no more.
    let files: Vec<Vec<u8>> = inputs::files("real")
        .into_iter()
        .map(|(_, bytes)| bytes[..bytes.len().min(500 << 10)].to_vec())
        .collect();
    let megabytes = files.iter().map(Vec::len).sum::<usize>() as f64 / 1e6;
    for token in CRAWLERS {
        let crawler = Crawler::named(token);
        let ours = fastest(|| {
            timed(|| {
                files.iter().for_each(|bytes| drop(black_box(Robots::parse(&bytes[..]).policy(&crawler))))
            })
        });
        let theirs =
            fastest(|| timed(|| files.iter().for_each(|bytes| drop(black_box(Robot::new(token, bytes))))));
        println!(
            "| {} files for {token} | {:.0} MB/s | {:.0} MB/s | {:.1}x |",
            files.len(),
            megabytes / ours,
            megabytes / theirs,
            theirs / ours
        );
    }
}

pub fn million() {
    heading(&["A million URLs", "`test --urls`, whole process", "Memory", "fastrobots, bare loop", "Ratio"]);
    let (arguments, mut ratios) = ("test robots.txt --crawler Googlebot --urls urls.txt", Vec::new());
    for (name, bytes) in inputs::files("bench") {
        let folder = Folder::new(&format!("million {name}"));
        folder.write("urls.txt", inputs::urls(&bytes, 1_000_000).join("\n"));
        folder.write("robots.txt", bytes);
        let ours = fastest(|| folder.time(BINARY, arguments));
        let theirs = std::env::var_os("BENCH_PYTHON").map_or(f64::NAN, |python| {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/fastrobots_loop.py");
            let output = Command::new(python)
                .current_dir(&folder.0)
                .args([script, "robots.txt", "urls.txt", "Googlebot"])
                .output();
            String::from_utf8(output.unwrap().stdout).unwrap().trim().parse().unwrap()
        });
        println!(
            "| {name} | {:.0} ms | {} | {:.0} ms | {:.1}x |",
            ours * 1e3,
            folder.memory(arguments),
            theirs * 1e3,
            theirs / ours
        );
        ratios.push(theirs / ours);
    }
    println!("| geometric mean | | | | {:.1}x |", geometric_mean(&ratios));
}

pub fn start() {
    heading(&["`check`, whole process", "Lines", "robotslint", "`cat`", "Ratio"]);
    for (name, bytes) in inputs::files("bench") {
        let (folder, lines) =
            (Folder::new(&format!("start {name}")), bytes.split(|&byte| byte == b'\n').count());
        folder.write("robots.txt", bytes);
        let [ours, cat] = [(BINARY, "check robots.txt"), ("cat", "robots.txt")]
            .map(|(program, arguments)| fastest(|| folder.time(program, arguments)));
        println!("| {name} | {lines} | {:.1} ms | {:.1} ms | {:.1}x |", ours * 1e3, cat * 1e3, ours / cat);
    }
}
