//! Tries the cures of one story, and completes them with what they turn out to need.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::proposals::{MOST_PROPOSERS, accept_command, is_change, proposals};
use crate::common::file::{self, Edit, File, Span};
use crate::common::words::{code, list};
use crate::edit::block::cure::only_lacks_signal;
use crate::edit::trial::{Aftermath, Trial};
use crate::edit::undo::LineDiff;
use crate::edit::waiver;
use crate::finding::{AcceptCommand, Check, CheckFlag, Cure, Diagnostic, Fix, Level};

/// In the units of [`Trial::work`]: some hundred trials on a usual file, and a few on a huge one.
pub const BUDGET: usize = 1_000_000;

pub fn words_of(finding: &Diagnostic) -> Cure {
    if finding.cure.can_be_tried() { Cure::default() } else { finding.cure.clone() }
}

#[derive(Default)]
pub struct ProvedCures {
    pub cure: Option<Cure>,
    pub if_meant: Option<Cure>,
}

pub struct Advisor<'a> {
    trial: &'a Trial<'a>,
    /// Many stories can have the same command as their whole cure.
    accepted: RefCell<HashMap<AcceptCommand, Option<Rc<Aftermath<'a>>>>>,
}

impl<'a> Advisor<'a> {
    pub fn new(trial: &'a Trial<'a>) -> Self {
        Self { trial, accepted: RefCell::default() }
    }

    /// Whether advice on the story takes no further trial.
    pub fn is_known(&self, story: &[&Diagnostic]) -> bool {
        story.iter().all(|member| {
            accept_command(member).is_some_and(|command| self.accepted.borrow().contains_key(command))
        })
    }

    /// Notes come in hundreds, so the fixes of one check have one trial. For each note, its cure if that passed.
    pub fn passing_together(&self, notes: &[&Diagnostic]) -> Vec<Option<Cure>> {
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
    pub fn advise(&self, story: &[&Diagnostic], diff: Option<&LineDiff>) -> Vec<ProvedCures> {
        let lead = story[0];
        let mut best = None;
        let mut proposals = proposals(self.trial, story, diff).into_iter();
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
        let aftermath = self.trial.run(&crate::edit::block::cure::propose(self.trial.site, failure, &[])?)?;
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

    fn if_meant(&self, story: &[&Diagnostic], spare: Vec<Cure>, has_cure: bool) -> Option<Cure> {
        let lead = story[0];
        let site = self.trial.site;
        let mut ways: Vec<(&Diagnostic, Cure)> = spare.into_iter().map(|cure| (lead, cure)).collect();
        for &member in story.iter().filter(|member| !member.if_meant.is_empty()).take(MOST_PROPOSERS) {
            ways.extend(member.if_meant.iter().map(|cure| (member, cure.clone())));
        }
        let is_dead_end = !has_cure && words_of(lead).help.is_none();
        if lead.level > Level::Note && (is_dead_end || lead.hits.is_some()) {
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

    /// Tries `cure`, and completes it with what it turns out to need: a second edit, and `accept`.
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

/// One edit can bring a second slip to light. This is `cure` with that mended too, unless the mend is a guess.
fn follow_up(cure: &Cure, aftermath: &Aftermath<'_>) -> Option<Cure> {
    let Fix { file, edits, .. } = cure.fix.as_ref()?;
    let is_sure = |mend: &&Cure| mend.fix.as_ref().is_some_and(|fix| fix.safety.is_some());
    let second = aftermath
        .raised()
        .filter(|raised| raised.check.has(CheckFlag::Cause))
        .map(|raised| &raised.cure)
        .find(is_sure)?;
    let mended =
        file.with_bytes(file::edited(aftermath.robots.file(), second.fix.as_ref()?.edits.iter().collect()));
    let help = match rewritten_line(file, file.line_at(edits.first()?.span.start), &mended) {
        Some(help) => help,
        None => format!("{}; in the same edit, {}", cure.help.as_ref()?, second.help.as_ref()?),
    };
    let diff = LineDiff::new(&mended, file)?;
    let edits = diff.hunks.iter().map(|hunk| diff.reverting(hunk)).collect::<Option<_>>()?;
    Some(Cure {
        help: Some(help),
        fix: Some(Fix { file: file.clone(), edits, safety: None }),
        ..cure.clone()
    })
}

/// What to write at `line`, if `mended` differs nowhere else.
fn rewritten_line(file: &File, line: Span, mended: &File) -> Option<String> {
    let between =
        mended.bytes.strip_prefix(&file.bytes[..line.start])?.strip_suffix(&file.bytes[line.end..])?;
    let lines: Vec<&str> =
        str::from_utf8(between).ok()?.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
    let quoted = |lines: &[&str]| list(&Vec::from_iter(lines.iter().map(code)), lines.len());
    Some(match lines.split_first()? {
        (&first, added) if first == file.text(line) => format!("add {} below {}", quoted(added), code(first)),
        _ => format!("write {}", quoted(&lines)),
    })
}
