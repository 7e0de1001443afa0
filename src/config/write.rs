//! YAML for people to paste, and for `init` and `accept` to write.

use std::fmt::Write;

/// `text` as a YAML scalar that is safe in a list.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '/' | '_'))
        && text.chars().all(|c| c.is_alphanumeric() || "/_-.*$%".contains(c))
        && !["null", "true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}') =>
            {
                _ = write!(quoted, "\\u{:04X}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// `key: value`, on one line if that is short and else an item a line.
fn field(key: &str, values: &[String]) -> String {
    const WIDEST: usize = 58;
    let values: Vec<String> = values.iter().map(|value| scalar(value)).collect();
    match values.join(", ") {
        one if values.len() == 1 && key == "crawlers" => format!("    {key}: {one}\n"),
        row if row.len() <= WIDEST => format!("    {key}: [{row}]\n"),
        _ => format!("    {key}:\n      - {}\n", values.join("\n      - ")),
    }
}

/// One item of `expect`.
pub fn expect_item(crawlers: &[String], must_allow: &[String], must_block: &[String]) -> String {
    let fields = [("crawlers", crawlers), ("must-block", must_block), ("must-allow", must_allow)];
    let fields = fields.into_iter().filter(|(_, values)| !values.is_empty());
    fields.map(|(key, values)| field(key, values)).collect::<String>().replacen("    ", "  - ", 1)
}

/// An `accept` entry that is yet to be written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Acceptance {
    pub is_added: bool,
    pub line: String,
}

impl Acceptance {
    fn key(&self) -> &'static str {
        if self.is_added { "added" } else { "removed" }
    }

    /// One item of `accept`, with its dash after `indent`.
    pub fn item(&self, indent: &str, reason: &str) -> String {
        format!("{indent}- {}: {}\n{indent}  reason: {}\n", self.key(), scalar(&self.line), scalar(reason))
    }

    /// One item for a list in brackets. It is JSON as well.
    pub(super) fn inline_item(&self, reason: &str) -> String {
        format!("{{\"{}\": {}, \"reason\": {}}}", self.key(), quoted(&self.line), quoted(reason))
    }
}
