//! The edits that may cure a story. None of them has been tried yet.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::common::file::Edit;
use crate::common::words::{code, list};
use crate::edit::trial::Trial;
use crate::edit::undo::LineDiff;
use crate::finding::{AcceptCommand, CheckFlag, Cure, Diagnostic, Fix};
use crate::robots::{Directive, Key, Rule};

/// A story can have hundreds of findings. Only so many are asked for proposals.
pub const MOST_PROPOSERS: usize = 2;

/// Whether `accept` is all that the finding asks for.
pub fn is_change(finding: &Diagnostic) -> bool {
    accept_command(finding).is_some()
}

pub fn accept_command(finding: &Diagnostic) -> Option<&AcceptCommand> {
    finding.if_meant.first()?.accept.as_ref()
}

/// The likeliest first.
pub fn proposals(trial: &Trial<'_>, story: &[&Diagnostic], diff: Option<&LineDiff>) -> Vec<Cure> {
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
            .find_map(|member| crate::edit::block::cure::propose(trial.site, member, &[])),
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
        hunks.len() == 1 || trial.run(cure).is_some_and(|aftermath| aftermath.raised().next().is_none())
    };
    let undoing =
        Vec::from_iter(hunks.iter().filter_map(|hunk| diff?.undoing(hunk)).filter(changes_nothing_else));
    let last_resorts = if has_words {
        Vec::new()
    } else {
        dropping_rule(trial, lead).into_iter().chain(dropping_all_rules(trial, lead)).collect()
    };
    if mends_first {
        [mending, undoing, others, last_resorts]
    } else {
        [undoing, mending, others, last_resorts]
    }
    .concat()
}

/// To remove the rule that `finding` points at, or to empty it, which keeps its group apart from the next.
fn dropping_rule(trial: &Trial<'_>, finding: &Diagnostic) -> Vec<Cure> {
    let (file, place) = (trial.site.robots.file(), &finding.place);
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

/// Where several rules block the example of `finding`, to remove just the strongest opens nothing.
fn dropping_all_rules(trial: &Trial<'_>, finding: &Diagnostic) -> Option<Cure> {
    const MOST_RULES: usize = 4;
    let robots = &trial.site.robots;
    let (policy, url) = (robots.policy(finding.crawlers.first()?), finding.example.as_ref()?);
    let mut rules: Vec<&Rule> = Vec::new();
    while rules.len() < MOST_RULES
        && let Some(rule) = policy.decide_among(url, |rule| rules.iter().all(|gone| gone.id != rule.id))
        && rule.verdict.blocks()
    {
        rules.push(rule);
    }
    let (file, texts) = (robots.file(), Vec::from_iter(rules.iter().map(|rule| code(robots.spell(rule)))));
    let edits = rules.iter().map(|rule| file.removal(rule.span.clone())).collect();
    let fix = Fix { file: file.clone(), edits, safety: None };
    let help = format!("remove {}", list(&texts, MOST_RULES));
    (rules.len() > 1).then(|| Cure { help: Some(help), fix: Some(fix), ..Cure::default() })
}
