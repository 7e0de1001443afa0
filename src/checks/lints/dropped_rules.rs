//! What a crawler loses by having a group of its own.

use foldhash::{HashMap, HashSet};

use super::LintContext;
use super::agents::has_own_group;
use crate::common::file::Edit;
use crate::common::grouping;
use crate::common::words::{self, code};
use crate::config::Expectations;
use crate::finding::{Check, Cure, Diagnostic, Level, Safety};
use crate::preferences::{self, Preferences};
use crate::prover::{Region, access, every};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::pattern::{self, Dialect};
use crate::robots::{Key, Line, Policy, Rule, Verdict};

/// Past this many lost rules, the search stops and no fix is offered.
const MOST_LOST: usize = 100;

#[derive(Clone, Copy)]
enum LineKind {
    Rules,
    Reservations,
}

/// The lines of `*` that a crawler's own group lacks.
struct MissingLines {
    kind: LineKind,
    /// As they should be typed.
    lines: Vec<String>,
    example: String,

    edit: Option<Edit>,
}

/// A crawler with a group of its own, and what that costs it.
struct NamedCrawler<'a> {
    crawler: &'a Crawler,
    agent: &'a Line,
    /// Its position among the losses, which crawlers share.
    loss: usize,
    level: Level,
}

/// A named group that opens URLs which `*` blocks, or lacks its reservations.
pub fn group_drops_rules(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let (robots, config) = (cx.robots, cx.site.config);
    let skips_star = |crawler: &&Crawler| {
        crawler.token() != STAR && crawler.falls_back_to_star() && has_own_group(cx, crawler)
    };
    let with_group = cx.policies.iter().flat_map(|shared| shared.crawlers.iter()).filter(skips_star);
    let classes = grouping::by_key(with_group, |crawler| {
        (robots.policy_key(crawler), Expectations::membership(config, crawler, robots))
    });
    let (mut losses, mut named) = (Vec::new(), Vec::new());
    let (mut reservations, indexed) = (ReservationSearch::default(), indexed_tokens(cx));
    for class in classes {
        for loss in [lost_rules(cx, class[0]), reservations.lost_by(cx, class[0])].into_iter().flatten() {
            for &crawler in &class {
                let Some(agent) = robots.agent_line(crawler) else { continue };
                // Crawlers for previews, adverts and tools are often let in on purpose.
                let is_indexed = indexed.contains(&crawler.token().to_ascii_lowercase());
                let level = if is_indexed { Level::Warning } else { Level::Note };
                named.push(NamedCrawler { crawler, agent, loss: losses.len(), level });
            }
            losses.push(loss);
        }
    }
    let alike = grouping::by_key(named, |one| {
        (&losses[one.loss].lines, one.level, cx.ignore_naming(Check::GroupDropsRules, one.agent))
    });
    alike.iter().map(|named| finding(cx, named, &losses)).collect()
}

/// The groups that an indexing crawler reads, by their lower-case token: YandexBot may read that of `Yandex`.
fn indexed_tokens(cx: &LintContext<'_>) -> HashSet<String> {
    let is_indexer =
        |crawler: &Crawler| matches!(crawler.purpose(), Some("search" | "ai-search" | "ai-training"));
    let indexers = Crawler::catalogue().filter(is_indexer);
    indexers.filter_map(|indexer| cx.robots.group_token(&indexer).map(str::to_ascii_lowercase)).collect()
}

fn finding(cx: &LintContext<'_>, named: &[NamedCrawler<'_>], losses: &[MissingLines]) -> Diagnostic {
    let loss = &losses[named[0].loss];
    let crawlers = CrawlerList::of(named.iter().map(|one| one.crawler));
    let lines: Vec<String> = loss.lines.iter().map(code).collect();
    let lost =
        if lines.len() > MOST_LOST { format!("{} and many more", lines[0]) } else { words::list(&lines, 3) };
    let message = format!(
        "{crawlers} will not see {lost}: a crawler with a User-agent line of its own skips everything under `User-agent: *`"
    );
    let (subject, help, if_meant) = match loss.kind {
        LineKind::Rules => {
            ("rules", "repeat the missing rules here", "list those URLs under must-allow for this crawler")
        }
        LineKind::Reservations => {
            ("reservations", "repeat the missing line here", "state another preference here")
        }
    };
    let mut finding = cx
        .finding(Check::GroupDropsRules, &named[0].agent.span(), message)
        .level(named[0].level)
        .mark("this crawler reads only the lines under its own name")
        .subject(subject)
        .help(help)
        .if_meant([Cure { help: Some(if_meant.into()), ..Cure::default() }]);
    finding.extent.clone_from(&loss.lines);
    let classes = named.chunk_by(|a, b| a.loss == b.loss);
    let edits: Vec<Edit> = classes.filter_map(|class| losses[class[0].loss].edit.clone()).collect();
    if !edits.is_empty() {
        finding = finding.edits(edits, Some(Safety::Unsafe));
    }
    finding.witness(crawlers, &loss.example)
}

