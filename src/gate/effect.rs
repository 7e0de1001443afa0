//! What a change does to a URL.

use crate::common::side::Sides;
use crate::preferences::{Label, Value};
use crate::robots::Verdict;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// The new verdict.
    Verdict(Verdict),
    Preference(PreferenceShift),
}

/// A label that gets another value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PreferenceShift {
    pub label: Label,
    /// `None` where no line speaks.
    pub values: Sides<Option<Value>>,
}

impl Effect {
    pub fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Verdict(now) => Some(*now),
            Self::Preference(_) => None,
        }
    }
}

impl PreferenceShift {
    /// How much each side reserves. To state `yes` reserves as little as to state nothing.
    pub fn strictness(&self) -> Sides<usize> {
        Sides::from_fn(|side| self.values[side].as_ref().map_or(0, |value| self.label.strictness(value)))
    }

    pub fn loosens(&self) -> bool {
        self.strictness().new < self.strictness().old
    }

    pub fn tightens(&self) -> bool {
        self.strictness().new > self.strictness().old
    }
}
