//! Faults of the file as a whole.

use std::sync::Arc;

use super::LintContext;
use super::directives::is_extension;
use crate::common::file::{self, Edit, File, Place};
use crate::common::grouping;
#[cfg(feature = "cli")]
use crate::common::words::code;
use crate::common::words::count;
use crate::finding::{Check, Diagnostic, Safety};
use crate::robots::pattern::Dialect;
use crate::robots::{self, Key, Line, READ_LIMIT};

pub const BUILD_HELP: &str =
    "build the site and check its output, as in `robotslint check dist/robots.txt`, or check a preview URL";

/// Why the file is no finished robots.txt, if it is not.
pub fn unfinished(file: &Arc<File>) -> Option<Diagnostic> {
    unreadable_form(file).or_else(|| unrendered_template(file))
}

/// Whether it is safe to edit the file as a robots.txt: it is finished text, and mostly directives.
pub fn is_plainly_robots_txt(file: &Arc<File>) -> bool {
    if unfinished(file).is_some() || file.bytes.contains(&0) {
        return false;
    }
    let (mut directives, mut others) = (0, 0);
    for span in file::lines(&file.bytes, file.start()) {
        let Some(line) = Line::read(&file.bytes, span, Dialect::Google) else { continue };
        if is_conflict_marker(&file.bytes[line.span()]) {
            return false;
        }
        if robots::intended(&file.text(line.span())).is_some() || is_extension(&file.bytes[line.name]) {
            directives += 1;
        } else {
            others += 1;
        }
    }
    directives >= others
}

/// UTF-16, or a web page, JSON or the like in place of plain text.
pub fn unreadable_form(file: &Arc<File>) -> Option<Diagnostic> {
    if robots::is_utf16(&file.bytes) {
        let message =
            "the file is saved as UTF-16, in which crawlers find no rules, so everything is allowed";
        return Some(
            Diagnostic::new(Check::BadEncoding, Place::whole(file), message).help("save it as UTF-8"),
        );
    }
    let foreign = robots::foreign_format(file)?;
    let message = format!(
        "this is {}, not a robots.txt, so crawlers ignore all of it but any line that happens to be a directive",
        foreign.what
    );
    let help = "put plain text here, one directive a line; a catch-all route or a rich-text editor is the usual cause";
    Some(Diagnostic::new(Check::NotRobotsTxt, Place::new(file, foreign.span), message).help(help))
}

/// Template syntax that a build should have replaced.
pub fn unrendered_template(file: &Arc<File>) -> Option<Diagnostic> {
    let place = Place::new(file, robots::template_marker(file)?);
    let message = "this is a template, not the file that crawlers get";
    Some(Diagnostic::new(Check::UnrenderedTemplate, place, message).mark("template syntax").help(BUILD_HELP))
}

/// A file with a name or in a folder that crawlers do not ask for.
#[cfg(feature = "cli")]
pub fn misplaced_file(file: &Arc<File>, why: &str) -> Diagnostic {
    let message = format!("crawlers will not read {}: {why}", code(&file.name));
    let help =
        "publish it as `/robots.txt`, in lower case, at the root of the site: crawlers ask for no other";
    Diagnostic::new(Check::MisplacedFile, Place::whole(file), message).help(help)
}

/// A conflict marker that git left behind.
pub fn merge_conflict(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let text = cx.bytes(&line.span());
    // A row of `=` alone may be decoration.
    let is_divider = || {
        starts_with_marker(text, b"=======")
            && cx.reading.lines.iter().take(2000).any(|line| cx.bytes(&line.span()).starts_with(b"<<<<<<<"))
    };
    if !is_conflict_marker(text) && !is_divider() {
        return None;
    }
    let message = "the file holds a merge conflict, and crawlers obey both sides of it";
    Some(cx.finding(Check::MergeConflict, &line.span(), message).help("keep one side and delete the markers"))
}

fn is_conflict_marker(text: &[u8]) -> bool {
    [b"<<<<<<<", b">>>>>>>", b"|||||||"].iter().any(|marker| starts_with_marker(text, *marker))
}

fn starts_with_marker(text: &[u8], marker: &[u8]) -> bool {
    matches!(text.strip_prefix(marker), Some([] | [b' ', ..]))
}

/// A byte order mark before the first line.
pub fn byte_order_mark(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let span = 0..cx.robots.file().start();
    if span.is_empty() {
        return Vec::new();
    }
    let message =
        "the file starts with a byte order mark; Google skips it, but a stricter parser loses the first line";
    let finding = cx.finding(Check::ByteOrderMark, &span, message).help("save it as UTF-8 without one");
    vec![finding.fix(Edit::new(span, ""), Safety::Safe)]
}

/// Directives past the point where crawlers stop reading.
pub fn file_too_large(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let file = cx.robots.file();
    if file.bytes.len() <= READ_LIMIT {
        return Vec::new();
    }
    let lost = file::lines(&file.bytes, file.line_at(READ_LIMIT).start)
        .filter_map(|span| Line::read(&file.bytes, span, Dialect::Rfc9309))
        .filter(|line| line.span().end > READ_LIMIT && line.key != Key::Invalid);
    let finding = |lost: Vec<Line>| {
        let message =
            format!("crawlers stop reading after 500 KiB, which loses {}", count(lost.len(), "directive"));
        cx.finding(Check::FileTooLarge, &lost[0].span(), message)
            .mark("the first one lost")
            .help("block folders or patterns in place of single pages, and move Sitemap lines to the top")
    };
    let folded = grouping::by_key(lost, |line| cx.ignore_naming(Check::FileTooLarge, line));
    folded.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_finished_text_of_directives_is_plainly_robots_txt() {
        let is_plain = |text: &str| is_plainly_robots_txt(&File::new("robots.txt", None, text.into()));
        for text in ["", "\u{FEFF}# None\n", "Useragent *\nDissalow: /a\nHost: a\n=======\n"] {
            assert!(is_plain(text), "{text}");
        }
        for text in [
            "User-agent: *\n<<<<<<< HEAD\nDisallow: /a\n=======\nDisallow: /a\n>>>>>>> main\nAllow: /\n",
            "User-agent: *\nDisallow: /a\n{% if staging %}\nDisallow: /a\n",
            "U\0s\0e\0r\0",
            "<html>\nUser-agent: *\nDisallow: /a\n",
            "User-agent: *\nDisallow: /a\n\0\u{1}",
            "name: build\non: push\nallow: all\n",
        ] {
            assert!(!is_plain(text), "{text}");
        }
    }
}
