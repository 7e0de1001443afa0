//! A stranger's text stays text, in every format and command.

use crate::support::server::{Server, response};
use crate::support::{Run, Sandbox};
use crate::{FORMATS, GUARDED, OPEN, each};

/// It holds no `/`, so that it can name a file.
const HOSTILE: &str = "x\x1B[31m\x07\u{9B}\u{202E}]]>`<img src=x>|[a](b)@team&\"'%0A##[error]";
const COMMAND: &str = "::stop-commands::x";

#[track_caller]
fn assert_inert(format: &str, run: &Run) {
    let all = run.text();
    assert!(!all.contains("panicked"), "{all}");
    assert!(!all.contains(|c: char| c.is_control() && !"\n\t".contains(c) || c == '\u{202E}'), "{all:?}");
    assert!(!all.contains("##["), "{all}");
    for line in
        all.lines().map(str::trim_start).filter(|line| line.starts_with("::") && !line.starts_with("::: "))
    {
        let is_own = ["::error ", "::warning ", "::notice "].iter().any(|start| line.starts_with(start));
        assert!(format == "github" && is_own, "{line}");
    }
    match format {
        _ if run.stdout.is_empty() => {}
        "json" | "sarif" | "gitlab" => drop(run.json()),
        "junit" => {
            let mut xml = quick_xml::Reader::from_str(&run.stdout);
            while xml.read_event().unwrap() != quick_xml::events::Event::Eof {}
            assert!(!run.stdout.contains("<img") && !run.stdout.contains("]]>"), "{}", run.stdout);
        }
        "html" => assert!(!run.stdout.contains("<img"), "{}", run.stdout),
        "markdown" => {
            let live = outside_code(&run.stdout);
            let is_markup =
                |line: &&str| ["<img", "[a](b)", "@team"].iter().any(|markup| line.contains(markup));
            assert_eq!(live.lines().find(is_markup), None);
        }
        _ => {}
    }
}

/// The Markdown that is rendered: no code block, code span or escaped character.
fn outside_code(mut markdown: &str) -> String {
    let ticks = |text: &str| text.len() - text.trim_start_matches('`').len();
    let mut live = String::new();
    while let Some(first) = markdown.chars().next() {
        // Only a tag could end such a block or act inside it.
        if let Some(block) = markdown.strip_prefix("<pre ") {
            markdown = block[block.find('<').unwrap()..].strip_prefix("</pre>").unwrap();
            continue;
        }
        let opening = ticks(markdown);
        let rest = &markdown[opening.max(first.len_utf8())..];
        let is_fence = opening >= 3 && live.trim_end_matches(' ').ends_with('\n');
        let reach = if is_fence { rest } else { rest.split('\n').next().unwrap() };
        let closing = reach
            .match_indices('`')
            .find(|&(at, _)| !rest[..at].ends_with('`') && ticks(&rest[at..]) == opening);
        markdown = match (first, closing) {
            ('`', Some((at, _))) => &rest[at + opening..],
            ('\\', _) => rest.strip_prefix(|c: char| c.is_ascii_punctuation()).unwrap_or(rest),
            _ => rest,
        };
        live.push(first);
    }
    live
}

fn in_every_format(sandbox: &Sandbox, arguments: &[&str], formats: &[&str], code: i32) {
    each(formats, |format| {
        let run =
            sandbox.run_with(&[arguments, &["--verbose", "--format", format]].concat(), b"").exits(code);
        assert_inert(format, &run);
    });
}

fn hostile_robots() -> String {
    let lines = [
        "Disallow: /",
        "Allow: /*",
        "",
        "Sitemap: https://example.com/",
        "Crawl-delay: ",
        "User-agent: ",
        "Disallow: /a",
    ];
    let lines = lines.map(|start| format!("{start}{}\n{start}{HOSTILE}\n", HOSTILE.replace('#', "")));
    format!("User-agent: *\n{COMMAND}\n{}\0\n", lines.concat())
}

