//! Each feature through the command line, at one size and at ten times that.

use std::collections::HashSet;

use crate::folder::Folder;
use crate::inputs::{robots, rules, sitemap, urls, wildcard_rules};
use crate::measure::{heading, ms, race};

/// What is counted, the larger count, the arguments, and what lays out the input.
type Case = (&'static str, usize, &'static str, fn(&Folder, usize));

const CASES: [Case; 20] = [
    ("rules, half Allow, wildcards from the root", 20_000, "check --against old.txt", crossing),
    ("rules, a tenth edited", 20_000, "check --against old.txt", edited),
    ("rules, a tenth edited", 20_000, "diff old.txt robots.txt", edited),
    ("rules, all different", 20_000, "diff old.txt robots.txt", rewritten),
    ("expectations", 10_000, "check", expectations),
    ("real wildcard rules against 1750 wildcard entries", 1_500, "check", wildcards),
    ("groups", 1_000, "check --against old.txt", groups),
    ("URLs in a sitemap", 50_000, "check --against old.txt --urls sitemap.xml", one_sitemap),
    ("sitemaps of 50,000 in an index", 20, "check --against old.txt --urls index.xml", index),
    ("pages in a build folder", 20_000, "check robots.txt --urls dist", pages),
    ("files, with a site in 500", 100_000, "check", repository),
    ("faulty lines", 10_000, "check --verbose", faulty),
    ("faulty lines", 10_000, "check --format json", faulty),
    ("faulty lines", 10_000, "check --format github", faulty),
    ("faulty lines", 10_000, "check --format sarif", faulty),
    ("faulty lines", 10_000, "check --format gitlab", faulty),
    ("faulty lines", 10_000, "check --format junit", faulty),
    ("faulty lines", 10_000, "check --format markdown", faulty),
    ("faulty lines", 10_000, "check --fix", faulty),
    ("rules", 20_000, "init", edited),
];

/// A second argument keeps only the rows that hold it.
pub fn run() {
    heading(&["Command", "Input", "A tenth of it", "All of it", "Growth", "Memory"]);
    let word = std::env::args().nth(2).unwrap_or_default();
    for (what, size, arguments, lay_out) in CASES {
        if !format!("{what} {arguments}").contains(&word) {
            continue;
        }
        let [(small, _), (large, memory)] = [size / 10, size].map(|size| {
            let folder = Folder::new(&format!("{size} {what}"));
            lay_out(&folder, size);
            let memory = folder.memory(arguments);
            let [seconds] = race([&|| {
                if arguments == "init" || arguments.ends_with("--fix") {
                    folder.remove("robotslint.yaml");
                    lay_out(&folder, size);
                }
                folder.time(arguments)
            }]);
            (seconds, memory)
        });
        println!(
            "| `{arguments}` | {size} {what} | {} | {} | {:.1}x | {memory} |",
            ms(small),
            ms(large),
            large / small
        );
    }
}

fn edited(folder: &Folder, size: usize) {
    let (old, others) = (rules(size, 1), rules(size, 2));
    let new: Vec<String> =
        (0..size).map(|at| if at % 10 == at / 10 % 10 { &others[at] } else { &old[at] }.clone()).collect();
    folder.write("old.txt", robots(&old));
    folder.write("robots.txt", robots(&new));
}

/// Each wildcard rule meets every other rule.
fn crossing(folder: &Folder, size: usize) {
    for (name, edit) in [("old.txt", 0), ("robots.txt", 1 << 19)] {
        let rule = |n: usize| {
            let (key, id) = (
                ["Allow", "Disallow"][n / 10 % 2],
                if n % 10 == n / 100 % 10 { n + edit } else { n } * 7919 % (1 << 20),
            );
            match n % 10 {
                0 => format!("{key}: /*/w{id:x}"),
                1 => format!("{key}: /*.{id:x}$"),
                _ => format!("{key}: /p{id:x}/"),
            }
        };
        folder.write(name, robots(&(0..size).map(rule).collect::<Vec<_>>()));
    }
}

fn rewritten(folder: &Folder, size: usize) {
    folder.write("old.txt", robots(&rules(size, 1)));
    folder.write("robots.txt", robots(&rules(size, 2)));
}

