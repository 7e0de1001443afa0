//! The ways to name crawlers in `crawlers`.

use std::fmt;

use super::Mistake;
use crate::common::words::{self, code};
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, NearMiss, POLICY_TOKEN, PURPOSES, STAR, near_miss};

/// The word before the colon in `list:FILE`.
pub const LIST: &str = "list";

const VERBATIM: &str = "User-agent:";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Selector {
    All,
    Star,
    Purpose(&'static str),
    /// A name from a `list:`, in lower case.
    Listed(String),
    /// In lower case.
    Token(String),
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Star => f.write_str(STAR),
            Self::Purpose(purpose) => write!(f, "all:{purpose}"),
            Self::Listed(token) | Self::Token(token) => f.write_str(Crawler::named(token).token()),
        }
    }
}

/// Whether the crawler's token, written under `expect`, names it and raises no finding.
pub fn can_expect_of(crawler: &Crawler) -> bool {
    matches!(Selector::parse(crawler.token()), Ok(Selector::Token(_)))
        && !matches!(near_miss(crawler.token()), Some(NearMiss::Misspelt(_)))
}

impl Selector {
    /// `User-agent: X` names the token X, whatever else it looks like.
    pub fn bare_token(text: &str) -> &str {
        match text.split_at_checked(VERBATIM.len()) {
            Some((start, token)) if start.eq_ignore_ascii_case(VERBATIM) => token.trim(),
            _ => text,
        }
    }

    /// The text that names `crawler` alone.
    pub fn spell(crawler: &Crawler) -> String {
        match Self::parse(crawler.token()) {
            Ok(Self::Token(token)) if token.eq_ignore_ascii_case(crawler.token()) => {
                crawler.token().to_owned()
            }
            _ => format!("{VERBATIM} {crawler}"),
        }
    }

    pub fn parse(text: &str) -> Result<Self, Mistake> {
        match Self::bare_token(text) {
            STAR => return Ok(Self::Star),
            token if token != text && !token.is_empty() => {
                return Ok(Self::Token(token.to_ascii_lowercase()));
            }
            _ => {}
        }
        let lower = text.trim().to_ascii_lowercase();
        let purpose = |name: &str| PURPOSES.into_iter().find(|purpose| *purpose == name.trim());
        if let Some(name) = lower.strip_prefix("all:") {
            return purpose(name).map(Self::Purpose).ok_or_else(|| {
                let help = match words::closest(name, PURPOSES, 3) {
                    Some(meant) => format!("did you mean `all:{meant}`?"),
                    None => format!("the purposes are {}", words::list(&PURPOSES, PURPOSES.len())),
                };
                Mistake::new(format!("{} is no purpose in the catalogue", code(name)), help)
            });
        }
        let is_listed = |token: &str| Crawler::named(token).facts().is_some();
        let refuse =
            |help: String| Err(Mistake::new(format!("{} is no crawler's product token", code(text)), help));
        match lower.as_str() {
            "all" => Ok(Self::All),
            STAR => Ok(Self::Star),
            token if is_listed(token) => Ok(Self::Token(lower)),
            token if token.split_once(':').is_some_and(|(key, _)| key == LIST) => {
                refuse("a list can stand only under `crawlers` in `expect`, and for `block`".into())
            }
            token if purpose(token).is_some() => {
                refuse(format!("for the crawlers of a purpose, write `all:{token}`"))
            }
            token if token.contains(['“', '”', '‘', '’', '„']) => {
                refuse("use straight quotes, `\"`".into())
            }
            token
                if token.contains([',', ';'])
                    || token.starts_with('-')
                    || token.contains(" -")
                    || token.split_whitespace().filter(|word| is_listed(word)).count() > 1 =>
            {
                refuse("write several as a list: `[Googlebot, bingbot]`".into())
            }
            token
                if token.is_empty()
                    || token.contains(['/', '*', ':', '#'])
                    || token.contains(char::is_control) =>
            {
                refuse("write a name such as `Googlebot`, or `all`, `all:PURPOSE` or `\"*\"`".into())
            }
            _ => Ok(Self::Token(lower)),
        }
    }

    /// Every selector that takes in `crawler`, given the groups of `robots`. The narrowest comes first.
    pub fn naming(crawler: &Crawler, robots: &Robots) -> Vec<Self> {
        let mut selectors = vec![Self::Token(crawler.token().to_ascii_lowercase())];
        if crawler.token() == POLICY_TOKEN {
            return selectors;
        }
        selectors.push(Self::Listed(crawler.token().to_ascii_lowercase()));
        let is_star = robots.is_under_star(crawler);
        selectors.extend(crawler.purpose().map(Self::Purpose));
        selectors.extend(is_star.then_some(Self::Star));
        selectors.extend((is_star || robots.selected(crawler).is_some()).then_some(Self::All));
        selectors
    }

    /// Higher for a narrower way of naming.
    pub fn specificity(&self) -> u8 {
        match self {
            Self::All => 0,
            Self::Star => 1,
            Self::Purpose(_) | Self::Listed(_) => 2,
            Self::Token(_) => 3,
        }
    }
}