#[test]
fn from_the_contents_and_names_of_files() {
    let quoted = |text: String| serde_json::json!(text).to_string().replace('\u{9B}', "\\u009B");
    let yaml = format!(
        "expect: [{{crawlers: all, must-allow: {}, must-block: {}, reason: {}}}]\naccept: [{{added: {}}}]\n",
        quoted(format!("/{HOSTILE}")),
        quoted(format!("/b{HOSTILE}")),
        quoted(format!("{HOSTILE}\n{COMMAND}\r{COMMAND}")),
        quoted(format!("Allow: /c{HOSTILE}")),
    );
    each([format!("{COMMAND}{HOSTILE}"), format!("a\n{COMMAND}\nhelp: \r{COMMAND}")], |folder| {
        let [new, old, urls, config] =
            ["robots.txt", "old.txt", "urls", "robotslint.yaml"].map(|name| format!("{folder}/{name}"));
        let list = format!("/a{HOSTILE}\n/{HOSTILE}\n{COMMAND}{HOSTILE}\n");
        let sandbox =
            Sandbox::with(&[(&new, &hostile_robots()), (&old, OPEN), (&urls, &list), (&config, &yaml)]);
        in_every_format(&sandbox, &["check", "--against", &old, "--urls", &urls], &FORMATS, 1);
        for [from, to] in [[&old, &new], [&new, &old]] {
            in_every_format(
                &sandbox,
                &["diff", from, to, "--urls", &urls],
                &["text", "concise", "json", "markdown", "html"],
                1,
            );
        }
        in_every_format(&sandbox, &["test", &new, "--crawler=all", "--urls", &urls], &FORMATS[..3], 1);
        in_every_format(
            &sandbox,
            &["test", &new, "--crawler=bingbot", &format!("/{HOSTILE}")],
            &FORMATS[..3],
            0,
        );
        in_every_format(&sandbox, &["crawlers", &new], &FORMATS[..3], 0);
        let others: [(&[&str], i32); 7] = [
            (&["accept", "--against", &old, "--reason", HOSTILE], 0),
            (&["init", &new, "--config", &format!("{folder}/new.yaml")], 0),
            (&["check", &format!("{folder}/missing.txt")], 2),
            (&["check", "--base", HOSTILE], 2),
            (&["check", "--format", &folder], 2),
            (&["explain", &folder], 2),
            (&["check", "--unsafe-fixes"], 1),
        ];
        each(others, |(arguments, code)| assert_inert("text", &sandbox.run_with(arguments, b"").exits(code)));
    });
}

#[test]
fn from_a_mistake_in_the_expectations() {
    let escaped = "\"\\e[31m<img src=x>`[a](b)##[error]\\n::stop-commands::x\"";
    let yamls = [
        format!("{COMMAND}: {HOSTILE}"),
        format!("{escaped}: 1"),
        format!("robots: {escaped}"),
        format!("urls: {escaped}"),
    ];
    each(yamls, |yaml| {
        in_every_format(
            &Sandbox::with(&[("robots.txt", GUARDED), ("robotslint.yaml", &yaml)]),
            &["check"],
            &FORMATS,
            2,
        )
    });
}

#[test]
fn from_a_server() {
    let header = HOSTILE.replace(['\x1B', '\x07'], "");
    let answers = [
        response(200, &[&format!("Content-Type: {header}")], hostile_robots()),
        response(200, &[], format!("<html>{HOSTILE}\n{COMMAND}")),
    ];
    each(answers, |answer| {
        let hop = response(302, &[&format!("Location: /a?{header}")], "");
        let server = Server::start(move |path, _, stream| {
            std::io::Write::write_all(stream, if path == "/robots.txt" { &hop } else { &answer })
        });
        let sandbox = Sandbox::with(&[("robots.txt", GUARDED)]);
        in_every_format(&sandbox, &["check", "--against", &server.origin], &FORMATS, 1);
        in_every_format(&sandbox, &["verify", &server.origin], &FORMATS, 1);
    });
}