fn lost_rules(cx: &LintContext<'_>, crawler: &Crawler) -> Option<MissingLines> {
    let own = cx.robots.policy(crawler);
    if access::is_plainly_shut(&own) {
        return None;
    }
    let star = cx.robots.policy(&Crawler::named(STAR).with_dialect(crawler.dialect()));
    if access::closing_rule(&star, &cx.advisor).ok()?.is_some() {
        return None;
    }
    let expectations = Expectations::of(cx.site.config, crawler, cx.robots);
    let must_allow = expectations.must_allow_urls();
    let kept: HashSet<_> = own.rules().iter().map(|rule| own.identity(rule)).collect();
    let (mut lost, mut example) = (Vec::new(), None);
    for rule in star.rules() {
        if rule.verdict.allows() || kept.contains(&star.identity(rule)) || cx.is_faulty(&rule.span) {
            continue;
        }
        let regions = star.ranks_of(rule).map(|rank| must_allow.outside(Region::won_by(&star, rank)));
        let allowed =
            regions.flat_map(|region| region.split_among(&own, &every, Verdict::Allowed, |_, _| None));
        // An Allow for part of the site says that the author thought about these URLs.
        let opened = allowed.filter(|(winner, _)| winner.is_none_or(|rule| own.is_blanket(rule)));
        if let Ok(Some(url)) = cx.advisor.first_example(opened.map(|(_, part)| part), own.dialect()) {
            example.get_or_insert(url);
            lost.push(rule);
        }
        if lost.len() > MOST_LOST {
            break;
        }
    }
    let example = example?;
    let edit = if lost.len() > MOST_LOST { None } else { copy_into_group(cx, crawler, &star, &lost, &kept) };
    let lines = lost.iter().map(|rule| cx.robots.spell(rule)).collect();
    Some(MissingLines { kind: LineKind::Rules, lines, example, edit })
}

/// Compares the preferences of `*` with those of one named group after another.
#[derive(Default)]
struct ReservationSearch {
    of_star: HashMap<Dialect, Preferences>,
    lines_compared: usize,
}

impl ReservationSearch {
    fn lost_by(&mut self, cx: &LintContext<'_>, crawler: &Crawler) -> Option<MissingLines> {
        // The work is lines times groups, so this advice stops at a size that no real file comes near.
        const MOST_COMPARED: usize = 5_000;
        let star = self.of_star.entry(crawler.dialect()).or_insert_with(|| {
            Preferences::of(cx.robots, &Crawler::named(STAR).with_dialect(crawler.dialect()))
        });
        if star.lines().is_empty()
            || self.lines_compared > MOST_COMPARED
            || access::is_plainly_shut(&cx.robots.policy(crawler))
        {
            return None;
        }
        let own = Preferences::of(cx.robots, crawler);
        let lines = star.lines().len() + own.lines().len();
        self.lines_compared += lines;
        if lines > MOST_LOST { None } else { lost_reservations(cx, crawler, star, &own) }
    }
}

/// The lines of `*` with a reservation on which the crawler's own group is silent.
fn lost_reservations(
    cx: &LintContext<'_>,
    crawler: &Crawler,
    star: &Preferences,
    own: &Preferences,
) -> Option<MissingLines> {
    let (mut lines, mut example) = (Vec::new(), None);
    for difference in preferences::differences(star, own, &cx.advisor).ok()? {
        let Some(lost) = difference.old.filter(|old| old.strictness() > 0 && difference.new.is_none()) else {
            continue;
        };
        let line = lost.text.to_string();
        if !own.lines().contains(&lost.text) && !lines.contains(&line) {
            example.get_or_insert(difference.example);
            lines.push(line);
        }
    }
    // Beside lines of its own, a copy could overrule what the group states on purpose.
    let copies: Vec<String> = star.lines().iter().map(ToString::to_string).collect();
    let edit = if own.lines().is_empty() { append_to_group(cx, crawler, &copies) } else { None };
    Some(MissingLines { kind: LineKind::Reservations, lines, example: example?, edit })
}

/// Copies the lost rules with the Allow rules that are exceptions to them.
fn copy_into_group(
    cx: &LintContext<'_>,
    crawler: &Crawler,
    star: &Policy,
    lost: &[&Rule],
    kept: &HashSet<(Verdict, &str)>,
) -> Option<Edit> {
    let globs = |rule: &Rule| star.ranks_of(rule).map(|rank| star.index().glob(rank));
    let is_exception = |rule: &&Rule| {
        let is_inside =
            |glob| lost.iter().flat_map(|lost| globs(lost)).any(|outer| pattern::matches(outer, glob));
        rule.verdict.allows() && !kept.contains(&star.identity(rule)) && globs(rule).any(is_inside)
    };
    let copies = lost.iter().copied().chain(star.rules().iter().filter(is_exception));
    append_to_group(cx, crawler, &copies.map(|rule| cx.robots.spell(rule)).collect::<Vec<_>>())
}

fn append_to_group(cx: &LintContext<'_>, crawler: &Crawler, new_lines: &[String]) -> Option<Edit> {
    let last =
        cx.robots.lines_read(crawler).rfind(|line| line.key.is_rule() || line.key == Key::UserAgent)?;
    Some(cx.insert_below(last.name.start, new_lines))
}
