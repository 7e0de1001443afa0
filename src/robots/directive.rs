//! A line of robots.txt, apart from any file.

use super::compile::normalise;
use super::line::{Key, Line};
use super::pattern::Dialect;
use crate::common::file::Span;

/// A robots.txt line with its spacing, comment and letter case made uniform, for comparing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive {
    pub key: Key,
    pub value: String,
}

impl Directive {
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let Some(line) = Line::read(text.as_bytes(), 0..text.len(), Dialect::Rfc9309)
            .filter(|line| line.key.is_rule())
            .or_else(|| Line::read(text.as_bytes(), 0..text.len(), Dialect::Google))
        else {
            return Self { key: Key::Invalid, value: String::new() };
        };
        let part = |span: Span| String::from_utf8_lossy(&text.as_bytes()[span]);
        let mut value = String::new();
        match line.key {
            Key::Allow | Key::Disallow => {
                normalise(&text.as_bytes()[line.value], Dialect::Google, &mut value)
            }
            Key::UserAgent => value = part(line.value).to_ascii_lowercase(),
            _ => value = format!("{}:{}", part(line.name).to_ascii_lowercase(), part(line.value)),
        }
        Self { key: line.key, value }
    }
}
