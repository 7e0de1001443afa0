//! Cuts a region into cells, in each of which the same lines speak for every URL.
//!
//! The region is cut by one layer after another. A part for a glob holds the URLs that match it and no
//! stronger glob of that layer, so the parts are disjoint and together they make up the whole.

use super::preferences::{Layer, Preferences, Scope, Stated};
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::Verdict;
use crate::robots::pattern::{self, EVERYTHING};

/// Each cell's labels are compared, so without a limit the work would be lines times labels.
const MOST_LABELS: usize = 64;

pub struct Cell<'a> {
    region: Region<'a>,
    readers: &'a [&'a Preferences],
    /// The scope that speaks in each layer of each reader.
    scopes: &'a [Option<&'a Scope>],
    prover: &'a Prover,
}

impl<'a> Cell<'a> {
    /// What is stated here for the reader at this position.
    pub fn stated(&self, reader: usize) -> Stated<'a> {
        Stated(self.scopes.as_chunks().0[reader])
    }

    /// A URL here that every reader may fetch.
    pub fn fetchable_url(&self) -> Proof<Option<String>> {
        fetchable_url(self.region.clone(), self.readers, self.prover)
    }
}

/// Calls `visit` with each cell of `region` that holds a URL. The readers share a dialect.
pub fn each_cell(
    region: Region<'_>,
    readers: &[&Preferences],
    prover: &Prover,
    visit: &mut dyn FnMut(&Cell<'_>) -> Proof<()>,
) -> Proof<()> {
    let layers: Vec<&Layer> = readers.iter().flat_map(|reader| &reader.layers).collect();
    if layers.iter().flat_map(|layer| &layer.scopes).any(|scope| scope.statements.len() > MOST_LABELS) {
        return Err(Undecided);
    }
    Cutter { readers, prover, visit, globs: vec![EVERYTHING], scopes: Vec::new() }.cut(region, &layers)
}

struct Cutter<'a> {
    readers: &'a [&'a Preferences],
    prover: &'a Prover,
    visit: &'a mut dyn FnMut(&Cell<'_>) -> Proof<()>,
    /// Globs that cover the part being cut.
    globs: Vec<&'a str>,
    /// The scope that speaks for it in each layer so far.
    scopes: Vec<Option<&'a Scope>>,
}

impl<'a> Cutter<'a> {
    fn cut(&mut self, region: Region<'_>, layers: &[&'a Layer]) -> Proof<()> {
        if self.prover.is_empty(&region)? {
            return Ok(());
        }
        let Some((layer, later)) = layers.split_first() else {
            let cell = Cell { region, readers: self.readers, scopes: &self.scopes, prover: self.prover };
            return (self.visit)(&cell);
        };
        // A glob that covers the whole part leaves no URL to weaker ones.
        let floor = self.globs.iter().filter_map(|glob| layer.first_covering(glob)).min();
        let narrowest = self.globs.iter().copied().max_by_key(|glob| pattern::head(glob).len());
        let stronger =
            layer.index.near(narrowest.unwrap_or(EVERYTHING), 0..floor.unwrap_or(layer.index.len()));
        for winner in [floor].into_iter().chain(stronger.map(Some)) {
            let glob = winner.map_or(EVERYTHING, |rank| layer.index.glob(rank));
            let beats = |rank: usize| winner.is_none_or(|winner| rank < winner);
            let mut part = region.clone().without_any(&layer.index, &beats);
            if winner != floor {
                part = part.within(glob);
            }
            self.globs.push(glob);
            self.scopes.push(winner.map(|rank| layer.scope_at(rank)));
            self.cut(part, later)?;
            self.globs.pop();
            self.scopes.pop();
        }
        Ok(())
    }
}

/// A URL in `region` that all of `readers` may fetch.
pub fn fetchable_url(region: Region<'_>, readers: &[&Preferences], prover: &Prover) -> Proof<Option<String>> {
    let Some((reader, others)) = readers.split_first() else { return Ok(None) };
    let policy = &*reader.policy;
    let allowed = region.split(policy, Verdict::Allowed).map(|(_, part)| part);
    if others.is_empty() {
        return prover.first_example(allowed, policy.dialect());
    }
    for part in allowed {
        if !prover.is_empty(&part)?
            && let Some(url) = fetchable_url(part, others, prover)?
        {
            return Ok(Some(url));
        }
    }
    Ok(None)
}
