//! Lines that are not the directive that they were meant to be.

use super::{LintContext, delay};
use crate::common::address;
use crate::common::file::Edit;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::{GOOGLE_LINE_LIMIT, Key, Line, MAIN_DIRECTIVES, intended, meant_directive};

const EXTENSIONS: [&str; 5] = ["Clean-param", "Host", "Content-Signal", "Content-Usage", "License"];
const INDEXING: [&str; 6] = ["Noindex", "Nofollow", "Noarchive", "Nosnippet", "Noimageindex", "Nocache"];

fn is_one_of(names: &[&str], name: &[u8]) -> bool {
    names.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

/// Whether `name` is a key outside the RFC that some crawler documents.
pub fn is_extension(name: &[u8]) -> bool {
    is_one_of(&EXTENSIONS, name)
}

fn is_well_formed(cx: &LintContext<'_>, line: &Line) -> bool {
    line.has_colon && is_one_of(&MAIN_DIRECTIVES, cx.bytes(&line.name))
}

/// Shows the removal of `line`, which no flag applies.
fn removing(cx: &LintContext<'_>, line: &Line, finding: Diagnostic) -> Diagnostic {
    finding.edits(vec![cx.robots.file().removal(line.span())], None)
}

/// A directive with no colon after its name.
pub fn missing_colon(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    if is_well_formed(cx, line) || line.has_colon && meant_directive(&cx.text(&line.name)).is_some() {
        return None;
    }
    let text = cx.text(&line.span());
    let (directive, value) = intended(&text)?;
    let is_one_word = !value.is_empty() && !value.contains([' ', ':']);
    let is_fitting = match directive {
        "Allow" | "Disallow" => value.starts_with(['/', '*']) || line.key.is_rule() && !line.has_colon,
        "Sitemap" => address::is_absolute_url(value),
        _ => is_one_word,
    };
    if !is_fitting {
        return None;
    }
    let is_honoured = line.key.name() == directive && !line.has_colon;
    let effect = if is_honoured {
        "Google reads it all the same, but other crawlers need not"
    } else if line.key.is_rule() {
        "Google takes only what follows the colon in its path, and others ignore it"
    } else {
        "crawlers ignore it"
    };
    let message = format!("{} has no colon after its name; {effect}", code(&text));
    let finding = cx.finding(Check::MissingColon, &line.span(), message).help("add the colon");
    let is_safe = is_honoured || matches!(directive, "Sitemap" | "Crawl-delay");
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    Some(cx.rewrite(finding, &line.span(), format!("{directive}: {value}"), safety))
}

/// A name that is a slip for a directive, or that Google takes for one.
pub fn misspelt_directive(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    if is_well_formed(cx, line) || !line.has_colon || line.key == Key::Invalid {
        return None;
    }
    let name = cx.text(&line.name);
    let respelt = |meant: &str| Edit::new(line.name.clone(), meant);
    let finding = |message| cx.finding(Check::MisspeltDirective, &line.name, message);
    let Some(meant) = meant_directive(&name) else {
        // Google matches keys by their start, so `Disallow-Training: /` closes the site.
        let read = (line.key != Key::Other).then(|| line.key.name())?;
        let message = format!("Google reads {} as `{read}`, and other crawlers ignore the line", code(&name));
        let help = format!("write `{read}` if you mean that; otherwise remove the line");
        return Some(finding(message).help(help).edits(vec![respelt(read)], None));
    };
    let (effect, safety) = if line.key.name() == meant {
        ("Google honours it, but other crawlers need not", Safety::Safe)
    } else {
        ("crawlers ignore the line", Safety::Unsafe)
    };
    let message = format!("{} misspells `{meant}`; {effect}", code(cx.text(&line.span())));
    Some(finding(message).help(format!("write `{meant}`")).fix(respelt(meant), safety))
}

/// Text that is no directive, or a rule too long for Google.
pub fn invalid_line(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let span = line.span();
    if span.len() + 8 >= GOOGLE_LINE_LIMIT
        && line.key.is_rule()
        && cx.robots.bytes().get(span.end).is_some_and(u8::is_ascii_graphic)
    {
        let message =
            "Google reads only the first 16,663 bytes of this line, and other crawlers may read it all";
        return Some(cx.finding(Check::InvalidLine, &line.name, message).help("shorten the rule with `*`"));
    }
    let text = cx.text(&span);
    let is_key = line.has_colon
        && cx.bytes(&line.name).iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    let is_url = address::is_absolute_url(&text);
    let is_prose = line.key == Key::Invalid || line.key == Key::Other && (!is_key || is_url);
    if !is_prose || text.chars().all(|c| c.is_whitespace() || c == '\u{FEFF}' || c == '\u{200B}') {
        return None;
    }
    let message = format!("{} is not a directive, so crawlers ignore it", code(&text));
    let finding = cx.finding(Check::InvalidLine, &span, message);
    let prefix = |text: &str| Edit::new(span.start..span.start, text);
    let shown = |help: &str, text| finding.clone().help(help).edits(vec![prefix(text)], None);
    Some(match cx.bytes(&span) {
        [b'/', b'/', b' ', ..] => finding.help("start a comment with `#`").fix(prefix("# "), Safety::Safe),
        [b'/' | b'*', b'/' | b'*' | b' ', ..] => shown("if it is a comment, start it with `#`", "# "),
        [b'/' | b'*', ..] => finding.help("put `Disallow:` or `Allow:` before the path"),
        _ if is_url && text.to_ascii_lowercase().contains("sitemap") => {
            finding.help("put `Sitemap:` before it").fix(prefix("Sitemap: "), Safety::Safe)
        }
        _ if is_url => {
            shown("if it is a sitemap, put `Sitemap:` before it; otherwise remove it", "Sitemap: ")
        }
        _ => shown("remove it, or start it with `#` to make it a comment", "# "),
    })
}

/// `ignored-directive` for a line that belongs in a robots meta tag.
pub fn ignored_indexing(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    if line.key != Key::Other || !is_one_of(&INDEXING, cx.bytes(&line.name)) {
        return None;
    }
    let message = format!("search engines ignore a {} line in robots.txt", code(cx.text(&line.name)));
    let help = "remove it; say so in the page's robots meta tag or X-Robots-Tag header, and leave the page unblocked";
    Some(removing(cx, line, cx.finding(Check::IgnoredDirective, &line.name, message).help(help)))
}

/// `ignored-directive` for a Crawl-delay whose crawlers do not support it. No edit would slow them, so it is a note.
pub fn ignored_delay(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    if !delay::is_delay(cx.robots, line) {
        return None;
    }
    let ignoring = |agent| cx.crawler_named_by(agent).filter(|reader| all_ignore_delay(reader.token()));
    let readers: Vec<Crawler> = nearest_agents(cx, line).map(ignoring).collect::<Option<_>>()?;
    if readers.is_empty() {
        return None;
    }
    let crawlers = CrawlerList::of(&readers);
    let message = format!("{} has no effect on {crawlers}", code(cx.text(&line.span())));
    let finding = cx
        .finding(Check::IgnoredDirective, &line.name, message)
        .level(Level::Note)
        .help("remove it; to slow a crawler down, have the server answer 429 or 503 for a while");
    Some(Diagnostic { crawlers, ..removing(cx, line, finding) })
}

/// The nearest run of User-agent lines above `line`, which is what its author meant it for.
fn nearest_agents<'a>(cx: &LintContext<'a>, line: &Line) -> impl Iterator<Item = &'a Line> {
    const MOST_SEARCHED: usize = 500;
    let lines = &cx.reading.lines;
    let above = &lines[..lines.partition_point(|other| other.name.start < line.name.start)];
    let upwards = above.iter().rev().take(MOST_SEARCHED);
    upwards.skip_while(|line| line.key != Key::UserAgent).take_while(|line| line.key == Key::UserAgent)
}

