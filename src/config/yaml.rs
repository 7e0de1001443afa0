//! YAML as a tree with spans. The only module that knows the parser.
//!
//! serde-saphyr stands in for serde_yaml, which is deprecated, keeps no spans and drops a repeated key silently.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Error, Spanned, UserMessageFormatter};

use super::keys;
use crate::common::file::{File, Place, Span};
use crate::common::words::{self, code};
use crate::finding::{Check, Diagnostic};

pub const NO_BREAK_HELP: &str =
    "the file holds no-break spaces, as text copied from a web page does; type plain ones";

#[derive(Debug)]
pub struct Node {
    pub value: YamlValue,
    /// In the file, up to the end of the last scalar inside.
    pub span: Span,
}

/// Equal nodes say the same, wherever they stand.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (YamlValue::Text(own), YamlValue::Text(other)) => own.trim() == other.trim(),
            (own, other) => own == other,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum YamlValue {
    Null,
    /// Any scalar: no key takes a number or a boolean.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

pub fn parse(file: &Arc<File>) -> Result<Node, Box<Diagnostic>> {
    let text = str::from_utf8(&file.bytes[file.start()..]).map_err(|error| {
        let at = file.start() + error.valid_up_to();
        Diagnostic::new(Check::InvalidConfig, Place::new(file, at..at + 1), "this file is not UTF-8")
            .help("save it as UTF-8")
    })?;
    // The size limit of the file bounds these; aliases have limits of their own.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false, max_events: 12_000_000, max_nodes: 6_000_000 };
    let options = serde_saphyr::options! {
        budget: budget, with_snippet: false, reject_unsupported_tags: true, strict_booleans: true,
    };
    let root: Option<Node> = serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| syntax_error(file, text, &error))?;
    let mut root = root.unwrap_or(Node { value: YamlValue::Null, span: 0..0 });
    root.locate_in(file);
    Ok(root)
}

fn syntax_error(file: &Arc<File>, text: &str, error: &Error) -> Diagnostic {
    let characters = error.location().map_or(0, |location| location.span().offset() as usize);
    let (at, found) = text.char_indices().nth(characters).unwrap_or((text.len(), '\0'));
    let at = file.start() + at;
    let line = file.text(file.line_at(at));
    let rendered = error.render_with_formatter(&UserMessageFormatter);
    let said = words::shortened(rendered.rsplit_once(" at line ").map_or(&rendered, |(said, _)| said), 200);
    let too_much = || {
        (
            "this file nests or repeats more than the limits allow".into(),
            "write the lists out, without aliases",
        )
    };
    let (message, help) = match error.original_error() {
        Error::DuplicateMappingKey { key, .. } => given_twice(key.as_deref().unwrap_or_default()),
        Error::MultipleDocuments { .. } => {
            ("this file holds several YAML documents".into(), "remove the `---`, and give each key once")
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => too_much(),
        _ if said.contains("recursion limit") => too_much(),
        _ if found == '*' || line.trim_end().ends_with(" *") => {
            ("YAML reads a leading `*` as an alias".into(), "quote it, as in `\"*\"` or `\"*.pdf\"`")
        }
        _ => (format!("invalid YAML: {said}"), syntax_help(text, &line, &said)),
    };
    let end = (at + found.len_utf8()).min(file.bytes.len());
    Diagnostic::new(Check::InvalidConfig, Place::new(file, at..end), message).help(help)
}

/// The likely slip, given the file, the line where the parser stopped and what it said.
fn syntax_help(text: &str, line: &str, said: &str) -> &'static str {
    let has_line = |start| text.split(['\n', '\r']).any(|line| line.starts_with(start));
    if has_line("<<<<<<< ") {
        "resolve the merge conflict"
    } else if has_line("```") {
        "remove the lines of backticks, which are Markdown"
    } else if text.contains('\0') {
        "save the file as UTF-8"
    } else if line.trim_start_matches(' ').starts_with('\t') || said.ends_with("a tab") {
        "indent with spaces, not tabs"
    } else if text.contains(":\u{A0}") || text.contains("-\u{A0}") || has_line("\u{A0}") {
        NO_BREAK_HELP
    } else if line.matches(": ").count() > 1 {
        "if the value holds a colon and a space, quote it"
    } else {
        "check the indentation and the space after each colon; if a path holds any of `* , : { } [ ]`, quote it"
    }
}

/// The message and help for a repeated key.
pub fn given_twice(key: &str) -> (String, &'static str) {
    let help = match keys::standard(key).as_str() {
        "expect" | "accept" | "ignore" | "rules" | "live" | "urls" | "must-allow" | "must-block" => {
            "put all its items under the first"
        }
        "crawlers" | "added" | "removed" | "rule" => "to start another entry, put a dash before it",
        _ => "keep one",
    };
    (format!("{} is given twice", code(key)), help)
}

impl Node {
    /// Makes spans count from the start of the file, and stretches a collection's over its contents.
    fn locate_in(&mut self, file: &File) {
        let shift = |offset: usize| (offset + file.start()).min(file.bytes.len());
        self.span = shift(self.span.start)..shift(self.span.end);
        let children: Vec<&mut Self> = match &mut self.value {
            YamlValue::List(items) => items.iter_mut().collect(),
            YamlValue::Map(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
            // YAML reads the crawler `008` as the number 8.
            YamlValue::Text(text)
                if file.bytes.get(self.span.start).is_some_and(u8::is_ascii_digit)
                    && text.parse::<f64>().is_ok() =>
            {
                return *text = file.text(self.span.clone()).into_owned();
            }
            YamlValue::Null | YamlValue::Text(_) => return,
        };
        for child in children {
            child.locate_in(file);
            if !matches!(child.value, YamlValue::Null) {
                self.span.end = self.span.end.max(child.span.end);
            }
        }
    }

    /// The items of a list. Anything else stands for a list of itself.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            YamlValue::List(items) => items,
            YamlValue::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let YamlValue::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The pairs of a map. Anything else has none.
    pub fn pairs(&self) -> &[(Self, Self)] {
        if let YamlValue::Map(pairs) = &self.value { pairs } else { &[] }
    }

    /// A key in its standard form: lower case, with dashes.
    pub fn key_name(&self) -> String {
        match &self.value {
            YamlValue::Text(text) => keys::standard(text),
            _ => String::new(),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value, referenced, .. } = Spanned::<YamlValue>::deserialize(deserializer)?;
        let start = referenced.span().byte_offset().unwrap_or(0) as usize;
        Ok(Self { value, span: start..start + referenced.span().byte_len().unwrap_or(0) as usize })
    }
}

impl<'de> Deserialize<'de> for YamlValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E>(self, scalar: $type) -> Result<YamlValue, E> {
            Ok(YamlValue::Text(scalar.to_string()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = YamlValue;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or a map")
    }

    scalars!(visit_str &str, visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_unit<E>(self) -> Result<YamlValue, E> {
        Ok(YamlValue::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<YamlValue, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(YamlValue::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<YamlValue, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(YamlValue::Map)
    }
}
