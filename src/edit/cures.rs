//! Gives each story one cure, and one way to say that it is meant. Both have passed a [`Trial`].

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::block::cure::only_lacks_signal;
use super::trial::{Aftermath, Trial};
use super::undo::LineDiff;
use super::waiver;

use crate::common::file::{self, Edit};
use crate::common::words::{code, list};
use crate::finding::{self, AcceptCommand, Check, CheckFlag, Cure, Diagnostic, Fix, Level};
use crate::robots::{Directive, Key};

/// In the units of [`Trial::work`]: some hundred trials on a usual file, and a few on a huge one.
const BUDGET: usize = 1_000_000;

/// A story can have hundreds of findings. Only so many are asked for proposals.
const MOST_PROPOSERS: usize = 2;

/// Which stories the reader will see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Nothing,
    /// The first few errors and new warnings of each check.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Leading,
    #[default]
    All,
}

/// Replaces what the checks propose with what passes. A story that is not tried keeps only advice with no edit.
pub fn prove(trial: &Trial<'_>, shown: Shown, findings: &mut [Diagnostic]) {
    findings.sort_by_key(Diagnostic::order);
    let is_shown = |finding: &Diagnostic| match shown {
        Shown::Nothing => false,
        Shown::Leading => finding.level > Level::Note && !finding.is_old_warning(),
        Shown::All => true,
    };
    let visible: Vec<usize> = (0..findings.len()).filter(|&at| is_shown(&findings[at])).collect();
    let stories = finding::stories(&Vec::from_iter(visible.iter().map(|&at| &findings[at])));

    let (advisor, site) = (Advisor { trial, accepted: RefCell::default() }, trial.site);
    let mut proved = HashMap::default();
    let (notes, stories): (Vec<Vec<usize>>, Vec<_>) = stories
        .into_iter()
        .map(|story| story.into_iter().map(|member| visible[member]).collect::<Vec<_>>())
        .partition(|members| findings[members[0]].level == Level::Note);

    // The first of each check goes before the second of any.
    let (mut seen, total) = (HashMap::default(), stories.len());
    let mut queue: Vec<(usize, Vec<usize>)> = Vec::new();
    for members in stories {
        let lead = &findings[members[0]];
        let turn = *seen.entry((lead.check, lead.level)).and_modify(|turn| *turn += 1).or_insert(0);
        if shown == Shown::All || turn < finding::shown_in_full(lead, total) {
            queue.push((turn, members));
        }
    }
    queue.sort_by_key(|(turn, _)| *turn);
    let diff = LazyCell::new(|| LineDiff::new(site.predecessors().first()?.file(), site.robots.file()));
    for (turn, members) in queue {
        let story: Vec<&Diagnostic> = members.iter().map(|&at| &findings[at]).collect();
        if turn == 0 || trial.work() < BUDGET || advisor.is_known(&story) {
            proved.extend(members.into_iter().zip(advisor.advise(&story, diff.as_ref())));
        }
    }
    for alike in notes.concat().chunk_by(|&a, &b| findings[a].check == findings[b].check) {
        let passed = advisor.passing_together(&Vec::from_iter(alike.iter().map(|&at| &findings[at])));
        proved.extend(
            alike.iter().copied().zip(passed.into_iter().map(|cure| ProvedCures { cure, if_meant: None })),
        );
    }

    for (at, finding) in findings.iter_mut().enumerate() {
        let ProvedCures { cure, if_meant } = proved.remove(&at).unwrap_or_default();
        finding.cure = cure.unwrap_or_else(|| words_of(finding));
        finding.if_meant = Vec::from_iter(if_meant);
        if finding.advice().is_none() && finding.level > Level::Note {
            finding.cure.help =
                Some(format!("`robotslint explain {}` says what to do", finding.check.name()));
        }
    }
}

fn words_of(finding: &Diagnostic) -> Cure {
    if finding.cure.can_be_tried() { Cure::default() } else { finding.cure.clone() }
}

#[derive(Default)]
struct ProvedCures {
    cure: Option<Cure>,
    if_meant: Option<Cure>,
}

/// Whether `accept` is all that the finding asks for.
fn is_change(finding: &Diagnostic) -> bool {
    accept_command(finding).is_some()
}

fn accept_command(finding: &Diagnostic) -> Option<&AcceptCommand> {
    finding.if_meant.first()?.accept.as_ref()
}

struct Advisor<'a> {
    trial: &'a Trial<'a>,
    /// Many stories can have the same command as their whole cure.
    accepted: RefCell<HashMap<AcceptCommand, Option<Rc<Aftermath<'a>>>>>,
}