/// Whether every crawler that answers to `token` is known to ignore Crawl-delay.
fn all_ignore_delay(token: &str) -> bool {
    if token == STAR {
        return false;
    }
    let answers = |crawler: &Crawler| crawler.chain().any(|name| name.eq_ignore_ascii_case(token));
    let ignores = |crawler: &Crawler| crawler.facts().is_some_and(|facts| facts.crawl_delay == Some(false));
    let readers: Vec<Crawler> = Crawler::catalogue().filter(answers).collect();
    !readers.is_empty() && readers.iter().all(ignores)
}

/// A key that no major crawler documents.
pub fn unknown_directive(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let name = cx.bytes(&line.name);
    let is_known = is_extension(name) || is_one_of(&MAIN_DIRECTIVES, name) || is_one_of(&INDEXING, name);
    let (why, help) = if cx.robots.has_name(line, "Host") {
        let why = "is obsolete: only Yandex read it, until 2018, and Bing's robots.txt tester rejects it";
        (why, "remove the line, and redirect your other host names to the main one")
    } else if line.key == Key::Other && !is_known {
        let why = "is not a directive that any major crawler documents";
        (why, "unless you know of a crawler that reads it, remove it or start it with `#`")
    } else {
        return None;
    };
    let message = format!("{} {why}", code(cx.text(&line.span())));
    Some(removing(cx, line, cx.finding(Check::UnknownDirective, &line.name, message).help(help)))
}
