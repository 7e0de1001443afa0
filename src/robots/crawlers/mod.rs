//! The catalogue of crawlers: who they are and which groups they read.

mod crawler_list;
mod near_miss;

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;

pub use crawler_list::{CrawlerList, Unions};
pub use near_miss::{NearMiss, near_miss};

use crate::robots::pattern::Dialect;

/// Stands for every crawler that neither the catalogue nor the file names.
pub const STAR: &str = "*";

/// Written like a crawler, but it states a preference on AI training and governs no fetch.
pub const POLICY_TOKEN: &str = "__usage_ai-training";

/// The crawlers whose loss takes a site out of search.
pub const MAIN_SEARCH: [&str; 2] = ["Googlebot", "bingbot"];

pub const PURPOSES: [&str; 8] =
    ["search", "ai-training", "ai-search", "user-fetch", "ads", "social", "seo", "archive"];

/// One line of the catalogue. `None` is a fact that nobody has confirmed.
#[derive(Debug, serde::Serialize)]
pub struct CrawlerFacts {
    pub token: &'static str,
    pub operator: Option<&'static str>,
    pub purpose: Option<&'static str>,
    pub dialect: &'static str,
    pub chain: Vec<&'static str>,
    pub obeys: Option<&'static str>,
    pub crawl_delay: Option<bool>,
    pub source: Option<&'static str>,
}

pub static CATALOGUE: LazyLock<Vec<CrawlerFacts>> = LazyLock::new(|| {
    let rows = include_str!("catalogue.tsv").lines().filter(|line| !line.starts_with('#'));
    rows.map(|row| {
        let mut cells = row.split('\t').map(|cell| (cell != "-").then_some(cell));
        let mut cell = || cells.next().flatten();
        CrawlerFacts {
            token: cell().unwrap_or_default(),
            operator: cell(),
            purpose: cell(),
            dialect: cell().unwrap_or_default(),
            chain: cell().map_or_default(|chain| chain.split(',').collect()),
            obeys: cell(),
            crawl_delay: cell().map(|delay| delay == "yes"),
            source: cell(),
        }
    })
    .collect()
});

static POSITIONS: LazyLock<HashMap<String, usize>> =
    LazyLock::new(|| CATALOGUE.iter().map(|facts| facts.token.to_ascii_lowercase()).zip(0..).collect());

/// A reader of robots.txt.
#[derive(Clone, Debug)]
pub struct Crawler {
    token: Cow<'static, str>,
    position: Option<usize>,
    dialect: Dialect,
}

impl Crawler {
    /// The crawler with this product token, in any letter case. One that the catalogue lacks follows the RFC.
    pub fn named(token: &str) -> Self {
        match POSITIONS.get(&token.to_ascii_lowercase()) {
            Some(&position) => Self::listed(position),
            None => Self { token: token.to_owned().into(), position: None, dialect: Dialect::Rfc9309 },
        }
    }

    fn listed(position: usize) -> Self {
        let facts = &CATALOGUE[position];
        let dialect = Dialect::ALL.into_iter().find(|dialect| dialect.name() == facts.dialect);
        let dialect = dialect.unwrap_or(Dialect::Rfc9309);
        Self { token: facts.token.into(), position: Some(position), dialect }
    }

    pub(crate) fn catalogue() -> impl Iterator<Item = Self> {
        (0..CATALOGUE.len()).map(Self::listed)
    }

    /// The same crawler, reading files another way.
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Its product token, as its operator spells it.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// How it reads files.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub(crate) fn facts(&self) -> Option<&'static CrawlerFacts> {
        self.position.map(|position| &CATALOGUE[position])
    }

    pub(crate) fn purpose(&self) -> Option<&'static str> {
        self.facts()?.purpose
    }

    pub(crate) fn is_search(&self) -> bool {
        self.purpose() == Some("search")
    }

    pub(crate) fn is_main_search(&self) -> bool {
        MAIN_SEARCH.contains(&self.token())
    }

    /// The tokens that it looks for. It reads the groups of the first that has any, and no others.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &str> {
        let fallbacks = self.facts().map_or(&[STAR][..], |facts| &facts.chain);
        std::iter::once(self.token()).chain(fallbacks.iter().copied())
    }

    pub(crate) fn falls_back_to_star(&self) -> bool {
        self.chain().any(|token| token == STAR)
    }

    /// Orders crawlers for people: the best known first, `*` last.
    pub(crate) fn prominence(&self) -> (bool, usize) {
        (self.token == STAR, self.position.unwrap_or(usize::MAX))
    }
}

impl std::fmt::Display for Crawler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_catalogue_is_well_formed() {
        for row in include_str!("catalogue.tsv").lines().filter(|line| !line.starts_with('#')) {
            assert_eq!(row.split('\t').count(), 8, "{row}");
        }
        assert_eq!(POSITIONS.len(), CATALOGUE.len(), "a token is listed twice");
        for facts in &*CATALOGUE {
            assert!(facts.purpose.is_none_or(|purpose| PURPOSES.contains(&purpose)), "{facts:?}");
            assert!(Dialect::ALL.map(Dialect::name).contains(&facts.dialect), "{facts:?}");
            assert!(facts.obeys.is_none_or(|obeys| ["yes", "may-not", "no"].contains(&obeys)), "{facts:?}");
        }
    }

    #[test]
    fn chains_follow_the_operators() {
        let chain = |token| Crawler::named(token).chain().map(str::to_owned).collect::<Vec<_>>();
        assert_eq!(chain("googlebot-image"), ["Googlebot-Image", "Googlebot", "*"]);
        assert_eq!(chain("AdsBot-Google"), ["AdsBot-Google"]);
        assert_eq!(chain("YandexDirect"), ["YandexDirect", "Yandex", "*"]);
        assert_eq!(chain("bingbot"), ["bingbot", "*"]);
        assert_eq!(chain("NewBot"), ["NewBot", "*"]);
        assert_eq!(chain(POLICY_TOKEN), [POLICY_TOKEN]);
    }
}