impl<'a> Advisor<'a> {
    /// Whether advice on the story takes no further trial.
    fn is_known(&self, story: &[&Diagnostic]) -> bool {
        story.iter().all(|member| {
            accept_command(member).is_some_and(|command| self.accepted.borrow().contains_key(command))
        })
    }

    /// Notes come in hundreds, so the fixes of one check have one trial. For each note, its cure if that passed.
    fn passing_together(&self, notes: &[&Diagnostic]) -> Vec<Option<Cure>> {
        let edits: Vec<Edit> = notes
            .iter()
            .filter_map(|note| note.cure.fix.as_ref())
            .flat_map(|fix| fix.edits.clone())
            .collect();
        let fix = Fix { file: self.trial.site.robots.file().clone(), edits, safety: None };
        let aftermath = (!fix.edits.is_empty())
            .then(|| self.trial.run(&Cure { fix: Some(fix), ..Cure::default() }))
            .flatten();
        let clean = aftermath.filter(|aftermath| aftermath.raised().next().is_none());
        let passes = |note: &Diagnostic| {
            note.cure.fix.is_some() && clean.as_ref().is_some_and(|aftermath| aftermath.clears(note))
        };
        notes.iter().map(|note| passes(note).then(|| note.cure.clone())).collect()
    }

    /// The cures of each finding of `story`, which has its worst first. None is given a cure that leaves it.
    fn advise(&self, story: &[&Diagnostic], diff: Option<&LineDiff>) -> Vec<ProvedCures> {
        let lead = story[0];
        let mut best = None;
        let mut proposals = self.proposals(story, diff).into_iter();
        for proposal in proposals.by_ref() {
            let Some((cure, aftermath)) = self.attempt(story, proposal) else { continue };
            if aftermath.raised().next().is_some() || !aftermath.clears(lead) {
                continue;
            }
            // Other changes may keep the snapshot stale.
            if story.iter().all(|member| member.check == Check::SnapshotStale || aftermath.clears(member)) {
                best = Some((cure, aftermath));
                break;
            }
            best.get_or_insert((cure, aftermath));
        }
        // One who keeps the rule can still open what pages need.
        let is_fix = |proposal: &Cure| proposal.fix.as_ref().is_some_and(|fix| fix.safety.is_some());
        let spare = proposals.filter(|proposal| lead.check.has(CheckFlag::HarmsPages) && is_fix(proposal));
        // A reader is given one piece of YAML.
        let has_yaml = best.as_ref().is_some_and(|(cure, _)| cure.yaml.is_some());
        let if_meant = if has_yaml { None } else { self.if_meant(story, spare.collect(), best.is_some()) };
        let clash = if best.is_none() { self.clash(lead) } else { None };
        let cures_of = |&member: &&Diagnostic| {
            let cure = best.as_ref().filter(|(_, aftermath)| aftermath.clears(member));
            let if_meant = if_meant.clone().filter(|_| member.level == lead.level);
            let is_left_out = cure.is_none() && if_meant.is_none() && !std::ptr::eq(member, lead);
            if is_left_out && self.trial.work() < BUDGET {
                return self.advise(&[member], diff).remove(0);
            }
            let clash = clash.clone().filter(|_| std::ptr::eq(member, lead));
            ProvedCures { cure: cure.map(|(cure, _)| cure.clone()).or(clash), if_meant }
        };
        story.iter().map(cures_of).collect()
    }

    /// Names the entry that the edit for a failed one would break. No file can please both if they contradict.
    fn clash(&self, failure: &Diagnostic) -> Option<Cure> {
        let config = self.trial.site.config;
        let aftermath = self.trial.run(&super::block::cure::propose(self.trial.site, failure, &[])?)?;
        let broken = aftermath
            .raised()
            .find(|raised| raised.entry != failure.entry && !only_lacks_signal(config, failure, raised))?;
        let line = config.place(broken.entry.as_ref()?).line()?;
        let help = format!(
            "the edit that meets this entry would break the one at {}:{line}, so change one of the two",
            config.name()
        );
        Some(Cure { help: Some(help), ..Cure::default() })
    }

