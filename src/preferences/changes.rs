//! How preferences differ between two files, or between two groups.

use foldhash::HashSet;

use super::label::Label;
use super::partition;
use super::statements::{Preferences, Stated, Statement};
use crate::common::side::Sides;
use crate::prover::{Proof, Prover, Region};
use crate::robots::pattern::EVERYTHING;

/// URLs on which a label's value differs, with the same lines speaking for all of them.
pub struct Disagreement<'a> {
    pub label: &'a Label,
    pub stated: Sides<Stated<'a>>,
    /// Some or all of them may be blocked.
    pub region: Region<'a>,
}

/// Both sides are read in one dialect.
pub fn disagreements<'a>(sides: Sides<&'a Preferences>, prover: &Prover) -> Proof<Vec<Disagreement<'a>>> {
    let mut found = Vec::new();
    if sides.old.key() == sides.new.key() {
        return Ok(found);
    }
    for old in partition::cells(Region::matching(EVERYTHING), sides.old, prover)? {
        for new in partition::cells(old.region, sides.new, prover)? {
            let stated = Sides { old: old.stated, new: new.stated };
            for &label in stated.old.labels().union(&stated.new.labels()) {
                let values = Sides::from_fn(|side| stated[side].get(label).map(|statement| &statement.value));
                if values.old != values.new {
                    found.push(Disagreement { label, stated, region: new.region.clone() });
                }
            }
        }
    }
    Ok(found)
}

/// A label whose value differs on some URLs, and the line that decides it on each side.
#[derive(Clone, Debug)]
pub struct LabelChange {
    pub label: Label,
    /// `None` where no line speaks.
    pub old: Option<Statement>,
    pub new: Option<Statement>,
    /// A URL that may be fetched on both sides.
    pub example: String,
}

/// One for each label and pair of lines.
pub fn differences(old: &Preferences, new: &Preferences, prover: &Prover) -> Proof<Vec<LabelChange>> {
    let (mut found, mut reported) = (Vec::new(), HashSet::default());
    for Disagreement { label, stated, region } in disagreements(Sides { old, new }, prover)? {
        let lines = (label, Sides::from_fn(|side| stated[side].get(label).map(|stated| stated.start)));
        if !reported.contains(&lines)
            && let Some(example) = partition::fetchable_url(region, &[&old.policy, &new.policy], prover)?
        {
            reported.insert(lines);
            let Sides { old, new } = Sides::from_fn(|side| stated[side].get(label).cloned());
            found.push(LabelChange { label: label.clone(), old, new, example });
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Crawler, Robots};

    fn between(old: &str, new: &str) -> Proof<Vec<LabelChange>> {
        let read = |lines| {
            Preferences::of(&Robots::parse(format!("User-agent: *\n{lines}\n")), &Crawler::named("GPTBot"))
        };
        differences(&read(old), &read(new), &Prover::default())
    }

    #[test]
    fn the_other_spelling_is_no_change() {
        assert!(
            between("Content-Signal: ai-train=no", "Content-Usage: / train-ai=n")
                .expect("decided")
                .is_empty()
        );
    }

    #[test]
    fn only_urls_that_may_be_fetched_count() {
        let examples = |new| {
            Vec::from_iter(
                between("Content-Signal: ai-train=no", new)
                    .expect("decided")
                    .into_iter()
                    .map(|found| found.example),
            )
        };
        assert_eq!(examples("Disallow: /$"), ["/example"]);
        assert_eq!(examples("Disallow: /"), [""; 0]);
    }

    #[test]
    fn too_many_labels_are_undecided() {
        let pairs: Vec<String> = (0..65).map(|number| format!("label-{number}=no")).collect();
        assert!(between("", &format!("Content-Signal: {}", pairs.join(","))).is_err());
    }
}
