//! Lines that are not the directive that they were meant to be.

use super::Context;
use crate::common::file::Edit;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Safety};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::pattern;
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

fn is_well_formed(cx: &Context<'_>, line: &Line) -> bool {
    line.has_colon && is_one_of(&MAIN_DIRECTIVES, cx.bytes(&line.name))
}

/// A second directive on the line of another.
pub fn glued_lines(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.bytes(&line.value);
    let starts = memchr::memchr_iter(b':', value).filter_map(|colon| {
        let before = value[..colon].trim_ascii_end();
        let name = MAIN_DIRECTIVES.iter().find(|name| {
            before
                .len()
                .checked_sub(name.len())
                .is_some_and(|at| before[at..].eq_ignore_ascii_case(name.as_bytes()))
        })?;
        let start = before.len() - name.len();
        // Wikis have paths such as `/Sitemap:Index`.
        let stands_apart = value[..start].last().is_none_or(u8::is_ascii_whitespace);
        (stands_apart || matches!(value.get(colon + 1), Some(b' ' | b'\t' | b'/' | b'*')))
            .then_some(line.value.start + start)
    });
    let starts: Vec<usize> = starts.collect();
    let second = *starts.first()?..line.value.end;
    let lost = cx.text(&(second.start..starts.get(1).copied().unwrap_or(second.end)));
    let message =
        format!("{} is on the line of another directive, so crawlers do not see it", code(lost.trim()));
    let bounds: Vec<usize> = [line.name.start].into_iter().chain(starts).chain([second.end]).collect();
    let piece = |pair: &[usize]| {
        cx.text(&(pair[0]..pair[1])).trim().trim_end_matches("\\n").trim_end_matches("\\r").to_owned()
    };
    let lines: Vec<String> = bounds.windows(2).map(piece).collect();
    let finding =
        cx.finding(Check::GluedLines, &second, message).help("give each directive a line of its own");
    Some(cx.rewrite(finding, &line.span(), lines.join("\n"), Safety::Unsafe))
}

/// A directive with no colon after its name.
pub fn missing_colon(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    if is_well_formed(cx, line) || line.has_colon && meant_directive(&cx.text(&line.name)).is_some() {
        return None;
    }
    let text = cx.text(&line.span());
    let (directive, value) = intended(&text)?;
    let is_one_word = !value.is_empty() && !value.contains([' ', ':']);
    let is_fitting = match directive {
        "Allow" | "Disallow" => value.starts_with(['/', '*']) || line.key.is_rule() && !line.has_colon,
        "Sitemap" => pattern::is_absolute_url(value),
        _ => is_one_word,
    };
    if !is_fitting {
        return None;
    }
    let is_honoured = line.key.name() == directive && !line.has_colon;
    let effect = if is_honoured {
        "Google reads it all the same, but other crawlers need not"
    } else if line.key.is_rule() {
        "Google takes only what follows the colon in its path, and others pass over it"
    } else {
        "crawlers pass over it"
    };
    let message = format!("{} has no colon after its name; {effect}", code(&text));
    let finding = cx.finding(Check::MissingColon, &line.span(), message).help("add the colon");
    let is_safe = is_honoured || matches!(directive, "Sitemap" | "Crawl-delay");
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    Some(cx.rewrite(finding, &line.span(), format!("{directive}: {value}"), safety))
}

/// A name that is a slip for a directive, or that Google takes for one.
pub fn misspelt_directive(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    if is_well_formed(cx, line) || !line.has_colon || line.key == Key::Invalid {
        return None;
    }
    let name = cx.text(&line.name);
    let Some(meant) = meant_directive(&name) else {
        // Google matches keys by their start, so `Disallow-Training: /` closes the site.
        return (line.key != Key::Other).then(|| {
            let message = format!(
                "Google reads {} as `{}`, and other crawlers pass over it",
                code(&name),
                line.key.name()
            );
            cx.finding(Check::MisspeltDirective, &line.name, message)
                .help(format!("write `{}` if that is meant; else remove the line", line.key.name()))
        });
    };
    let is_honoured = line.key.name() == meant;
    let effect = if is_honoured {
        "Google honours it, but other crawlers need not"
    } else {
        "crawlers pass over the line"
    };
    let finding = cx.finding(
        Check::MisspeltDirective,
        &line.name,
        format!("{} is a misspelling of `{meant}`; {effect}", code(&name)),
    );
    Some(
        finding.help(format!("write `{meant}`")).fix(
            Edit::new(line.name.clone(), meant),
            if is_honoured { Safety::Safe } else { Safety::Unsafe },
        ),
    )
}