    /// The likeliest first.
    fn proposals(&self, story: &[&Diagnostic], diff: Option<&LineDiff>) -> Vec<Cure> {
        if story.iter().all(|member| is_change(member)) {
            return Vec::new();
        }
        let lead = story[0];
        let (hazards, effects): (Vec<&Diagnostic>, Vec<_>) =
            story.iter().partition(|member| member.check.has(CheckFlag::Cause));
        let own = |members: Vec<&Diagnostic>| {
            Vec::from_iter(
                members
                    .into_iter()
                    .map(|member| member.cure.clone())
                    .filter(Cure::can_be_tried)
                    .take(MOST_PROPOSERS),
            )
        };
        let (mending, mut others) = (own(hazards), own(effects));
        others.extend(
            story
                .iter()
                .filter(|member| member.entry.is_some())
                .take(MOST_PROPOSERS)
                .find_map(|member| super::block::cure::propose(self.trial.site, member, &[])),
        );
        let is_harm = story.iter().any(|member| member.check.has(CheckFlag::Effect) || member.hits.is_some());

        let mut hunks = diff.map_or_default(|diff| diff.hunks_at(lead.root_place()));
        // A slip in a new line is mended, since to undo it would lose what the line was written for.
        let mends_first = diff.is_none_or(|diff| hunks.iter().all(|hunk| diff.only_adds(hunk)));
        let has_words = lead.cure.help.is_some() && !lead.cure.can_be_tried();
        if hunks.is_empty() && is_harm {
            hunks.extend(
                diff.filter(|diff| diff.hunks.len() <= 3).into_iter().flat_map(|diff| diff.hunks.clone()),
            );
        } else if mends_first && !is_harm {
            hunks.retain(|_| !has_words && !lead.cure.can_be_tried());
        }
        // Of a new group, to take out one line is no undo: it changes something else.
        let changes_nothing_else = |cure: &Cure| {
            hunks.len() == 1
                || self.trial.run(cure).is_some_and(|aftermath| aftermath.raised().next().is_none())
        };
        let undoing =
            Vec::from_iter(hunks.iter().filter_map(|hunk| diff?.undoing(hunk)).filter(changes_nothing_else));
        let last_resorts = if has_words { Vec::new() } else { self.dropping_rule(lead) };
        if mends_first {
            [mending, undoing, others, last_resorts]
        } else {
            [undoing, mending, others, last_resorts]
        }
        .concat()
    }

    /// To remove the rule that `finding` points at, or to empty it, which keeps its group apart from the next.
    fn dropping_rule(&self, finding: &Diagnostic) -> Vec<Cure> {
        let (file, place) = (self.trial.site.robots.file(), &finding.place);
        let (Some(span), Some(text)) = (&place.span, place.line_text()) else { return Vec::new() };
        if !Arc::ptr_eq(&place.file, file) || !Directive::of(&text).key.is_rule() {
            return Vec::new();
        }
        let repeats = finding.repeats.iter().filter(|repeat| Arc::ptr_eq(&repeat.file, file));
        let spans = repeats.filter_map(|repeat| repeat.span.as_ref()).chain([span]);
        let starts: BTreeSet<usize> = spans.map(|span| file.line_at(span.start).start).collect();
        let cure = |help: String, edit: &dyn Fn(usize) -> Edit| Cure {
            help: Some(help),
            fix: Some(Fix {
                file: file.clone(),
                edits: starts.iter().copied().map(edit).collect(),
                safety: None,
            }),
            ..Cure::default()
        };
        let empty = format!("{}:", Key::Disallow.name());
        vec![
            cure(format!("remove {}", code(&text)), &|start| Edit::new(file.whole_line_at(start), "")),
            cure(format!("write {} in its place, which blocks nothing", code(&empty)), &|start| {
                Edit::new(file.line_at(start), &empty)
            }),
        ]
    }

    fn if_meant(&self, story: &[&Diagnostic], spare: Vec<Cure>, has_cure: bool) -> Option<Cure> {
        let lead = story[0];
        let site = self.trial.site;
        let mut ways: Vec<(&Diagnostic, Cure)> = spare.into_iter().map(|cure| (lead, cure)).collect();
        for &member in story.iter().filter(|member| !member.if_meant.is_empty()).take(MOST_PROPOSERS) {
            ways.extend(member.if_meant.iter().map(|cure| (member, cure.clone())));
        }
        let is_dead_end = lead.level == Level::Error && !has_cure && words_of(lead).help.is_none();
        if is_dead_end || lead.hits.is_some() && lead.level > Level::Note {
            let waiver = waiver::item(site, lead, &lead.cause_places()[0], "Say why.");
            ways.extend(waiver.map(|item| (lead, Cure::of_yaml(site.config.addition(item)))));
        }
        ways.into_iter().find_map(|(owner, way)| {
            // What we cannot edit, such as a sitemap, is taken to end its own finding.
            let is_taken_on_trust = |member: &Diagnostic| !way.can_be_tried() && std::ptr::eq(member, owner);
            let gravest: Vec<_> = story
                .iter()
                .filter(|member| member.level == lead.level && !is_taken_on_trust(member))
                .collect();
            if gravest.is_empty() && !story.iter().any(|member| is_change(member)) {
                return Some(way);
            }
            let (cure, aftermath) = self.attempt(story, way.clone())?;
            // That the reviewer is told of a weaker gate is part of saying so.
            let is_clean = aftermath.raised().all(|raised| raised.check == Check::ExpectationRemoved);
            (is_clean && gravest.iter().all(|member| aftermath.brings_below(member, lead.level)))
                .then_some(cure)
        })
    }

