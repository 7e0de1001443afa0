//! How preferences differ between two files, or between two groups.

use foldhash::HashSet;

use super::label::Label;
use super::partition;
use super::preferences::{Preferences, Statement};
use crate::common::grouping;
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::pattern::EVERYTHING;
use crate::robots::{CrawlerScope, PolicyKey, Robots};

/// Groups can be combined so that a small file gives each crawler many lines of its own.
const MOST_LINES_READ: usize = 5_000_000;
/// The same for preference lines, each of which costs a proof.
const MOST_LINES_COMPARED: usize = 200_000;

/// What a change means, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    /// A reservation is dropped or made weaker.
    LoosensReservation,
    /// `search=no` where it was not.
    SetsSearchNo,
    /// Any other use is newly reserved, or more strictly.
    NewReservation,
    /// Nothing is reserved before or after, as when `search=yes` is added.
    Other,
}

impl ChangeKind {
    fn of(label: &Label, old: Option<&Statement>, new: Option<&Statement>) -> Self {
        let [old, new] = [old, new].map(|statement| statement.map_or(0, Statement::strictness));
        if new < old {
            Self::LoosensReservation
        } else if new == old {
            Self::Other
        } else if label.is_search() {
            Self::SetsSearchNo
        } else {
            Self::NewReservation
        }
    }
}

/// A label whose value differs on some URLs, and the line that decides it on each side.
#[derive(Clone, Debug)]
pub struct Difference {
    pub label: Label,
    /// `None` where no line speaks.
    pub old: Option<Statement>,
    pub new: Option<Statement>,
    /// A URL that may be fetched on both sides.
    pub example: String,
}

/// A difference between two files, and the crawlers that it holds for. The example is that of the first.
#[derive(Clone, Debug)]
pub struct SignalChange {
    pub crawlers: CrawlerList,
    pub label: Label,
    pub old: Option<Statement>,
    pub new: Option<Statement>,
    pub example: String,
    pub kind: ChangeKind,
}

/// Tells differences apart.
#[derive(PartialEq, Eq, Hash)]
struct LinePair {
    label: Label,
    old: Option<usize>,
    new: Option<usize>,
}

impl LinePair {
    fn of(label: &Label, old: Option<&Statement>, new: Option<&Statement>) -> Self {
        Self { label: label.clone(), old: old.map(Statement::line_id), new: new.map(Statement::line_id) }
    }
}

/// Every change of a preference on URLs that both files allow: one for each label and pair of lines, the
/// gravest first.
pub fn changes(
    old: &Robots,
    new: &Robots,
    scope: &CrawlerScope,
    prover: &Prover,
) -> Proof<Vec<SignalChange>> {
    if !super::has_any(old) && !super::has_any(new) {
        return Ok(Vec::new());
    }
    let classes = scope.classes(|crawler| (old.policy_key(crawler), new.policy_key(crawler)));
    let lines: usize =
        classes.iter().map(|class| lines_read(old, class[0]) + lines_read(new, class[0])).sum();
    if lines > MOST_LINES_READ {
        return Err(Undecided);
    }
    let (mut found, mut compared) = (Vec::new(), 0);
    for class in &classes {
        let (before, after) = (Preferences::of(old, class[0]), Preferences::of(new, class[0]));
        compared += before.lines().len() + after.lines().len();
        if compared > MOST_LINES_COMPARED {
            return Err(Undecided);
        }
        found.extend(differences(&before, &after, prover)?.into_iter().map(|difference| (difference, class)));
    }
    let mut changes = Vec::new();
    for alike in grouping::by_key(found, |(found, _)| {
        LinePair::of(&found.label, found.old.as_ref(), found.new.as_ref())
    }) {
        let crawlers = CrawlerList::of(alike.iter().flat_map(|(_, class)| class.iter().copied()));
        let Difference { label, old, new, example } = alike[0].0.clone();
        let kind = ChangeKind::of(&label, old.as_ref(), new.as_ref());
        changes.push(SignalChange { crawlers, label, old, new, example, kind });
    }
    changes.sort_by_key(|change| change.kind);
    Ok(changes)
}

