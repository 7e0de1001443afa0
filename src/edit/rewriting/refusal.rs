//! Why a file was left as it is.

use std::fmt;

use crate::common::words::{code, number};
use crate::prover::Undecided;
use crate::robots::{READ_LIMIT, TooComplex};

#[derive(Debug)]
pub enum Refusal {
    /// It is a template, a merge conflict or another format. Holds the file's name.
    NotRobotsTxt(String),
    /// Crawlers would not read all of it.
    TooLong(String),
    TooComplex(TooComplex),
    Undecided,
    /// An entry that no rule can spell, and why.
    Unsayable {
        entry: String,
        why: &'static str,
    },
    /// The best edit leaves this URL as it was.
    OutOfReach {
        crawler: String,
        url: String,
        rule: Option<String>,
    },
    /// The best edit changes more than was asked.
    SideEffect {
        crawler: String,
        what: String,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRobotsTxt(name) => {
                write!(f, "{name} is not a finished robots.txt; `robotslint check` says why")
            }
            Self::TooLong(name) => {
                write!(f, "{name} would be longer than the {} bytes that crawlers read", number(READ_LIMIT))
            }
            Self::TooComplex(error) => error.fmt(f),
            Self::Undecided => f.write_str("the proof of the edit ran out of budget"),
            Self::Unsayable { entry, why } => write!(f, "robots.txt cannot say {}: {why}", code(entry)),
            Self::OutOfReach { crawler, url, rule: Some(rule) } => {
                write!(f, "no rule for just these URLs beats {} on {} for {crawler}", code(rule), code(url))
            }
            Self::OutOfReach { crawler, url, rule: None } => {
                write!(f, "found no edit that reaches {} for {crawler}", code(url))
            }
            Self::SideEffect { crawler, what } => {
                write!(f, "found no exact edit: the closest also changes {what} for {crawler}")
            }
        }
    }
}

impl std::error::Error for Refusal {}

impl From<Undecided> for Refusal {
    fn from(_: Undecided) -> Self {
        Self::Undecided
    }
}

impl From<TooComplex> for Refusal {
    fn from(error: TooComplex) -> Self {
        Self::TooComplex(error)
    }
}