    /// Tries `cure`, and completes it with what it turns out to need: a second edit of its line, and `accept`.
    fn attempt(&self, story: &[&Diagnostic], mut cure: Cure) -> Option<(Cure, Rc<Aftermath<'a>>)> {
        const MOST_FOLLOW_UPS: usize = 3;
        let mut aftermath = self.run(&cure)?;
        for _ in 0..MOST_FOLLOW_UPS {
            let Some(longer) = follow_up(&cure, &aftermath) else { break };
            aftermath = self.run(&longer)?;
            cure = longer;
        }
        let left = story.iter().copied().filter(|member| !aftermath.clears(member));
        let unsigned: Vec<&Diagnostic> =
            left.chain(aftermath.raised()).filter(|finding| is_change(finding)).collect();
        let Some(command) = signing(&cure, &unsigned, &aftermath) else { return Some((cure, aftermath)) };
        cure.accept = Some(command);
        let aftermath = self.run(&cure)?;
        Some((cure, aftermath))
    }

    fn run(&self, cure: &Cure) -> Option<Rc<Aftermath<'a>>> {
        let run = || self.trial.run(cure).map(Rc::new);
        match cure {
            Cure { fix: None, yaml: None, accept: Some(command), .. } => {
                self.accepted.borrow_mut().entry(command.clone()).or_insert_with(run).clone()
            }
            _ => run(),
        }
    }
}

/// The `accept` that `cure` needs for the `unsigned` findings. One that follows an edit signs no other change.
fn signing(cure: &Cure, unsigned: &[&Diagnostic], aftermath: &Aftermath<'_>) -> Option<AcceptCommand> {
    let commands: Vec<&AcceptCommand> =
        unsigned.iter().filter_map(|finding| accept_command(finding)).collect();
    let flags = commands.first()?.flags.clone();
    let mut only: BTreeSet<String> =
        cure.accept.iter().chain(commands).flat_map(|command| command.only.clone()).collect();
    let line_of = |finding: &Diagnostic| {
        finding.cause_places()[0].line_text().filter(|_| finding.check == Check::UndeclaredChange)
    };
    let own: BTreeSet<String> = unsigned.iter().filter_map(|finding| line_of(finding)).collect();
    if cure.fix.is_some() && aftermath.findings.iter().filter_map(line_of).any(|line| !own.contains(&line)) {
        if own.is_empty() {
            return None;
        }
        only.extend(own);
    }
    Some(AcceptCommand { flags, only: only.into_iter().collect() })
}

/// To mend one line can bring a second slip in it to light. This is `cure` with that mended too,
/// unless the second mend is a guess.
fn follow_up(cure: &Cure, aftermath: &Aftermath<'_>) -> Option<Cure> {
    let Fix { file, edits, .. } = cure.fix.as_ref()?;
    let line = file.line_at(edits.first()?.span.start);
    let second = aftermath
        .raised()
        .filter(|raised| raised.check.has(CheckFlag::Cause))
        .find_map(|raised| raised.cure.fix.as_ref().filter(|fix| fix.safety.is_some()))?;
    let bytes = file::edited(aftermath.robots.file(), second.edits.iter().collect());
    let between = bytes.strip_prefix(&file.bytes[..line.start])?.strip_suffix(&file.bytes[line.end..])?;
    let lines: Vec<&str> =
        str::from_utf8(between).ok()?.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
    let help = format!("write {}", list(&Vec::from_iter(lines.iter().map(code)), lines.len()));
    let fix = Fix { file: file.clone(), edits: vec![Edit::new(line, lines.join("\n"))], safety: None };
    (!lines.is_empty()).then(|| Cure { help: Some(help), fix: Some(fix), ..cure.clone() })
}
