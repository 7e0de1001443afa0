//! Rules that reach other crawlers than they were meant for.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::{LintContext, glued, is_whole_site};
use crate::common::file::Edit;
use crate::common::grouping;
use crate::common::words::{code, count};
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::{Group, Key, Line, Robots};

/// Rules above the first User-agent line.
pub fn rule_outside_group(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let end = cx.reading.groups.first().map_or(cx.reading.lines.len(), |group| group.lines.start);
    // A spoilt User-agent line has a finding of its own.
    let is_spoilt_agent =
        |line: &Line| cx.is_faulty(&line.span()) && cx.text(&line.span()).to_lowercase().contains("gent");
    let stuck = LazyCell::new(|| glued::stuck_agents(cx).next().map_or(usize::MAX, |agent| agent.start));
    let above =
        cx.reading.lines[..end].iter().take_while(|line| !is_spoilt_agent(line) && line.name.start < *stuck);
    let rules = above.filter(|line| line.key.is_rule() && !line.value.is_empty());
    let mut findings = Vec::new();
    for rules in grouping::by_key(rules, |line| cx.ignore_naming(Check::RuleOutsideGroup, line)) {
        let first = rules[0].span();
        let what = match rules.len() - 1 {
            0 => code(cx.text(&first)),
            more => format!("{} and {}", code(cx.text(&first)), count(more, "more rule")),
        };
        let message = format!("no crawler obeys {what}, since no User-agent line above says who should");
        let finding = cx.finding(Check::RuleOutsideGroup, &first, message);
        let closes_site = |line: &&Line| line.key == Key::Disallow && is_whole_site(&cx.text(&line.value));
        findings.push(if rules.iter().any(closes_site) {
            finding.help("put a User-agent line above, for the crawler that is to lose the whole site")
        } else {
            let edit = Edit::new(first.start..first.start, "User-agent: *\n");
            finding.help("put `User-agent: *` above").fix(edit, Safety::Unsafe)
        });
    }
    findings
}

/// One group that is laid out as several.
struct MergedGroup<'a> {
    /// The lines that seem to end a group and do not.
    dividers: Vec<&'a Line>,
    /// The lines down to the last divider.
    earlier: &'a [Line],
    /// The lines from there to the first rule. The rules were meant for the crawlers that these name.
    last: &'a [Line],
    /// The rule to show: a Disallow, if there is one.
    rule: &'a Line,
}

impl<'a> MergedGroup<'a> {
    fn of(cx: &LintContext<'a>, group: &Group) -> Option<Self> {
        let first_rule = group.first_rule?;
        let head = &cx.reading.lines[group.lines.start..first_rule];
        let (mut dividers, mut last_start) = (Vec::new(), None);
        for next in 1..head.len() {
            let line = &head[next - 1];
            if line.key != Key::UserAgent && head[next].key == Key::UserAgent && !cx.is_faulty(&line.span()) {
                dividers.push(line);
                last_start = Some(next);
            }
        }
        let (earlier, last) = head.split_at(last_start?);
        let rule = cx.reading.lines[first_rule..group.lines.end]
            .iter()
            .filter(|line| line.key.is_rule() && !line.value.is_empty())
            .min_by_key(|line| line.key != Key::Disallow)?;
        Some(Self { dividers, earlier, last, rule })
    }
}

/// A User-agent line, the crawler that it names, and the catalogue's crawlers that answer to it.
struct AgentLine<'a> {
    line: &'a Line,
    crawler: Crawler,
    readers: &'a [Crawler],
}

impl AgentLine<'_> {
    fn search_readers(&self) -> impl Iterator<Item = &Crawler> {
        self.readers.iter().filter(|crawler| crawler.is_search())
    }
}

/// The catalogue's crawlers, by the lower-case token of the groups that they read.
fn group_readers(robots: &Robots) -> HashMap<String, Vec<Crawler>> {
    let mut by_token: HashMap<String, Vec<Crawler>> = HashMap::default();
    for crawler in Crawler::catalogue() {
        if let Some(token) = robots.group_token(&crawler).map(str::to_lowercase) {
            by_token.entry(token).or_default().push(crawler);
        }
    }
    by_token
}