/// Text that is no directive, or a rule too long for Google.
pub fn invalid_line(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let span = line.span();
    if span.len() + 8 >= GOOGLE_LINE_LIMIT
        && line.key.is_rule()
        && cx.robots.bytes().get(span.end).is_some_and(u8::is_ascii_graphic)
    {
        let message =
            "Google reads only the first 16,663 bytes of this line, and other crawlers may read it all";
        return Some(cx.finding(Check::InvalidLine, &line.name, message).help("shorten the rule with `*`"));
    }
    let is_key = || {
        line.has_colon
            && cx.bytes(&line.name).iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
    };
    let is_url = || pattern::is_absolute_url(&cx.text(&span));
    let is_prose = line.key == Key::Invalid || line.key == Key::Other && (!is_key() || is_url());
    let is_blank = || cx.text(&span).chars().all(|c| c.is_whitespace() || c == '\u{FEFF}' || c == '\u{200B}');
    if !is_prose || is_blank() {
        return None;
    }
    let help = match cx.bytes(&span) {
        [b'/' | b'*', b'/' | b'*' | b' ', ..] => "start a comment with `#`",
        [b'/' | b'*', ..] => "put `Disallow:` or `Allow:` before the path",
        _ if is_url() => "if it is a sitemap, put `Sitemap:` before it",
        _ => "remove it, or start it with `#` to make it a comment",
    };
    let message = format!("{} is no directive, so crawlers pass over it", code(cx.text(&span)));
    Some(cx.finding(Check::InvalidLine, &span, message).help(help))
}

/// A well-formed line that its readers do not act on.
pub fn ignored_directive(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    if line.key != Key::Other {
        return None;
    }
    let name = cx.bytes(&line.name);
    if name.eq_ignore_ascii_case(b"Crawl-delay") {
        return ignored_delay(cx, line);
    }
    if !is_one_of(&INDEXING, name) {
        return None;
    }
    let message = format!("search engines ignore {} in robots.txt", code(cx.text(&line.name)));
    let help = "use a robots meta tag or an X-Robots-Tag header, on a page that is not blocked";
    Some(cx.finding(Check::IgnoredDirective, &line.name, message).help(help))
}

fn ignored_delay(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let mut readers = Vec::new();
    for agent in nearest_agents(cx, line) {
        let reader = cx.crawler_named_by(agent)?;
        if !all_ignore_delay(reader.token()) {
            return None;
        }
        readers.push(reader);
    }
    if readers.is_empty() {
        return None;
    }
    let crawlers = CrawlerList::of(&readers);
    let message = format!("`Crawl-delay` has no effect on {crawlers}");
    let finding = cx
        .finding(Check::IgnoredDirective, &line.name, message)
        .help("remove it; to slow a crawler down, answer 429 or 503 for a while");
    Some(Diagnostic { crawlers, ..finding })
}

/// The nearest run of User-agent lines above `line`, which is what its author meant it for.
fn nearest_agents<'a>(cx: &Context<'a>, line: &Line) -> impl Iterator<Item = &'a Line> {
    const MOST_SEARCHED: usize = 500;
    let lines = &cx.reading.lines;
    let above = &lines[..lines.partition_point(|other| other.name.start < line.name.start)];
    above
        .iter()
        .rev()
        .take(MOST_SEARCHED)
        .skip_while(|line| line.key != Key::UserAgent)
        .take_while(|line| line.key == Key::UserAgent)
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
pub fn unknown_directive(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let name = cx.bytes(&line.name);
    if line.key != Key::Other
        || is_extension(name)
        || is_one_of(&MAIN_DIRECTIVES, name)
        || is_one_of(&INDEXING, name)
    {
        return None;
    }
    let message =
        format!("{} is not a directive that the major crawlers document", code(cx.text(&line.name)));
    Some(cx.finding(Check::UnknownDirective, &line.name, message))
}
