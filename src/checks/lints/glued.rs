//! Directives that have lost the line break before them.

use super::LintContext;
use crate::common::file::{self, Edit, Span};
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Safety};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, MAIN_DIRECTIVES, READ_LIMIT};

/// Where `name` starts, if `text` ends with it in any letter case.
fn start_of_ending(text: &[u8], name: &str) -> Option<usize> {
    text.len().checked_sub(name.len()).filter(|&at| text[at..].eq_ignore_ascii_case(name.as_bytes()))
}

/// A second directive on the line of another.
pub fn glued_lines(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.bytes(&line.value);
    let starts = memchr::memchr_iter(b':', value).filter_map(|colon| {
        let before = value[..colon].trim_ascii_end();
        let start = MAIN_DIRECTIVES.iter().find_map(|name| start_of_ending(before, name))?;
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
    let piece = |&[start, end]: &[usize; 2]| {
        cx.text(&(start..end)).trim().trim_end_matches("\\n").trim_end_matches("\\r").to_owned()
    };
    let lines: Vec<String> = bounds.array_windows().map(piece).collect();
    let finding =
        cx.finding(Check::GluedLines, &second, message).help("give each directive a line of its own");
    Some(cx.rewrite(finding, &line.span(), lines.join("\n"), Safety::Unsafe))
}

/// `glued-lines` for a User-agent line that is stuck to the end of a comment.
pub fn agents_in_comments(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let finding = |agent: Span| {
        let message = format!(
            "{} is stuck to the end of a comment, so the rules below it miss that crawler and join the ones above",
            code(cx.text(&agent))
        );
        cx.finding(Check::GluedLines, &agent, message)
            .mark("part of the comment")
            .help("start a new line here")
            .fix(Edit::new(agent.start..agent.start, "\n"), Safety::Unsafe)
    };
    stuck_agents(cx).map(finding).collect()
}

/// The User-agent lines that end a comment, and have the rest of their group right below.
pub fn stuck_agents<'a>(cx: &LintContext<'a>) -> impl Iterator<Item = Span> {
    let bytes = &cx.robots.bytes()[..cx.robots.bytes().len().min(READ_LIMIT)];
    let pairs = file::lines(bytes, 0).zip(file::lines(bytes, 0).skip(1));
    pairs.filter_map(|(line, next)| {
        let agent = agent_ending_comment(bytes, line)?;
        let key = Line::read(bytes, next, Dialect::Google)?.key;
        (key != Key::Invalid && key != Key::Sitemap).then_some(agent)
    })
}

fn agent_ending_comment(bytes: &[u8], line: Span) -> Option<Span> {
    let start = line.start + memchr::memchr(b'#', &bytes[line.clone()])?;
    let comment = bytes[start..line.end].trim_ascii_end();
    let colon = memchr::memrchr(b':', comment)?;
    let before = &comment[..start_of_ending(&comment[..colon], Key::UserAgent.name())?];
    let token = comment[colon + 1..].trim_ascii_start();
    let is_token = token == b"*"
        || !token.is_empty()
            && token.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    // After a space, a quote or a `#` or two, the line was quoted or commented out on purpose.
    let is_stuck = match before {
        [.., b'#', b'#', b'#', b'#', b'#'] | [.., b'-', b'-', b'-'] | [.., b'=', b'=', b'='] => true,
        [.., last] => last.is_ascii_alphanumeric() || b".!/)".contains(last),
        [] => false,
    };
    (is_token && is_stuck).then(|| start + before.len()..start + comment.len())
}
