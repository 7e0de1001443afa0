//! The two files of a comparison.

/// Before a change, or after it. A line that only one side has was removed, or added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    New,
    Old,
}

impl Side {
    /// What became of a line that only this side has. It is also the key in an `accept` entry.
    pub fn verb(self) -> &'static str {
        match self {
            Self::New => "added",
            Self::Old => "removed",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::New => Self::Old,
            Self::Old => Self::New,
        }
    }
}

/// One value for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides<T> {
    pub old: T,
    pub new: T,
}

impl<T> Sides<T> {
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { old: value(Side::Old), new: value(Side::New) }
    }
}

impl<T> std::ops::Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }
}
