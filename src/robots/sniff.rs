//! Signs that a file is not a finished robots.txt.

use super::{Key, Line, READ_LIMIT};
use crate::common::file::{self, File, Span};
use crate::robots::pattern::Dialect;

/// Another format where robots.txt should be.
#[derive(Debug)]
pub struct ForeignFormat {
    pub what: &'static str,
    pub span: Span,
}

/// The lines that hold more than a comment, trimmed.
fn content_lines(file: &File) -> impl Iterator<Item = Line> {
    let bytes = &file.bytes[..file.bytes.len().min(READ_LIMIT)];
    file::lines(bytes, file.start()).filter_map(|span| Line::read(bytes, span, Dialect::Google))
}

fn starts_with(text: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    })
}

pub fn foreign_format(file: &File) -> Option<ForeignFormat> {
    const PAGE: [&str; 8] = ["<!doctype", "<html", "<head", "<body", "<pre>", "<pre ", "</body", "</html"];
    let first = content_lines(file).next()?;
    let what = match &file.bytes[first.span()] {
        text if starts_with(text, &["<?php", "<?=", "<%", "<<<<<<<", "{{", "{%"]) => None,
        text if starts_with(text, &["<?xml"]) => Some("an XML document"),
        text if starts_with(text, &["{\\rtf"]) => Some("an RTF document"),
        [b'<', next, ..] if next.is_ascii_alphabetic() || *next == b'!' => Some("a web page"),
        [b'{' | b'['] | b"{}" | b"[]" | [b'[', b'{' | b'"', ..] => Some("JSON"),
        [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Some("JSON"),
        _ => None,
    };
    if let Some(what) = what {
        return Some(ForeignFormat { what, span: first.span() });
    }
    let is_markup = |line: &Line| {
        starts_with(&file.bytes[line.span()], &PAGE)
            || line.key == Key::UserAgent && file.text(line.value.clone()).to_lowercase().contains("<br")
    };
    content_lines(file).find(is_markup).map(|tag| ForeignFormat { what: "a web page", span: tag.span() })
}

/// By its BOM, or by the NUL beside each of its first characters.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] | [1..=255, 0, 1..=255, 0, ..]
    )
}

/// The first piece of template syntax. `{{x}}` inside a rule's path is none: sites block such URLs on purpose.
pub fn template_marker(file: &File) -> Option<Span> {
    let first = content_lines(file).next()?.span();
    let is_fence = |span: Span| matches!(&file.bytes[span], b"---" | b"+++");
    if is_fence(first.clone()) && content_lines(file).skip(1).any(|line| is_fence(line.span())) {
        return Some(first);
    }
    content_lines(file).find_map(|line| {
        let text = &file.bytes[line.span()];
        memchr::memchr2(b'{', b'<', text)?;
        let is_path = matches!(line.key, Key::Allow | Key::Disallow | Key::Other)
            && starts_with(&file.bytes[line.value.clone()], &["/", "*"]);
        let in_path = |at: usize, close: &str| {
            // `{%22a%22}` and `<%3E` are escapes in a path, not tags.
            is_path
                && (!close.starts_with(['%', '?'])
                    || memchr::memmem::find(&text[at + 2..], close.as_bytes()).is_none())
        };
        let tags = [("{%", "%}"), ("<%", "%>"), ("<?php", "?>"), ("<?=", "?>"), ("{{", "}}"), ("${", "}")];
        let start = tags
            .iter()
            .filter_map(|(open, close)| {
                memchr::memmem::find(text, open.as_bytes()).filter(|&at| !in_path(at, close))
            })
            .min()?;
        Some(line.name.start + start..line.span().end)
    })
}
