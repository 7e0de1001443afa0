//! Each limit from both sides, and awkward input, under caps on memory and processor time.

use crate::encodings::gzip;
use crate::support::{BINARY, Run, Sandbox};
use crate::url_sources::index;
use crate::{GUARDED, OPEN, each};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn capped(sandbox: &Sandbox, mebibytes: usize, line: &str) -> Run {
    let script = format!("ulimit -c 0; ulimit -d {}; ulimit -t 120; exec \"$0\" {line}", mebibytes * KIB);
    Run::of(sandbox.command("sh").args(["-c", &script, BINARY]), b"")
}

fn padded(start: &str, filler: &str, end: &str, size: usize) -> String {
    format!("{start}{}{end}", filler.repeat(size - start.len() - end.len()))
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn blocking(entries: &str) -> String {
    format!("expect:\n  - crawlers: Googlebot\n    must-block: [{entries}]\n")
}

#[test]
fn rules_count_up_to_500_kib() {
    let file = |size| padded("User-agent: *\n#", "x", "\nDisallow: /a/\n", size);
    let sandbox = Sandbox::with(&[("fits.txt", &file(500 * KIB)), ("over.txt", &file(500 * KIB + 14))]);
    sandbox.run("test fits.txt /a/").exits(1);
    sandbox.run("check fits.txt").exits(0).never_says("error[file-too-large]");
    sandbox.run("test over.txt /a/").exits(0);
    sandbox.run("check over.txt").exits(1).says("file-too-large");
    sandbox.run("diff fits.txt over.txt").exits(1);
}

#[test]
fn each_limit_admits_its_size_and_refuses_more() {
    const YAML: &str = "robotslint.yaml";
    type Case = (&'static str, usize, fn(usize) -> Vec<u8>, &'static str);
    let cases: [Case; 12] = [
        (
            "robots.txt",
            64 * MIB,
            |size| padded(&format!("{GUARDED}#"), "x", "", size).into(),
            "limit of 64 MiB",
        ),
        (YAML, 16 * MIB, |size| padded("urls: []\n#", "x", "", size).into(), "limit of 16 MiB"),
        (
            YAML,
            1024,
            |n| blocking(&format!("'/admin/{{{}z}}'", numbered(n - 1, |n| format!("{n},")))).into(),
            "1,024 alternatives",
        ),
        (YAML, 32 * KIB, |size| blocking(&padded("/admin/", "x", "", size)).into(), "32,768 bytes"),
        (
            YAML,
            1000,
            |n| format!("live:\n{}", numbered(n, |n| format!("- https://h{n}.example.com\n"))).into(),
            "1,000 hosts",
        ),
        (
            "urls",
            50 * MIB,
            |size| padded("<urlset><url><loc>/</loc></url>", " ", "</urlset>", size).into(),
            "limit of 50 MiB",
        ),
        ("urls", 50, |n| gzip(padded("/\n#", "x", "\n", MIB)).repeat(n), "limit of 50 MiB"),
        ("urls", 50_000, |n| index(&vec!["https://example.com/a.xml"; n]).into(), "50,000 sitemaps"),
        (
            "urls",
            62,
            |n| format!("{}<url><loc>/</loc></url>{}", "<a>".repeat(n), "</a>".repeat(n)).into(),
            "nests deeper",
        ),
        ("urls", MIB, |size| format!("/\n{}\n/\n", padded("/", "x", "", size)).into(), "limit of 1 MiB"),
        (
            "urls",
            MIB,
            |size| format!("URL,Title\r\n/,\r\n{}\r\n/,\r\n", padded("/,", "x", "", size)).into(),
            "limit of 1 MiB",
        ),
        (
            "urls",
            MIB,
            |size| format!("URL,Title\r\n/,\r\n{}\r\n/,\r\n", padded("/", ",", "", size)).into(),
            "limit of 1 MiB",
        ),
    ];
    each(cases, |(name, limit, file, said)| {
        let sandbox = Sandbox::with(&[("robots.txt", GUARDED), ("urls", "/\n")]);
        sandbox.write(name, file(limit));
        assert_ne!(capped(&sandbox, 400, "check --offline --urls urls").never_says(said).code, 2);
        sandbox.write(name, file(limit + 1));
        capped(&sandbox, 400, "check --offline --urls urls").exits(2).says(said);
    });
}

#[test]
fn lists_and_exports_take_memory_only_for_their_distinct_urls() {
    let row = |n| format!("/page/{}?{}", n % 1000, "x".repeat(200));
    let list = numbered(160_000, |n| row(n) + "\n");
    let cases = [
        (format!("URL,Clicks\n{}", list.replace('\n', ",1\n")), 0, "1,000 known pages"),
        (format!("URL,Title\n/,\n/a,\"{list}"), 2, "row 3 is longer"),
        (list.replace('\n', ""), 2, "limit of 1 MiB"),
        (list, 0, "1,000 known pages"),
    ];
    each(cases, |(urls, code, said)| {
        capped(&Sandbox::with(&[("robots.txt", GUARDED), ("urls", &urls)]), 24, "check --urls urls")
            .exits(code)
            .says(said);
    });
}

#[test]
fn yaml_that_would_explode_is_refused() {
    let aliases = numbered(12, |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9)));
    let cases = [
        (format!("a0: &a0 [x]\n{aliases}"), "more than the limits allow"),
        (format!("a: &a {}\nurls: [{}]", "x".repeat(MIB), "*a,".repeat(1000)), "more than the limits allow"),
        (format!("urls: {}", "[".repeat(100_000)), "more than the limits allow"),
        (format!("urls:\n{}", "- ".repeat(100_000)), "more than the limits allow"),
        (
            blocking(&format!("&a '/{}{}',{}", "x".repeat(30_000), "{a,b}".repeat(10), "*a,".repeat(9))),
            "64 MiB",
        ),
        (blocking(&format!("&a '/{}',{}", "{a,b}".repeat(10), "*a,".repeat(2000))), "2,000,000 patterns"),
    ];
    each(cases, |(yaml, said)| {
        capped(&Sandbox::with(&[("robots.txt", GUARDED), ("robotslint.yaml", &yaml)]), 400, "check")
            .exits(2)
            .says(said);
    });
}

