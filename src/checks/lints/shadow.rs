//! Rules that never decide anything.

use std::collections::BTreeMap;

use super::{LintContext, SharedPolicy};
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Safety};
use crate::prover::access;
use crate::robots::{Policy, Rule};

/// Runs the three checks on dead rules in one pass, since a rule gets at most one of them.
pub fn dead_rules(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    // A group can be part of several policies, and a rule is dead only if it is in all of them.
    // Rules are keyed by where they start; `None` is one that is alive somewhere.
    let mut findings: BTreeMap<usize, Option<Diagnostic>> = BTreeMap::new();
    for SharedPolicy { policy, .. } in &cx.policies {
        // Of two rules that make each other needless, only one may go.
        let mut gone = vec![false; policy.rules().len()];
        for rule in policy.rules().iter().rev() {
            let finding = match Override::of(policy, rule) {
                Some(overriding) if policy.pattern(overriding.winner) == policy.pattern(rule) => {
                    Some(conflicting_rules(cx, rule, overriding.winner))
                }
                Some(overriding) => Some(overridden_rule(cx, policy, rule, &overriding)),
                None => {
                    let finding = redundant_rule(cx, policy, rule, &gone);
                    gone[rule.id] = finding.is_some();
                    finding
                }
            };
            if finding.is_none() || cx.is_faulty(&rule.span) {
                findings.insert(rule.span.start, None);
            } else {
                findings.entry(rule.span.start).or_insert(finding);
            }
        }
    }
    findings.into_values().flatten().collect()
}

/// How a rule loses its every URL to a stronger, opposite one.
struct Override<'a> {
    winner: &'a Rule,
    length: usize,
    winning_length: usize,
}

impl<'a> Override<'a> {
    fn of(policy: &'a Policy, rule: &Rule) -> Option<Self> {
        let index = policy.index();
        let mut overriding = None;
        for rank in policy.ranks_of(rule) {
            let winning_rank = index.first_match(index.glob(rank), rank, |_| true)?;
            let winner = policy.rule_at(winning_rank);
            if winner.verdict == rule.verdict {
                return None;
            }
            let (length, winning_length) = (policy.length_at(rank), policy.length_at(winning_rank));
            overriding.get_or_insert(Self { winner, length, winning_length });
        }
        overriding
    }
}

/// One pattern under both Allow and Disallow.
fn conflicting_rules(cx: &LintContext<'_>, loser: &Rule, winner: &Rule) -> Diagnostic {
    let message = format!(
        "{} has no effect, since {} has the same path, and Allow wins whatever their order",
        code(cx.robots.spell(loser)),
        code(cx.robots.spell(winner))
    );
    cx.finding(Check::ConflictingRules, &loser.value, message)
        .label(cx.robots.place(winner.value.clone()), "this wins")
        .caused_by([loser, winner].map(|rule| cx.robots.place(rule.value.clone())))
        .help("remove the one that you do not mean")
}

/// A rule whose every URL goes to a stronger, opposite one.
fn overridden_rule(
    cx: &LintContext<'_>,
    policy: &Policy,
    rule: &Rule,
    overriding: &Override<'_>,
) -> Diagnostic {
    let Override { winner, length, winning_length } = *overriding;
    let why = if length == winning_length { "Allow wins a tie" } else { "the longer rule wins" };
    let (text, winning) = (cx.robots.spell(rule), code(cx.robots.spell(winner)));
    let message = format!("{} always loses to {winning}, since {why}", code(&text));
    let finding = cx
        .finding(Check::OverriddenRule, &rule.value, message)
        .mark(format!("length {length}"))
        .label(cx.robots.place(winner.value.clone()), format!("length {winning_length}"));

    let is_listed = |other: &Rule| other.verdict.allows() && !policy.is_blanket(other);
    if rule.verdict.blocks() && policy.is_blanket(rule) && policy.rules().iter().any(is_listed) {
        let cure = "to open only the home page, write `Allow: /$` in its place";
        let finding = finding.help(format!("{winning} opens the whole site; {cure}"));
        return cx.rewrite(finding, &winner.value, "/$".into(), Safety::Unsafe);
    }
    // Of two rules for the same URLs, one loses however long they are.
    let stem = |rule| policy.pattern(rule).trim_end_matches('*');
    if policy.is_blanket(rule) || stem(rule) == stem(winner) {
        return finding.help("both match the same URLs: remove the one that you do not mean");
    }
    // Stars add length, and beside another star or at an open end they match nothing new.
    let Some(at) = (if text.ends_with('$') { text.rfind('*') } else { Some(text.len()) }) else {
        return finding;
    };
    let stars = "*".repeat(winning_length - length + usize::from(rule.verdict.blocks()));
    let longer = [&text[..at], &stars, &text[at..]].concat();
    let finding =
        finding.help(format!("to make it win, lengthen it to {}; otherwise remove it", code(&longer)));
    cx.rewrite(finding, &rule.span, longer, Safety::Unsafe)
}

/// A rule whose removal changes no verdict.
fn redundant_rule(cx: &LintContext<'_>, policy: &Policy, rule: &Rule, gone: &[bool]) -> Option<Diagnostic> {
    let index = policy.index();
    let stays = |other: &Rule| other.id != rule.id && !gone[other.id];
    let first_glob = index.glob(policy.ranks_of(rule).next()?);
    let first_where = |keep: &dyn Fn(&Rule) -> bool| {
        index
            .first_match(first_glob, index.len(), |rank| keep(policy.rule_at(rank)))
            .map(|rank| policy.rule_at(rank))
    };
    if let Some(twin) =
        first_where(&|other| other.id < rule.id && policy.identity(other) == policy.identity(rule))
    {
        return Some(duplicate(cx, policy, rule, twin));
    }
    if rule.verdict.allows() && policy.is_blanket(rule)
        || access::is_needless(policy, rule, stays, &cx.advisor) != Ok(true)
    {
        return None;
    }
    let message =
        format!("{} has no effect: without it, the same URLs are blocked", code(cx.robots.spell(rule)));
    let mut finding = cx.finding(Check::RedundantRule, &rule.value, message);
    // The proof above needs no trial, but a group's first rule may be what keeps it apart from the next.
    let reading = cx.robots.reading(policy.dialect());
    let first_rule = reading.groups[reading.group_at(rule.span.start)?].first_rule?;
    if reading.lines[first_rule].name.start != rule.span.start {
        finding = finding.help("remove it");
    }
    Some(match first_where(&stays) {
        Some(cover) => finding.label(cx.robots.place(cover.value.clone()), "this covers its URLs"),
        None => finding.mark("nothing blocks these URLs"),
    })
}

fn duplicate(cx: &LintContext<'_>, policy: &Policy, rule: &Rule, first: &Rule) -> Diagnostic {
    let finding = cx
        .finding(Check::RedundantRule, &rule.value, format!("{} is repeated", code(cx.robots.spell(rule))))
        .label(cx.robots.place(first.value.clone()), "first here")
        .help("remove the repeat");
    let reading = cx.robots.reading(policy.dialect());
    // In another group it may be the only rule, which keeps that group apart from the next.
    let is_same_group = reading.group_at(rule.span.start) == reading.group_at(first.span.start);
    finding.edits(vec![cx.robots.file().removal(rule.span.clone())], is_same_group.then_some(Safety::Safe))
}
