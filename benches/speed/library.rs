//! The library beside other crates, in one process.

use std::hint::black_box;

use fast_robots::RobotsTxt;
use robotslint::{Crawler, Robots};
use texting_robots::Robot;

use crate::inputs;
use crate::measure::{geometric_mean, heading, ms, race, timed};

/// One for each syntax.
const CRAWLERS: [&str; 2] = ["Googlebot", "GPTBot"];

fn count_allowed(urls: &[String], allows: impl Fn(&str) -> bool) -> usize {
    urls.iter().filter(|url| allows(black_box(url))).count()
}

fn seconds_each(urls: &[String], allows: impl Fn(&str) -> bool) -> f64 {
    timed(|| count_allowed(urls, allows)) / urls.len() as f64
}

/// fast-robots takes only paths, and is measured with its compiled matcher, the faster of its two ways.
pub fn verdicts() {
    heading(&[
        "A verdict",
        "Crawler",
        "For a path",
        "fast-robots",
        "Speed-up",
        "For a URL",
        "texting_robots",
        "Speed-up",
    ]);
    let (mut over_fast, mut over_texting) = (Vec::new(), Vec::new());
    for (name, bytes) in inputs::files("bench") {
        let (urls, text) = (inputs::urls(&bytes, 20_000), String::from_utf8_lossy(&bytes));
        let (paths, parsed) = (inputs::paths(&urls), RobotsTxt::parse(&text));
        let matcher = parsed.matcher();
        for crawler in CRAWLERS {
            let policy = Robots::parse(bytes.clone()).policy(&Crawler::named(crawler));
            let robot = Robot::new(crawler, &bytes).unwrap();
            let ours = |urls| seconds_each(urls, |url| policy.allows(url));
            let fast = || seconds_each(&paths, |path| matcher.is_allowed(crawler, path));
            let texting = || seconds_each(&urls, |url| robot.allowed(url));
            let [path, fast] = race([&|| ours(&paths), &fast]).map(|seconds| seconds * 1e9);
            let [url, texting] = race([&|| ours(&urls), &texting]).map(|seconds| seconds * 1e9);
            println!(
                "| {name} | {crawler} | {path:.0} ns | {fast:.0} ns | {:.1}x | {url:.0} ns | {texting:.0} ns | {:.1}x |",
                fast / path,
                texting / url
            );
            over_fast.push(fast / path);
            over_texting.push(texting / url);
        }
    }
    let [fast, texting] = [over_fast, over_texting].map(|ratios| geometric_mean(&ratios));
    println!("| geometric mean | | | | {fast:.1}x | | | {texting:.1}x |");
}

/// Only this much of each is read, so the peers are given no more.
fn real_files() -> Vec<Vec<u8>> {
    let files = inputs::files("real").into_iter();
    files.map(|(_, bytes)| bytes[..bytes.len().min(500 << 10)].to_vec()).collect()
}

/// What a crawler does for each site. fast-robots can answer with or without compiling a matcher.
pub fn first_verdicts() {
    struct Site {
        text: String,
        paths: Vec<String>,
    }
    heading(&[
        "Parse, index and 100 verdicts",
        "robotslint",
        "fast-robots, compiled",
        "Speed-up",
        "fast-robots, direct",
        "Speed-up",
        "texting_robots",
        "Speed-up",
    ]);
    let site = |bytes: Vec<u8>| Site {
        paths: inputs::paths(&inputs::urls(&bytes, 100)),
        text: String::from_utf8_lossy_owned(bytes),
    };
    let sites: Vec<Site> = real_files().into_iter().map(site).collect();
    let all = |work: &dyn Fn(&Site) -> usize| timed(|| sites.iter().map(work).sum::<usize>());
    for token in CRAWLERS {
        let crawler = Crawler::named(token);
        let ours = |site: &Site| {
            let policy = Robots::parse(site.text.as_str()).policy(&crawler);
            count_allowed(&site.paths, |path| policy.allows(path))
        };
        let compiled = |site: &Site| {
            let parsed = RobotsTxt::parse(&site.text);
            let matcher = parsed.matcher();
            count_allowed(&site.paths, |path| matcher.is_allowed(token, path))
        };
        let direct = |site: &Site| {
            let parsed = RobotsTxt::parse(&site.text);
            count_allowed(&site.paths, |path| parsed.is_allowed(token, path))
        };
        let texting = |site: &Site| {
            let robot = Robot::new(token, site.text.as_bytes());
            robot.map_or(0, |robot| count_allowed(&site.paths, |path| robot.allowed(path)))
        };
        let [ours, peers @ ..] =
            race([&|| all(&ours), &|| all(&compiled), &|| all(&direct), &|| all(&texting)]);
        let peers = peers.map(|peer| format!("{} | {:.1}x", ms(peer), peer / ours));
        println!("| {} files for {token} | {} | {} |", sites.len(), ms(ours), peers.join(" | "));
    }
}

pub fn parsing() {
    heading(&["Parse and index", "robotslint", "texting_robots", "Speed-up"]);
    let files = real_files();
    let megabytes = files.iter().map(Vec::len).sum::<usize>() as f64 / 1e6;
    let all = |parse: &dyn Fn(&[u8])| timed(|| files.iter().for_each(|bytes| parse(bytes)));
    for token in CRAWLERS {
        let crawler = Crawler::named(token);
        let ours = || all(&|bytes| drop(black_box(Robots::parse(bytes).policy(&crawler))));
        let theirs = || all(&|bytes| drop(black_box(Robot::new(token, bytes))));
        let [ours, theirs] = race([&ours, &theirs]).map(|seconds| megabytes / seconds);
        println!(
            "| {} files for {token} | {ours:.0} MB/s | {theirs:.0} MB/s | {:.1}x |",
            files.len(),
            ours / theirs
        );
    }
}