/// Against 1,000 rules. About half fail, and a must-allow pattern fails once for each wildcard rule.
fn expectations(folder: &Folder, size: usize) {
    let text = robots(&rules(1000, 1));
    let paths = urls(text.as_bytes(), size);
    let entry = |(at, url): (usize, &String)| {
        let (crawlers, key) =
            (["all", "Googlebot", "all:ai-training"][at % 3], ["must-allow", "must-block"][at % 2]);
        format!("  - crawlers: {crawlers}\n    {key}: ['{url}{at}{}']\n", ["", "", "", "/", "/*"][at % 5])
    };
    folder.write(
        "robotslint.yaml",
        format!("expect:\n{}", paths.iter().enumerate().map(entry).collect::<String>()),
    );
    folder.write("robots.txt", text);
}

/// The entries are other sites' rules, half must-allow and half must-block, so most of them fail.
fn wildcards(folder: &Folder, size: usize) {
    let pool = wildcard_rules();
    let rules: Vec<String> = pool.iter().take(size).map(|(key, value)| format!("{key}: {value}")).collect();
    let mut lists = [String::new(), String::new()];
    let mut seen = HashSet::new();
    let entries = pool.iter().rev().map(|(_, value)| match value.strip_suffix('$') {
        Some(whole) => whole.replace("**", "*"),
        None => format!("{value}*").replace("**", "*"),
    });
    for (at, entry) in entries.filter(|entry| seen.insert(entry.clone())).take(size * 7 / 6).enumerate() {
        lists[at % 2] += &format!("      - '{entry}'\n");
    }
    let [allow, block] = lists;
    folder.write("robots.txt", robots(&rules));
    folder.write(
        "robotslint.yaml",
        format!("expect:\n  - crawlers: all\n    must-allow:\n{allow}    must-block:\n{block}"),
    );
}

fn groups(folder: &Folder, size: usize) {
    let file = |seed: u64| {
        let group = |n: usize| {
            robots(&rules(10, if n.is_multiple_of(10) { seed } else { 0 } + n as u64)).replacen(
                '*',
                &format!("Bot{n}"),
                1,
            )
        };
        robots(&rules(20, 1)) + &(0..size).map(group).collect::<String>()
    };
    folder.write("old.txt", file(0));
    folder.write("robots.txt", file(1 << 20));
}

fn one_sitemap(folder: &Folder, size: usize) {
    edited(folder, 300);
    folder.write("sitemap.xml", sitemap(&urls(robots(&rules(300, 1)).as_bytes(), size)));
}

fn index(folder: &Folder, size: usize) {
    edited(folder, 300);
    for (n, part) in urls(robots(&rules(300, 1)).as_bytes(), size * 50_000).chunks(50_000).enumerate() {
        folder.write(&format!("{n}.xml"), sitemap(part));
    }
    let entries: String =
        (0..size).map(|n| format!("<sitemap><loc>https://www.example.com/{n}.xml</loc></sitemap>")).collect();
    folder.write("index.xml", format!("<sitemapindex>{entries}</sitemapindex>"));
}

/// A tenth of them are blocked, and so are read for their noindex tags.
fn pages(folder: &Folder, size: usize) {
    let page = format!(
        "<!doctype html><head><title>Page</title></head><body>{}</body>",
        "<p class=text>Some words.</p>".repeat(300)
    );
    (0..size).for_each(|n| folder.write(&format!("dist/part{}/{n}/index.html", n % 10), &page));
    folder.write("robots.txt", "User-agent: *\nDisallow: /part0/\n");
}

pub fn repository(folder: &Folder, size: usize) {
    (0..size).for_each(|n| folder.write(&format!("sites/{}/src/{}/{n}.js", n / 500, n % 25), ""));
    for site in 0..size / 500 {
        folder.write(&format!("sites/{site}/robots.txt"), robots(&rules(50, site as u64)));
        folder.write(
            &format!("sites/{site}/robotslint.yaml"),
            "expect:\n  - crawlers: all\n    must-allow: [/]\n",
        );
    }
}

fn faulty(folder: &Folder, size: usize) {
    let line = |n: usize| {
        format!(
            "{}{n}{}",
            ["Disallow: /page", "Disallow /page", "Disalow: /page", "Disallow: page"][n % 4],
            ["", "/"][n % 2]
        )
    };
    folder.write("robots.txt", robots(&(size..2 * size).map(line).collect::<Vec<_>>()));
}
