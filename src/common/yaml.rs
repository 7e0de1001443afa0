//! Writes the items of the expectations file, for people to paste and for commands to add.

use std::fmt::Write;

/// A list at the top of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Expect,
    Accept,
    Ignore,
}

impl List {
    pub fn key(self) -> &'static str {
        match self {
            Self::Expect => "expect",
            Self::Accept => "accept",
            Self::Ignore => "ignore",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Field {
    Text(String),
    Number(usize),
    Texts(Vec<String>),
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Pairs(Vec<(String, String)>),
}

impl Field {
    /// One value stands alone, and more go in a list.
    pub fn one_or_more(values: &[String]) -> Self {
        match values {
            [value] => Self::Text(value.clone()),
            _ => Self::Texts(values.to_vec()),
        }
    }

    fn flow(&self, write: fn(&str) -> String) -> String {
        match self {
            Self::Text(text) => write(text),
            Self::Number(number) => number.to_string(),
            Self::Texts(texts) => {
                format!("[{}]", Vec::from_iter(texts.iter().map(|text| write(text))).join(", "))
            }
            Self::Pairs(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| format!("{}: {}", write(key), write(value)));
                format!("{{{}}}", Vec::from_iter(pairs).join(", "))
            }
        }
    }

    /// On one line if that is short, and else a value a line. Each line starts with `indent`.
    pub fn block(&self, key: &str, indent: &str) -> String {
        const WIDEST: usize = 60;
        match (self, self.flow(scalar)) {
            (Self::Texts(texts), row) if row.len() > WIDEST => {
                let rows: String =
                    texts.iter().map(|text| format!("{indent}  - {}\n", scalar(text))).collect();
                format!("{indent}{key}:\n{rows}")
            }
            (_, row) => format!("{indent}{key}: {row}\n"),
        }
    }
}

/// One item of a list.
#[derive(Clone, Debug)]
pub struct Item {
    pub list: List,
    fields: Vec<(&'static str, Field)>,
}

impl Item {
    pub fn of(list: List) -> Self {
        Self { list, fields: Vec::new() }
    }

    /// An empty list is left out.
    pub fn with(mut self, key: &'static str, field: Field) -> Self {
        if !matches!(&field, Field::Texts(texts) if texts.is_empty()) {
            self.fields.push((key, field));
        }
        self
    }

    /// A key a line, with the dash after `indent`.
    pub fn block(&self, indent: &str) -> String {
        let inner = format!("{indent}  ");
        let lines: String = self.fields.iter().map(|(key, field)| field.block(key, &inner)).collect();
        format!("{indent}- {}", lines.trim_start())
    }

    /// All on one line, so that a merge which keeps both sides keeps both items whole.
    pub fn line(&self, indent: &str) -> String {
        format!("{indent}- {}\n", self.flow(scalar))
    }

    /// For a list in brackets.
    pub fn json(&self) -> String {
        self.flow(quoted)
    }

    fn flow(&self, write: fn(&str) -> String) -> String {
        let fields = self.fields.iter().map(|(key, field)| format!("{}: {}", write(key), field.flow(write)));
        format!("{{{}}}", Vec::from_iter(fields).join(", "))
    }
}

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
            // YAML refuses these, or may take them for a line end.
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
