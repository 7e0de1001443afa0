//! The vocabulary: the uses that a preference can speak of, and their values.

use std::fmt;

use crate::common::words;

/// One known use of content. Both vocabularies are drafts; a new label is a new row.
struct Term {
    /// As Content-Signal and the expectations file spell it.
    name: &'static str,
    /// As Content-Usage spells it.
    usage_name: &'static str,
    /// From the loosest to the strictest. All but the first are reservations.
    values: &'static [&'static str],
}

const YES_OR_NO: &[&str] = &["yes", "no"];
const SEARCH: &str = "search";

const TERMS: [Term; 5] = [
    Term { name: SEARCH, usage_name: SEARCH, values: YES_OR_NO },
    Term { name: "ai-train", usage_name: "train-ai", values: YES_OR_NO },
    Term { name: "ai-input", usage_name: "ai-input", values: YES_OR_NO },
    Term { name: "ai-use", usage_name: "ai-use", values: YES_OR_NO },
    Term { name: "use", usage_name: "use", values: &["full", "reference", "immediate"] },
];

/// A use of content, under one name for both spellings. One that is not known is still compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(String);

/// Text that is no label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadLabel {
    /// The label that it is a slip for.
    pub meant: Option<Label>,
}

/// `yes`, `no`, or another word that its label takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(String);

impl Label {
    /// Reads either spelling. A near miss of a known label is refused, and so is a capital.
    pub fn parse(text: &str) -> Result<Self, BadLabel> {
        if let Some(term) = TERMS.iter().find(|term| text == term.name || text == term.usage_name) {
            return Ok(Self(term.name.into()));
        }
        if let Some(term) =
            TERMS.iter().find(|term| is_slip_for(text, term.name) || is_slip_for(text, term.usage_name))
        {
            return Err(BadLabel { meant: Some(Self(term.name.into())) });
        }
        if is_word(text) {
            return Ok(Self(text.into()));
        }
        let lower = text.to_ascii_lowercase();
        Err(BadLabel { meant: is_word(&lower).then_some(Self(lower)) })
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub(super) fn usage_name(&self) -> &str {
        self.term().map_or(&self.0, |term| term.usage_name)
    }

    fn term(&self) -> Option<&'static Term> {
        TERMS.iter().find(|term| term.name == self.0)
    }

    pub fn is_known(&self) -> bool {
        self.term().is_some()
    }

    pub fn is_search(&self) -> bool {
        self.0 == SEARCH
    }

    /// The values that it is known to take, from the loosest to the strictest.
    pub fn values(&self) -> &'static [&'static str] {
        self.term().map_or(YES_OR_NO, |term| term.values)
    }

    /// `text` as a value of this label, if it is valid. `y` and `n` stand for `yes` and `no`, and a label that
    /// is not known takes any word.
    pub fn value(&self, text: &str) -> Option<Value> {
        let word = match text {
            "y" => "yes",
            "n" => "no",
            word => word,
        };
        let is_valid = if self.is_known() { self.values().contains(&word) } else { is_word(word) };
        is_valid.then(|| Value(word.into()))
    }

    /// How much `value` reserves. Zero reserves nothing.
    pub fn strictness(&self, value: &Value) -> usize {
        self.values().iter().position(|known| *known == value.0).unwrap_or(0)
    }
}

fn is_slip_for(text: &str, name: &str) -> bool {
    const LONG: usize = 8;
    let slips = if name.len() >= LONG { 2 } else { 1 };
    // `ai-training` is three letters off, and the likeliest slip of all.
    words::closest(text.strip_suffix("ing").unwrap_or(text), [name], slips).is_some()
}

fn is_word(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'))
}

impl Value {
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(text: &str) -> Label {
        Label::parse(text).expect(text)
    }

    #[test]
    fn both_spellings_give_one_label_and_a_slip_gives_a_suggestion() {
        assert_eq!(label("train-ai"), label("ai-train"));
        for slip in ["ai-trian", "AI-Train", "ai_train", "ai-training", "trainai"] {
            assert_eq!(Label::parse(slip), Err(BadLabel { meant: Some(label("ai-train")) }), "{slip}");
        }
        assert_eq!(Label::parse("a b"), Err(BadLabel { meant: None }));
        for new in ["ai-output", "ai-search", "research", "bots"] {
            assert!(!label(new).is_known(), "{new}");
        }
    }

    #[test]
    fn a_known_label_takes_only_its_own_values() {
        assert_eq!(label("search").value("n"), label("search").value("no"));
        assert_eq!(label("search").value("reference"), None);
        assert_eq!(label("use").value("no"), None);
        assert!(label("bots").value("paid").is_some());
    }
}
