//! YAML for people to paste, and for `init` and `accept` to write.

use std::fmt::Write;

use crate::common::side::Side;
use crate::preferences::{Label, Value};

/// `text` as a YAML scalar that is safe in a list.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '/' | '_'))
        && text.chars().all(|c| c.is_alphanumeric() || "/_-.*$%<>".contains(c))
        && !["null", "true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if is_unprintable(c) => {
                _ = write!(quoted, "\\u{:04X}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Whether YAML refuses the character, or may take it for a line end.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// `text` as one line of comment among the items of a list.
pub fn comment(text: &str) -> String {
    format!("  # {}\n", text.replace(is_unprintable, "\u{FFFD}"))
}

/// The keys of one item of a list, in order.
#[derive(Default)]
struct Item(Vec<String>);

impl Item {
    /// `key: value` for one value, else a list.
    fn field(self, key: &str, values: &[String]) -> Self {
        match values {
            [value] => self.line(format!("{key}: {}", scalar(value))),
            _ => self.list(key, values),
        }
    }

    /// On one line if that is short, and else a value a line.
    fn list(mut self, key: &str, values: &[String]) -> Self {
        const WIDEST: usize = 58;
        let values: Vec<String> = values.iter().map(|value| scalar(value)).collect();
        let row = values.join(", ");
        if row.len() > WIDEST {
            self.0.push(format!("{key}:"));
            self.0.extend(values.iter().map(|value| format!("  - {value}")));
        } else if !values.is_empty() {
            self.0.push(format!("{key}: [{row}]"));
        }
        self
    }

    fn line(mut self, line: String) -> Self {
        self.0.push(line);
        self
    }

    /// With its dash after `indent`.
    fn finish(self, indent: &str) -> String {
        format!("{indent}- {}\n", self.0.join(&format!("\n{indent}  ")))
    }
}

/// One item of `expect`.
pub fn expect_item(crawlers: &[String], must_allow: &[String], must_block: &[String]) -> String {
    Item::default()
        .field("crawlers", crawlers)
        .list("must-block", must_block)
        .list("must-allow", must_allow)
        .finish("  ")
}

/// One item of `expect` that asks for preferences.
pub fn signals_item(crawlers: &[String], values: &[(Label, Value)]) -> String {
    let pair =
        |(label, value): &(Label, Value)| format!("{}: {}", scalar(label.name()), scalar(value.name()));
    let pairs: Vec<String> = values.iter().map(pair).collect();
    Item::default()
        .field("crawlers", crawlers)
        .line(format!("signals: {{{}}}", pairs.join(", ")))
        .finish("  ")
}

/// A key at the top of the file, with a list.
pub fn list_key(key: &str, values: &[String]) -> String {
    Item::default().list(key, values).0.join("\n") + "\n"
}

/// The key `except`, for an item whose dash has this indent.
pub fn except_field(patterns: &[String], indent: usize) -> String {
    Item::default()
        .list("except", patterns)
        .0
        .iter()
        .map(|line| format!("{:indent$}  {line}\n", ""))
        .collect()
}

/// A line of robots.txt that one side alone has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AcceptLine {
    pub side: Side,
    pub text: String,
}

/// An `accept` entry that is yet to be written.
#[derive(Clone, Debug)]
pub struct AcceptItem {
    pub crawlers: Vec<String>,
    pub lines: Vec<AcceptLine>,
}

impl AcceptItem {
    fn texts(&self, side: Side) -> Vec<String> {
        self.lines.iter().filter(|line| line.side == side).map(|line| line.text.clone()).collect()
    }

    /// With its dash after `indent`.
    pub fn yaml(&self, indent: &str, reason: &str) -> String {
        Item::default()
            .field("crawlers", &self.crawlers)
            .field(Side::New.verb(), &self.texts(Side::New))
            .field(Side::Old.verb(), &self.texts(Side::Old))
            .field("reason", &[reason.to_owned()])
            .finish(indent)
    }

    /// For a list in brackets. It is JSON as well.
    pub(super) fn inline_yaml(&self, reason: &str) -> String {
        let list =
            |values: &[String]| values.iter().map(|value| quoted(value)).collect::<Vec<_>>().join(", ");
        let mut fields = vec![format!("\"crawlers\": [{}]", list(&self.crawlers))];
        for side in [Side::New, Side::Old] {
            let texts = self.texts(side);
            if !texts.is_empty() {
                fields.push(format!("\"{}\": [{}]", side.verb(), list(&texts)));
            }
        }
        format!("{{{}, \"reason\": {}}}", fields.join(", "), quoted(reason))
    }
}