#[test]
fn long_lines_many_groups_and_many_stars_are_judged() {
    let stars = |count, word: &str| {
        format!(
            "User-agent: *\nDisallow: /{}\nAllow: /{}$\n",
            format!("*{word}").repeat(count),
            "*b".repeat(count)
        )
    };
    let distinct = |count, tag: &str| {
        format!(
            "User-agent: *\nDisallow: /{}\nAllow: /{}\n",
            numbered(count, |n| format!("*{tag}{n}")),
            numbered(count, |n| format!("*z{n}"))
        )
    };
    let groups = |tag: &str| numbered(5000, |n| format!("User-agent: Bot{n}\nDisallow: /{tag}{n}/\n"));
    let line = |filler| padded("User-agent: *\nDisallow: /", filler, "", 500 * KIB);
    let pairs = [
        (OPEN.to_owned(), line("a")),
        (line("a"), line("*")),
        (groups("a"), groups("b")),
        (stars(16, "a"), stars(16, "ab")),
        (stars(100, "a"), stars(100, "ab")),
        (distinct(16, "a"), distinct(16, "b")),
        (distinct(100, "a"), distinct(100, "b")),
    ];
    each(pairs, |(old, new)| {
        let sandbox = Sandbox::with(&[("old.txt", &old), ("robots.txt", &new)]);
        assert!(capped(&sandbox, 400, "diff old.txt robots.txt").exits(1).stdout.len() < 100 * KIB);
        capped(&sandbox, 400, "check --against old.txt").exits(1);
        capped(&sandbox, 400, "diff robots.txt robots.txt").exits(0);
    });
}

#[test]
fn one_group_of_thousands_of_crawlers_is_compared_once() {
    let group = numbered(3000, |n| format!("User-agent: Bot{n}\n"))
        + &numbered(3000, |n| format!("Disallow: /a{n}/\n"));
    capped(&Sandbox::with(&[("old.txt", GUARDED), ("robots.txt", &group)]), 400, "check --against old.txt")
        .exits(1);
}

#[test]
fn groups_that_combine_past_the_limit_are_refused() {
    let shared = numbered(2000, |n| format!("User-agent: Bot{n}\n"))
        + &numbered(2000, |n| format!("Disallow: /a{n}/\n"));
    let robots = shared + &numbered(2000, |n| format!("User-agent: Bot{n}\nDisallow: /b{n}/\n"));
    capped(&Sandbox::with(&[("robots.txt", &robots)]), 400, "check").exits(2).says("2,000,000 lines");
}

#[test]
fn too_many_crawlers_for_the_lines_or_the_entries_never_pass() {
    let [agents, rules] =
        ["User-agent: Bot", "Disallow: /a"].map(|start| numbered(5000, |n| format!("{start}{n}\n")));
    capped(&Sandbox::with(&[("robots.txt", &(agents + &rules))]), 400, "check")
        .exits(2)
        .says("20,000,000 lines");
    let groups = numbered(5000, |n| format!("User-agent: Bot{n}\nDisallow: /a{n}/\n"));
    let yaml =
        format!("expect: [{{crawlers: all, must-allow: [{}]}}]", numbered(5000, |n| format!("/p{n}, ")));
    capped(&Sandbox::with(&[("robots.txt", &groups), ("robotslint.yaml", &yaml)]), 400, "check")
        .exits(1)
        .says("undecided");
}
