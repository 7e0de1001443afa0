//! The URLs that are to get a verdict.

use super::refusal::Refusal;
use crate::config::globs_of;
use crate::prover::{Proof, Prover, Region, every};
use crate::robots::pattern::{ANY_QUERY, Dialect, EVERYTHING, GlobIndex, Placeholder, ROBOTS_PATH};
use crate::robots::{Policy, Rule, Verdict};

/// Some URLs, and the verdict that they are to have.
pub struct Demand {
    pub verdict: Verdict,
    /// A path that no rule can spell.
    pub with_placeholder: Option<String>,
    google: Globs,
    rfc: Globs,
}

/// The URLs in one dialect's form.
pub struct Globs {
    pub wanted: Vec<String>,
    /// `wanted`, and the same with any query string.
    reach: GlobIndex,
    /// The exceptions, which keep the verdicts that they have.
    pub holes: GlobIndex,
}

/// A URL that lacks the verdict, and the rule that decides it.
pub struct Shortfall<'a> {
    pub rule: Option<&'a Rule>,
    pub url: String,
}

impl Demand {
    /// `paths` and `except` are alternatives of entries, each to match a whole URL.
    pub fn new(verdict: Verdict, paths: &[String], except: &[String]) -> Result<Self, Refusal> {
        if let Some(path) = paths.iter().find(|path| *path == ROBOTS_PATH) {
            return Err(Refusal::Unsayable { entry: path.clone(), why: "crawlers always fetch that file" });
        }
        let [google, rfc] = [Dialect::Google, Dialect::Rfc9309].map(|dialect| {
            let wanted = outermost(globs_of(paths, dialect));
            let with_query: Vec<String> = wanted.iter().map(|glob| format!("{glob}?*")).collect();
            let reach = GlobIndex::new(wanted.iter().chain(&with_query).map(String::as_str));
            Globs {
                wanted,
                reach,
                holes: GlobIndex::new(outermost(globs_of(except, dialect)).iter().map(String::as_str)),
            }
        });
        let has_placeholder = |path: &&String| Placeholder::ALL.iter().any(|kind| path.contains(kind.name()));
        Ok(Self { verdict, with_placeholder: paths.iter().find(has_placeholder).cloned(), google, rfc })
    }

    pub fn globs(&self, dialect: Dialect) -> &Globs {
        if dialect == Dialect::Google { &self.google } else { &self.rfc }
    }

    /// Whether it closes the whole site.
    pub fn is_ban(&self) -> bool {
        self.verdict.blocks() && self.rfc.wanted == [EVERYTHING] && self.rfc.holes.len() == 0
    }

    /// One for each rule that gives a URL of `glob` the other verdict. They are found as they are asked for.
    pub fn shortfalls<'a>(
        &'a self,
        glob: &'a str,
        policy: &'a Policy,
        prover: &'a Prover,
    ) -> impl Iterator<Item = Proof<Shortfall<'a>>> {
        let mut region = Region::matching(glob).without_any(&self.globs(policy.dialect()).holes, &every);
        // As under must-allow, which speaks of query strings only if it spells one.
        if self.verdict.allows() && !glob.contains(['?', '&', '=']) {
            region = region.without(ANY_QUERY);
        }
        region.split(policy, !self.verdict).filter_map(move |(rule, part)| {
            Some(prover.example(&part, policy.dialect()).transpose()?.map(|url| Shortfall { rule, url }))
        })
    }

    /// The shortfalls of all the globs.
    pub fn all_shortfalls<'a>(
        &'a self,
        policy: &'a Policy,
        prover: &'a Prover,
    ) -> impl Iterator<Item = Proof<Shortfall<'a>>> {
        self.globs(policy.dialect()).wanted.iter().flat_map(|glob| self.shortfalls(glob, policy, prover))
    }
}

impl Globs {
    /// Whether every URL of `glob` is wanted, or is a wanted one with a query string.
    pub fn reaches(&self, glob: &str) -> bool {
        self.reach.first_match(glob, self.reach.len(), every).is_some()
    }

    /// Parts that hold every URL of `region` that must keep its verdict.
    pub fn outside<'a>(&'a self, region: Region<'a>) -> Vec<Region<'a>> {
        let holes = (0..self.holes.len()).map(|hole| region.clone().within(self.holes.glob(hole)));
        holes.chain([region.clone().without_any(&self.reach, &every)]).collect()
    }
}

/// The globs that no other covers, once each.
pub fn outermost(globs: Vec<String>) -> Vec<String> {
    let index = GlobIndex::new(globs.iter().map(String::as_str));
    let is_covered = |at: usize, glob: &str| {
        index.first_match(glob, index.len(), |other| other < at || index.glob(other) != glob).is_some()
    };
    globs.into_iter().enumerate().filter(|(at, glob)| !is_covered(*at, glob)).map(|(_, glob)| glob).collect()
}
