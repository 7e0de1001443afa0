//! One Content-Signal or Content-Usage line.

use std::collections::BTreeMap;

use sfv::{BareItem, Dictionary, FieldType, Item, ListEntry};

use super::label::{BadLabel, Label, Value};
use crate::robots::{Line, Robots};

/// The two directives that state preferences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    ContentSignal,
    ContentUsage,
}

impl Spelling {
    pub const ALL: [Self; 2] = [Self::ContentSignal, Self::ContentUsage];

    /// `None` for a line that states no preference.
    pub fn of(robots: &Robots, line: &Line) -> Option<Self> {
        let is_written = |spelling: &Self| line.has_colon && robots.has_name(line, spelling.name());
        Self::ALL.into_iter().find(is_written)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ContentSignal => "Content-Signal",
            Self::ContentUsage => "Content-Usage",
        }
    }

    /// How this directive writes `label`.
    pub fn label(self, label: &Label) -> &str {
        match self {
            Self::ContentSignal => label.name(),
            Self::ContentUsage => label.usage_name(),
        }
    }

    /// How this directive writes the value that is named `value`.
    pub fn value(self, value: &str) -> &str {
        match (self, value) {
            (Self::ContentUsage, "yes") => "y",
            (Self::ContentUsage, "no") => "n",
            _ => value,
        }
    }
}

/// A slip that makes a preference void.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Text that is no `label=value` pair. The line's other pairs stand.
    Pair,
    /// A Content-Usage value that does not parse. Nothing on the line stands.
    Dictionary,
    /// A near miss, a capital, or the other directive's name for the label.
    Label {
        written: String,
        meant: Label,
    },
    Value {
        label: Label,
        written: String,
    },
}

#[derive(Debug)]
pub struct SignalLine {
    pub spelling: Spelling,
    /// A pattern as in a rule. Empty for the whole site.
    pub path: String,
    /// What stands, once the faults are left out.
    pub values: BTreeMap<Label, Value>,
    /// The first slip, if there is any.
    pub fault: Option<Fault>,
}

impl SignalLine {
    pub fn read(robots: &Robots, line: &Line) -> Option<Self> {
        Some(Self::parse(Spelling::of(robots, line)?, &robots.text(line.value.clone())))
    }

    fn parse(spelling: Spelling, value: &str) -> Self {
        let (path, pairs) = if value.starts_with('/') {
            value.split_once([' ', '\t']).unwrap_or((value, ""))
        } else {
            ("", value)
        };
        let mut line = Self { spelling, path: path.into(), values: BTreeMap::new(), fault: None };
        match spelling {
            Spelling::ContentSignal => line.add_pairs(pairs),
            // A path with no pairs withdraws the site's preferences there.
            Spelling::ContentUsage if value.is_empty() => line.note(Fault::Pair),
            Spelling::ContentUsage => line.add_dictionary(pairs.trim_start()),
        }
        line
    }

    /// Content-Signal has no grammar, so each pair stands or falls alone.
    fn add_pairs(&mut self, pairs: &str) {
        for pair in pairs.split(',') {
            match pair.split_once('=') {
                Some((key, item)) if !item.contains('=') => self.add(key.trim(), item.trim()),
                _ => self.note(Fault::Pair),
            }
        }
    }

    /// The value of Content-Usage is a dictionary of RFC 9651. Its parameters mean nothing.
    fn add_dictionary(&mut self, text: &str) {
        let Ok(members) = sfv::Parser::new(text).parse::<Dictionary>() else {
            return self.note(Fault::Dictionary);
        };
        for (key, member) in members {
            let item = match member {
                // A key that stands alone.
                ListEntry::Item(Item { bare_item: BareItem::Boolean(true), .. }) => String::new(),
                ListEntry::Item(item) => Item::new(item.bare_item).serialize(),
                list => vec![list].serialize().unwrap_or_default(),
            };
            self.add(key.as_str(), &item);
        }
    }

    fn add(&mut self, key: &str, item: &str) {
        let label = match Label::parse(key) {
            Ok(label) if self.spelling.label(&label) == key => label,
            Ok(meant) | Err(BadLabel { meant: Some(meant) }) => {
                return self.note(Fault::Label { written: key.into(), meant });
            }
            Err(BadLabel { meant: None }) => return self.note(Fault::Pair),
        };
        // A label that is repeated keeps its last value, even one that is void.
        self.values.remove(&label);
        match label.value(item).filter(|value| self.spelling.value(value.name()) == item) {
            Some(value) => {
                self.values.insert(label, value);
            }
            // A later draft may give a label of its own any kind of value.
            None if !label.is_known() => {}
            None => self.note(Fault::Value { label, written: item.into() }),
        }
    }

    fn note(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }
}

#[cfg(test)]
mod tests {
    use super::Spelling::{ContentSignal, ContentUsage};
    use super::*;

    #[test]
    fn a_slip_voids_its_pair_or_its_dictionary() {
        for (spelling, value, stands, has_fault) in [
            (
                ContentSignal,
                "search=yes,ai-train = no, use=reference",
                "ai-train=no search=yes use=reference",
                false,
            ),
            (ContentSignal, "/a/\tbots=paid", "bots=paid", false),
            (ContentSignal, "search=yes, ai-trian=no", "search=yes", true),
            (ContentSignal, "search=yes, train-ai=no", "search=yes", true),
            (ContentSignal, "search=yes, ai-train=n", "search=yes", true),
            (ContentSignal, "search=yes ai-train=no", "", true),
            (ContentUsage, "/a/  train-ai=y, train-ai=n;until=2030, bots=n", "ai-train=no bots=no", false),
            (ContentUsage, "/a/", "", false),
            (ContentUsage, "search=y;why=\"a, b\", other=(1.5 ?0), train-ai", "search=yes", true),
            (ContentUsage, "search=y, train-ai=\"n\"", "search=yes", true),
            (ContentUsage, "search=y,", "", true),
            (ContentUsage, "search=y, train-ai=n, train-ai=no", "search=yes", true),
            (ContentUsage, "search=y, Train-AI=n", "", true),
            (ContentUsage, "search=y, train-ai = n", "", true),
        ] {
            let line = SignalLine::parse(spelling, value);
            let pairs: Vec<String> =
                line.values.iter().map(|(label, value)| format!("{label}={value}")).collect();
            assert_eq!((pairs.join(" ").as_str(), line.fault.is_some()), (stands, has_fault), "{value}");
        }
    }
}