fn lines_read(robots: &Robots, crawler: &Crawler) -> usize {
    let PolicyKey { dialect, groups } = robots.policy_key(crawler);
    groups.iter().map(|&group| robots.reading(dialect).groups[group].lines.len()).sum()
}

/// One for each label and pair of lines. Both sides are read in one dialect.
pub fn differences(old: &Preferences, new: &Preferences, prover: &Prover) -> Proof<Vec<Difference>> {
    if old.key() == new.key() {
        return Ok(Vec::new());
    }
    let (mut differences, mut reported) = (Vec::new(), HashSet::default());
    partition::each_cell(Region::matching(EVERYTHING), &[old, new], prover, &mut |cell| {
        let (before, after) = (cell.stated(0), cell.stated(1));
        for &label in before.labels().union(&after.labels()) {
            let (old, new) = (before.get(label), after.get(label));
            let lines = LinePair::of(label, old, new);
            if old.map(|old| &old.value) == new.map(|new| &new.value) || reported.contains(&lines) {
                continue;
            }
            let Some(example) = cell.fetchable_url()? else { break };
            reported.insert(lines);
            differences.push(Difference {
                label: label.clone(),
                old: old.cloned(),
                new: new.cloned(),
                example,
            });
        }
        Ok(())
    })?;
    Ok(differences)
}

#[cfg(test)]
mod tests {
    use super::ChangeKind::{LoosensReservation, NewReservation, Other, SetsSearchNo};
    use super::*;

    fn between(old: &str, new: &str) -> Proof<Vec<SignalChange>> {
        let [old, new] = [old, new].map(|lines| Robots::parse(format!("User-agent: *\nAllow: /\n{lines}\n")));
        changes(&old, &new, &CrawlerScope::of(&[&old, &new], []).expect("small"), &Prover::default())
    }

    #[test]
    fn each_change_has_its_kind() {
        for (old, new, kind) in [
            ("ai-train=no", "ai-train=yes", LoosensReservation),
            ("ai-train=no", "ai-trian=no", LoosensReservation),
            ("search=no", "", LoosensReservation),
            ("bots=no", "", LoosensReservation),
            ("use=immediate", "use=reference", LoosensReservation),
            ("search=yes", "search=no", SetsSearchNo),
            ("", "ai-input=no", NewReservation),
            ("use=full", "use=reference", NewReservation),
            ("ai-train=yes", "", Other),
            ("bots=paid", "bots=free", Other),
        ] {
            let changes = between(&format!("Content-Signal: {old}"), &format!("Content-Signal: {new}"));
            let kinds: Vec<ChangeKind> = changes.expect("decided").iter().map(|change| change.kind).collect();
            assert_eq!(kinds, [kind], "{old} to {new}");
        }
    }

    #[test]
    fn the_other_spelling_is_no_change() {
        let changes = between("Content-Signal: ai-train=no", "Content-Usage: / train-ai=n");
        assert!(changes.expect("decided").is_empty());
    }

    #[test]
    fn a_new_group_loses_the_preference_unless_it_is_shut_out() {
        let old = "Content-Signal: ai-train=no";
        let new = format!("{old}\nUser-agent: GPTBot\nDisallow: /$\nUser-agent: CCBot\nDisallow: /");
        let changes = between(old, &new).expect("decided");
        assert_eq!(changes.len(), 1);
        assert_eq!(
            (changes[0].crawlers.tokens(), changes[0].example.as_str()),
            (vec!["GPTBot".into()], "/example")
        );
    }

    #[test]
    fn too_many_labels_are_undecided() {
        let pairs: Vec<String> = (0..65).map(|number| format!("label-{number}=no")).collect();
        assert!(between("", &format!("Content-Signal: {}", pairs.join(","))).is_err());
    }
}
