//! Turns the changes that the gate stops into findings, one for each cause.

use foldhash::HashMap;

use super::harmless::{Bearing, Witness};
use super::needs::{Namer, accept_items};
use super::regrouping::{self, Move};
use super::suggest::Suggester;
use crate::analysis::near_miss::NearMisses;
use crate::analysis::{Change, Comparison, DecidingRule, Evidence, Pair, Role, Site, Status};
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::side::Side;
use crate::common::words::{code, count};
use crate::config::{Config, Selector};
use crate::finding::{ACCEPT, Check, Diagnostic, Level, Toll};
use crate::robots::crawlers::{Crawler, CrawlerList, POLICY_TOKEN, STAR, Unions};

/// Shutting these out costs a site no visitors.
const MINOR_PURPOSES: [&str; 3] = ["ai-training", "seo", "archive"];

/// Nobody pastes more names than this; `accept` writes them.
const MOST_PASTED_NAMES: usize = 40;

/// What the edit means for one list of crawlers, whichever rule is at issue.
struct Circumstances<'a> {
    /// What moves the first to another group, if all of them move.
    moved: Option<Move<'a>>,
    are_minor: bool,
}

/// A change that is not declared, and the rule that it is put down to.
struct Stopped<'a> {
    change: &'a Change,
    cause: &'a DecidingRule,
    circumstances: &'a Circumstances<'a>,
}

/// What makes changes one finding.
#[derive(PartialEq, Eq, Hash)]
enum Reason<'a> {
    Rule(Side, &'a str),
    /// All the rules that crawlers lose by moving to another group, but for an ignored one.
    Move {
        crawlers: &'a CrawlerList,
        ignore: Option<usize>,
    },
}

fn check_for(status: Status) -> Check {
    if status == Status::Drift { Check::LiveDrift } else { Check::UndeclaredChange }
}

pub fn findings(
    site: &Site<'_>,
    pair: &Pair,
    comparison: &Comparison,
    evidence: &Evidence,
) -> Vec<Diagnostic> {
    let config = site.config;
    let changes: Vec<&Change> =
        comparison.changes.iter().filter(|change| change.status != Status::Declared).collect();
    let mut circumstances: HashMap<&CrawlerList, Circumstances<'_>> = HashMap::default();
    for Change { crawlers, .. } in &changes {
        circumstances.entry(crawlers).or_insert_with(|| Circumstances::of(config, pair, crawlers));
    }
    let ignore_of =
        |change: &Change, rule: &DecidingRule| config.ignore_naming(check_for(change.status), &rule.place);
    let stopped = changes.iter().filter_map(|&change| {
        // Of two causes, the one that nothing excuses, so that excusing the other hides nothing.
        let cause = change
            .causes()
            .min_by_key(|rule| (rule.role == Role::Accepted, ignore_of(change, rule).is_some()))?;
        Some(Stopped { change, cause, circumstances: &circumstances[&change.crawlers] })
    });
    let by_reason = grouping::by_key(stopped, |&Stopped { change, cause, circumstances }| {
        let reason = if cause.side == Side::Old && circumstances.moved.is_some() {
            Reason::Move { crawlers: &change.crawlers, ignore: ignore_of(change, cause) }
        } else {
            Reason::Rule(cause.side, &cause.text)
        };
        (change.status, change.verdict, reason)
    });

    let mut writer = Writer {
        config,
        comparison,
        near_misses: NearMisses::new(&pair.new),
        witness: Witness::new(pair, evidence),
        suggester: Suggester::new(site, pair),
        namer: Namer::new(pair),
        unions: Unions::default(),
    };
    let mut findings = comparison.undecided.clone();
    findings.extend(by_reason.iter().map(|stopped| writer.finding(stopped)));
    findings
}

struct Writer<'a> {
    config: &'a Config,
    comparison: &'a Comparison,
    near_misses: NearMisses<'a>,
    witness: Witness<'a>,
    suggester: Suggester<'a>,
    namer: Namer<'a>,
    unions: Unions,
}

