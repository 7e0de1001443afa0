//! Cuts a region into cells, in each of which the same lines speak for every URL.
//!
//! The region is cut by one layer after another. A part for a glob holds the URLs that match it and no
//! stronger glob of that layer, so the parts are disjoint and together they make up the whole.

use super::preferences::{Layer, Preferences, Scope, Stated};
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::{Policy, Verdict, pattern};

/// Each cell's labels are compared, so without a limit the work would be lines times labels.
const MOST_LABELS: usize = 64;

pub struct Cell<'a> {
    pub region: Region<'a>,
    pub stated: Stated<'a>,
}

/// The cells of `region` that hold a URL, whether or not it may be fetched.
pub fn cells<'a>(region: Region<'a>, preferences: &'a Preferences, prover: &Prover) -> Proof<Vec<Cell<'a>>> {
    if preferences.most_labels > MOST_LABELS {
        return Err(Undecided);
    }
    let [signal, usage] = &preferences.layers;
    let mut cells = Vec::new();
    for (by_signal, part) in cut(region, signal, prover)? {
        for (by_usage, region) in cut(part, usage, prover)? {
            cells.push(Cell { region, stated: Stated([by_signal, by_usage]) });
        }
    }
    Ok(cells)
}

/// The parts that hold a URL, each with the scope that speaks for it.
fn cut<'a>(
    region: Region<'a>,
    layer: &'a Layer,
    prover: &Prover,
) -> Proof<Vec<(Option<&'a Scope>, Region<'a>)>> {
    let index = &layer.index;
    // A glob that covers the whole region leaves no URL to weaker ones.
    let floor = region.globs().iter().filter_map(|glob| layer.first_covering(glob)).min();
    let narrowest = region.globs().iter().copied().max_by_key(|glob| pattern::head(glob).len());
    let stronger = index.near(narrowest.unwrap_or(pattern::EVERYTHING), 0..floor.unwrap_or(index.len()));
    let mut parts = Vec::new();
    for winner in [floor].into_iter().chain(stronger.map(Some)) {
        let mut part = region.clone().without_first(index, winner.unwrap_or(index.len()));
        if let Some(rank) = winner.filter(|_| winner != floor) {
            part = part.within(index.glob(rank));
        }
        if !prover.is_empty(&part)? {
            parts.push((winner.map(|rank| layer.scope_at(rank)), part));
        }
    }
    Ok(parts)
}

/// A URL in `region` that all of `policies` allow.
pub fn fetchable_url(region: Region<'_>, policies: &[&Policy], prover: &Prover) -> Proof<Option<String>> {
    let Some((policy, others)) = policies.split_first() else { return Ok(None) };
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
