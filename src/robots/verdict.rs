//! What robots.txt says about one URL.

/// Whether a crawler may fetch a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// A Disallow rule wins.
    Blocked,
    /// An Allow rule wins, or no rule matches.
    Allowed,
}

impl Verdict {
    /// Whether the URL may be fetched.
    pub fn allows(self) -> bool {
        self == Self::Allowed
    }

    /// Whether it may not.
    pub fn blocks(self) -> bool {
        self == Self::Blocked
    }

    /// `allowed` or `blocked`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Blocked => "blocked",
        }
    }

    /// `allows` or `blocks`.
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Allowed => "allows",
            Self::Blocked => "blocks",
        }
    }
}

impl std::ops::Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Allowed => Self::Blocked,
            Self::Blocked => Self::Allowed,
        }
    }
}