/// User-agent lines that take on the next group's rules, since no rule ends their own.
pub fn merged_groups(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let by_token = LazyCell::new(|| group_readers(cx.robots));
    let token = |crawler: &Crawler| crawler.token().to_lowercase();
    let named_by = |line: &Line| cx.crawler_named_by(line).filter(|_| line.key == Key::UserAgent);
    for merged in cx.reading.groups.iter().filter_map(|group| MergedGroup::of(cx, group)) {
        let meant: HashSet<String> =
            merged.last.iter().filter_map(named_by).map(|crawler| token(&crawler)).collect();
        let drawn_in = merged.earlier.iter().filter_map(|line| {
            let crawler = named_by(line).filter(|crawler| !meant.contains(&token(crawler)))?;
            let readers = by_token.get(&token(&crawler)).map_or_default(Vec::as_slice);
            // Some engines do end a group at such a line, so each is asked in its own reading.
            let reads_rule = |crawler: &Crawler| cx.robots.reads(crawler, merged.rule.name.start);
            let is_reached =
                if readers.is_empty() { reads_rule(&crawler) } else { readers.iter().any(reads_rule) };
            is_reached.then_some(AgentLine { line, crawler, readers })
        });
        for drawn_in in grouping::by_key(drawn_in, |agent| cx.ignore_naming(Check::MergedGroups, agent.line))
        {
            let finding = merged_finding(cx, &merged, &drawn_in);
            // An empty group would open everything that `*` blocks, which is hardly what was meant.
            findings.push(if meant.contains(STAR) {
                // Without a User-agent line of their own they would obey these rules too.
                let is_harmless = !drawn_in.iter().any(|agent| cx.is_closed_to(&agent.crawler));
                let level = if is_harmless { Level::Note } else { finding.level };
                finding
                    .level(level)
                    .help("give this crawler rules of its own, such as a copy of those under `User-agent: *`")
            } else {
                let end_group = |divider: &&Line| cx.insert_below(divider.name.start, &["Disallow:".into()]);
                let edits = merged.dividers.iter().map(end_group).collect();
                finding
                    .help("add an empty `Disallow:` line, which blocks nothing, to keep the two apart")
                    .edits(edits, Some(Safety::Unsafe))
            });
        }
    }
    findings
}

fn merged_finding(cx: &LintContext<'_>, merged: &MergedGroup<'_>, drawn_in: &[AgentLine<'_>]) -> Diagnostic {
    let MergedGroup { dividers, last, rule, .. } = merged;
    let reads_rule = |crawler: &Crawler| cx.robots.reads(crawler, rule.name.start);
    let for_search =
        drawn_in.iter().find(|agent| agent.crawler.token() == STAR || agent.search_readers().any(reads_rule));
    let level = if for_search.is_some() && rule.key == Key::Disallow { Level::Error } else { Level::Warning };
    let crawlers = CrawlerList::of(drawn_in.iter().map(|agent| &agent.crawler));
    let message = format!(
        "{}, written for {}, also applies to {crawlers}: User-agent lines with only {} between them share their rules",
        code(cx.text(&rule.span())),
        code(cx.text(&last[0].value)),
        code(cx.text(&dividers[dividers.len() - 1].name)),
    );
    let mut finding = cx
        .finding(Check::MergedGroups, &for_search.unwrap_or(&drawn_in[0]).line.span(), message)
        .level(level)
        .mark("no Allow or Disallow follows this")
        .showing(Some(cx.robots.place(last[0].span())))
        .label(cx.robots.place(rule.span()), "so it takes this one");
    let engines = drawn_in.iter().flat_map(AgentLine::search_readers);
    let spared = CrawlerList::of(engines.filter(|engine| !reads_rule(engine)));
    if !spared.is_empty() {
        finding =
            finding.note(format!("this does not affect {spared}, where such a line does keep them apart"));
    }
    Diagnostic { crawlers, ..finding }
}
