//! Cuts a region into cells, in each of which the same lines speak for every URL.
//!
//! The region is cut by the paths of one spelling, then by those of the other. A part for a glob holds the URLs that match it and no
//! stronger glob of that spelling, so the parts are disjoint and together they make up the whole.

use super::statements::{PathIndex, PathPreferences, Preferences, Stated};
use crate::prover::{Proof, Prover, Region, Undecided, every};
use crate::robots::{Policy, Verdict};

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
    let [signal, usage] = &preferences.by_spelling;
    let mut cells = Vec::new();
    for (by_signal, part) in cut(region, signal, prover)? {
        for (by_usage, region) in cut(part, usage, prover)? {
            cells.push(Cell { region, stated: Stated([by_signal, by_usage]) });
        }
    }
    Ok(cells)
}

/// The parts that hold a URL, each with the lines that speak for it.
fn cut<'a>(
    region: Region<'a>,
    paths: &'a PathIndex,
    prover: &Prover,
) -> Proof<Vec<(Option<&'a PathPreferences>, Region<'a>)>> {
    let rivals = |glob, limit| paths.index.near(glob, 0..limit);
    let mut parts = Vec::new();
    for (winner, part) in region.split_by(&paths.index, &every, rivals, |_| true) {
        if !prover.is_empty(&part)? {
            parts.push((winner.map(|rank| paths.at_rank(rank)), part));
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