impl Writer<'_> {
    fn finding(&mut self, stopped: &[Stopped<'_>]) -> Diagnostic {
        let Stopped { change, cause, circumstances } = stopped[0];
        let crawlers = self.unions.of(stopped.iter().map(|one| &one.change.crawlers));
        let all_move = stopped.iter().all(|one| one.circumstances.moved.is_some());
        let mut finding =
            self.describe(stopped, &crawlers, circumstances.moved.as_ref().filter(|_| all_move));
        if change.verdict.allows() && change.new.is_none() {
            finding = self.near_misses.explain(finding, &crawlers[0], &change.example);
        }
        let mut bearing = Bearing::Unsettled;
        if change.status == Status::Undeclared && change.verdict.blocks() {
            if stopped.iter().all(|one| one.circumstances.are_minor) {
                finding.level = Level::Warning;
            } else if cause.side == Side::New {
                bearing = stopped.iter().map(|one| self.witness.bearing(one.change)).max().unwrap_or(bearing);
            }
        }
        if bearing == Bearing::Harmless {
            finding.level = Level::Warning;
            finding.is_settled = true;
            finding.message +=
                &format!(", which blocks none of {}", count(self.comparison.known.pages, "known page"));
        }

        if cause.side == Side::New && change.verdict.blocks() {
            finding.yaml = self.suggester.must_block(&cause.text, &crawlers);
        }
        if finding.yaml.is_none() {
            finding.yaml = self.accept_yaml(stopped);
        }
        let (config, accept) = (self.config.name(), format!("run `{ACCEPT}`"));
        // The hook and `--offline` may not see the sitemap that is named.
        let is_unseen = !self.config.urls.is_empty() && self.comparison.known.pages == 0;
        let settle = if bearing == Bearing::TooFewPages && !is_unseen {
            "name a sitemap under `urls` to settle it; or, "
        } else {
            ""
        };
        let help = match (change.status, &finding.yaml) {
            (Status::Drift, _) => {
                format!("copy the live rule into the file to keep it; to undo it, say so in {config}:")
            }
            (_, Some(_)) => format!("{settle}if this is meant, {accept}, or add to {config}:"),
            (_, None) => format!("{settle}if this is meant, {accept}"),
        };
        finding.help(help)
    }

    fn accept_yaml(&mut self, stopped: &[Stopped<'_>]) -> Option<String> {
        let needs = self.namer.needs(stopped.iter().map(|one| one.change));
        if needs.iter().any(|need| need.names.len() > MOST_PASTED_NAMES) {
            return None;
        }
        let items: String = accept_items(needs).iter().map(|item| item.yaml("  ", "Say why.")).collect();
        Some(format!("accept:\n{items}"))
    }

    fn describe(
        &self,
        stopped: &[Stopped<'_>],
        crawlers: &CrawlerList,
        moved: Option<&Move<'_>>,
    ) -> Diagnostic {
        let (Stopped { change, cause, .. }, comparison) = (&stopped[0], self.comparison);
        let (now, before) = (change.verdict.name(), (!change.verdict).name());
        let through = match (cause.side, moved) {
            (Side::New, _) => format!("the new {}", code(&cause.text)),
            (Side::Old, Some(_)) => "a change of group".to_owned(),
            (Side::Old, None) => format!("the loss of {}", code(&cause.text)),
        };
        let mut message =
            format!("{} becomes {now} for {crawlers}, through {through}", code(&change.example));
        if change.status == Status::Drift {
            message = format!("{} differs from the base, so on deploy {message}", comparison.old.name);
        }
        let check = check_for(change.status);
        let mut finding = match (&change.new, moved.filter(|moved| moved.side == Side::New)) {
            (Some(rule), _) => Diagnostic::new(check, rule.place.clone(), message)
                .mark(format!("now {now} by this"))
                .showing(rule.agent_line.clone()),
            (None, Some(moved)) => {
                Diagnostic::new(check, moved.line.clone(), message).mark("this group has no rule for it")
            }
            (None, None) => Diagnostic::new(check, Place::whole(&comparison.new), message),
        };
        finding = match &change.old {
            Some(rule) => finding.label(rule.place.clone(), format!("was {before} by this")),
            None => finding.note(format!("no rule in {} matches it", comparison.old.name)),
        };
        finding.causes = vec![cause.place.clone()];
        if let Some(moved) = moved {
            finding.root = Some(moved.line.clone());
            // One crawler's line must not stand for others that move with it.
            if crawlers.iter().all(|crawler| crawler.chain().any(|token| token == moved.token)) {
                finding.causes.push(moved.line.clone());
            }
            if cause.side == Side::Old && stopped.len() > 1 {
                finding = finding.note(format!(
                    "the change of group loses {} that had an effect",
                    count(stopped.len(), "rule")
                ));
            }
        }
        let cost = stopped.iter().filter_map(|one| one.change.cost).max();
        if let Some(cost) = cost
            && let Some(sentence) = cost.describe(change.verdict, comparison.known, &crawlers[0])
        {
            finding.notes.push(sentence.clone());
            if comparison.known.clicks + comparison.known.requests > 0 {
                finding.toll = Some(Toll { clicks: cost.clicks, requests: cost.requests, sentence });
            }
        }
        finding.witness(crawlers.clone(), &change.example)
    }
}

impl<'a> Circumstances<'a> {
    fn of(config: &Config, pair: &Pair, crawlers: &'a CrawlerList) -> Self {
        let all_move = crawlers.iter().all(|crawler| regrouping::named_move(pair, crawler).is_some());
        Self {
            moved: regrouping::named_move(pair, &crawlers[0]).filter(|_| all_move),
            are_minor: crawlers.iter().all(|crawler| is_minor(config, pair, crawler)),
        }
    }
}

/// Whether the crawler is singled out by name, brings no visitors, and is named by no expectation.
fn is_minor(config: &Config, pair: &Pair, crawler: &Crawler) -> bool {
    let has_group = [&pair.old, &pair.new]
        .iter()
        .any(|robots| robots.group_token(crawler).is_some_and(|token| token != STAR));
    let is_unlisted = crawler.facts().is_none() || crawler.token() == POLICY_TOKEN;
    has_group
        && (is_unlisted || crawler.purpose().is_some_and(|purpose| MINOR_PURPOSES.contains(&purpose)))
        && !config.sets_by_selector.contains_key(&Selector::Token(crawler.token().to_ascii_lowercase()))
}
