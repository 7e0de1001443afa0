//! Hazards in the file, and in what it does to the site's pages. Each lint is one function, named as its check.

mod agents;
mod breadth;
mod characters;
mod delay;
mod directives;
mod dropped_rules;
mod file;
mod glued;
mod groups;
mod known_pages;
mod lookalike_urls;
mod needs;
mod noindex;
mod preferences;

mod shadow;
mod site_blocked;
mod sitemaps;
mod unmatchable;
mod usual_assets;
mod values;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

#[cfg(feature = "cli")]
pub use file::{BUILD_HELP, misplaced_file as misplaced, unreadable_form, unrendered_template as template};
pub use file::{is_plainly_robots_txt, unfinished};
#[cfg(feature = "cli")]
pub use sitemaps::{SitemapLine, sitemap_lines};

use crate::common::file::{Edit, Span};
use crate::common::{grouping, words};
use crate::finding::{Check, Diagnostic, Safety};
use crate::prover::Prover;
use crate::prover::access;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::pattern::Dialect;
use crate::robots::{Group, Key, Line, Policy, PolicyKey, Reading, Robots, Rule, agent_tokens};
use crate::site::pages::{Blockage, Needs, blockages};
use crate::site::{Evidence, Pair, Site};

type LineLint = fn(&LintContext<'_>, &Line) -> Option<Diagnostic>;
type FileLint = fn(&LintContext<'_>) -> Vec<Diagnostic>;

/// Tried in turn on each line. The first to fire explains it, and no other lint reads that line.
const LINE_FAULTS: &[LineLint] = &[
    file::merge_conflict,
    characters::invisible_character,
    glued::glued_lines,
    directives::missing_colon,
    directives::misspelt_directive,
    directives::invalid_line,
    unmatchable::rule_never_matches,
    values::stray_syntax,
];

/// Run on each line that has no fault.
const LINE_LINTS: &[LineLint] = &[
    characters::bad_encoding,
    directives::ignored_delay,
    directives::ignored_indexing,
    directives::unknown_directive,
    values::invalid_value,
    values::regex_syntax,
    values::hash_in_path,
    values::sensitive_path,
    agents::invalid_user_agent,
    agents::unknown_crawler,
    sitemaps::sitemap_invalid,
    sitemaps::sitemap_blocked,
];

/// Run once, after the lines.
const FILE_LINTS: &[FileLint] = &[
    file::byte_order_mark,
    file::file_too_large,
    glued::agents_in_comments,
    groups::rule_outside_group,
    groups::merged_groups,
    dropped_rules::group_drops_rules,
    preferences::ignored_preferences,
    delay::crawl_delay_high,
    agents::crawler_ignores_robots,
    breadth::query_parameter_gap,
    site_blocked::site_blocked,
    needs::assets_blocked,
    needs::preview_blocked,
    needs::target_blocked,
    known_pages::known_url_blocked,
    known_pages::noindex_blocked,
];

/// File lints that ask the matcher about every rule, with the checks that they report.
const COSTLY_LINTS: &[(&[Check], FileLint)] = &[
    (&[Check::OverbroadPrefix], breadth::overbroad_prefix),
    (&[Check::OverbroadWildcard], breadth::overbroad_wildcard),
    (&[Check::ConflictingRules, Check::OverriddenRule, Check::RedundantRule], shadow::dead_rules),
];

/// `findings` are those of the expectations and the gate, which can raise a hazard to an error.
pub fn run(site: &Site<'_>, evidence: &Evidence, findings: &[Diagnostic]) -> Vec<Diagnostic> {
    run_for(Check::ALL, site, evidence, findings)
}

/// As [`run`], but the costly lints are left out unless they are `wanted`.
pub fn run_for(
    wanted: &[Check],
    site: &Site<'_>,
    evidence: &Evidence,
    findings: &[Diagnostic],
) -> Vec<Diagnostic> {
    let robots = &*site.robots;
    let mut diagnostics = Vec::from_iter(unfinished(robots.file()));
    // Such a file is one finding, unless that one is waived and would hide the rest.
    if diagnostics.iter().any(|diagnostic| !site.config.may_waive(diagnostic.check)) {
        return diagnostics;
    }
    let mut context = LintContext::new(site, robots, evidence, findings);
    for line in &context.reading.lines {
        match LINE_FAULTS.iter().find_map(|lint| lint(&context, line)) {
            Some(fault) => {
                context.faulty.insert(line.name.start);
                diagnostics.push(fault);
            }
            None => diagnostics.extend(LINE_LINTS.iter().filter_map(|lint| lint(&context, line))),
        }
    }
    diagnostics.extend(FILE_LINTS.iter().flat_map(|lint| lint(&context)));
    for (checks, lint) in COSTLY_LINTS {
        if checks.iter().any(|check| wanted.contains(check)) {
            diagnostics.extend(lint(&context));
        }
    }
    diagnostics
}

/// Faults of the site's pages and sitemaps. No earlier robots.txt makes them old, so they stand apart from [`run`].
pub fn of_pages(site: &Site<'_>, evidence: &Evidence) -> Vec<Diagnostic> {
    let needs = Needs::of(&evidence.pages, &site.config.live);
    [noindex::noindex_page(site, &needs), sitemaps::of_pages(site, &needs)].concat()
}

/// What `verify` asks of a served file: that it keeps search out neither of the site, nor of what its pages need.
#[cfg(feature = "cli")]
pub fn of_served(site: &Site<'_>, evidence: &Evidence) -> Vec<Diagnostic> {
    let context = LintContext::new(site, &site.robots, evidence, &[]);
    let needs = context.blockages.iter().map(|blockage| needs::finding(&context, blockage));
    site_blocked::site_blocked(&context).into_iter().chain(needs).chain(of_pages(site, evidence)).collect()
}

/// What a CDN's section does that the site's own file does not.
pub fn of_section(site: &Site<'_>, served: &Robots) -> Vec<Diagnostic> {
    let evidence = Evidence::default();
    let mut findings = site_blocked::site_blocked(&LintContext::new(site, served, &evidence, &[]));
    findings.retain(|finding| !Arc::ptr_eq(&finding.place.file, served.file()));
    findings
}

/// `` `Disallow: /a` and `Disallow: /b` ``.
fn quoted_rules(key: Key, paths: &[String]) -> String {
    let rules: Vec<String> =
        paths.iter().map(|path| words::code(format!("{}: {path}", key.name()))).collect();
    words::list(&rules, 4)
}

/// Whether a pattern holds nothing but slashes and stars. No guess may lead to such a rule.
fn is_whole_site(pattern: &str) -> bool {
    pattern.trim_matches(['/', '*']).is_empty()
}

/// What every lint is given.
struct LintContext<'a> {
    site: &'a Site<'a>,
    robots: &'a Robots,
    /// The more forgiving reading, which holds every line that any crawler takes for a directive.
    reading: &'a Reading,
    evidence: &'a Evidence,
    needs: Needs<'a>,
    blockages: Vec<Blockage<'a>>,
    blocked_pages: Vec<known_pages::BlockedPages>,
    findings: &'a [Diagnostic],
    /// Where the lines with a fault start.
    faulty: HashSet<usize>,
    policies: Vec<SharedPolicy>,
    /// The hosts of the Sitemap lines, which hint at the site's own.
    sitemap_hosts: OnceCell<HashSet<String>>,
    /// For proofs that only give advice: if it runs out, the lint stays silent.
    advisor: Prover,
}

/// A set of rules and the crawlers that obey it. The policy is that of the first.
struct SharedPolicy {
    policy: Arc<Policy>,
    crawlers: CrawlerList,
}

/// Dialects that read the same runs of rules count as one here, so that a difference between engines does
/// not multiply findings. Lints on lines report where they differ.
fn distinct_policies(site: &Site<'_>, robots: &Robots) -> Vec<SharedPolicy> {
    let classes = grouping::by_key(site.scope.classes(|crawler| robots.policy_key(crawler)), |class| {
        let PolicyKey { dialect, groups } = robots.policy_key(class[0]);
        let reading = robots.reading(dialect);
        // Engines disagree on where a group starts, so its rules are known by where they end.
        let end = |group: &Group| reading.lines.get(group.lines.end).map(|next| next.name.start);
        let groups = groups.iter().map(|&group| &reading.groups[group]);
        groups.filter(|group| group.first_rule.is_some()).map(end).collect::<Vec<_>>()
    });
    classes
        .into_iter()
        .map(|classes| SharedPolicy {
            policy: robots.policy(classes[0][0]),
            crawlers: CrawlerList::of(classes.concat()),
        })
        .collect()
}

impl<'a> LintContext<'a> {
    fn new(
        site: &'a Site<'a>,
        robots: &'a Robots,
        evidence: &'a Evidence,
        findings: &'a [Diagnostic],
    ) -> Self {
        let needs = Needs::of(&evidence.pages, &site.config.live);
        let files_of =
            |pair: &'a Pair| [&pair.old].into_iter().chain(&pair.base).map(|file| &**file).collect();
        let baselines: Vec<Vec<&Robots>> = site.pairs.iter().map(files_of).collect();
        Self {
            blockages: blockages(&needs, robots, &baselines),
            blocked_pages: known_pages::blocked_pages(site, evidence),
            needs,
            site,
            robots,
            reading: robots.reading(Dialect::Google),
            evidence,
            findings,
            faulty: HashSet::default(),
            policies: distinct_policies(site, robots),
            sitemap_hosts: OnceCell::new(),
            advisor: Prover::default(),
        }
    }

    fn text(&self, span: &Span) -> Cow<'_, str> {
        self.robots.text(span.clone())
    }

    fn bytes(&self, span: &Span) -> &[u8] {
        &self.robots.bytes()[span.clone()]
    }

    /// The value of `line`, if it has this key.
    fn value_of(&self, key: Key, line: &Line) -> Option<Cow<'_, str>> {
        (line.key == key).then(|| self.text(&line.value))
    }

    fn finding(&self, check: Check, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(check, self.robots.place(span.clone()), message)
    }

    /// A finding at the rule that decides `example` for `crawlers`.
    fn effect(
        &self,
        check: Check,
        rule: &Rule,
        crawlers: &[&Crawler],
        example: &str,
        message: String,
    ) -> Diagnostic {
        let agent = self.robots.agent_line_above(crawlers[0], rule);
        self.finding(check, &rule.value, message)
            .showing(agent.map(|line| self.robots.place(line.span())))
            .witness(CrawlerList::of(crawlers.iter().copied()), example)
    }

    /// Whether one of [`LINE_FAULTS`] explains the directive at `span`.
    fn is_faulty(&self, span: &Span) -> bool {
        self.faulty.contains(&span.start)
    }

    /// The crawler that a User-agent line is written for.
    fn crawler_named_by(&self, agent: &Line) -> Option<Crawler> {
        let token = agent_tokens(self.bytes(&agent.value), Dialect::Rfc9309).last()?;
        Some(Crawler::named(str::from_utf8(token).ok()?))
    }

    fn is_closed_to(&self, crawler: &Crawler) -> bool {
        access::is_closed(&self.robots.policy(crawler), &self.advisor)
    }

    /// The `ignore` entry that names `line`. A lint that folds several lines into one finding groups them by
    /// this, so that ignoring one never hides another.
    fn ignore_naming(&self, check: Check, line: &Line) -> Option<usize> {
        self.site.config.ignore_naming(check, &self.robots.place(line.span()))
    }

    /// An edit of text that is valid UTF-8. Any other would lose bytes on its way through a string.
    fn rewrite(&self, diagnostic: Diagnostic, span: &Span, text: String, safety: Safety) -> Diagnostic {
        match str::from_utf8(self.bytes(span)) {
            Ok(_) => diagnostic.fix(Edit::new(span.clone(), text), safety),
            Err(_) => diagnostic,
        }
    }

    /// Advises `paths` in place of the path of a rule, each on a line of its own.
    fn rewrite_paths(&self, diagnostic: Diagnostic, key: Key, path: &Span, paths: &[String]) -> Diagnostic {
        let diagnostic = diagnostic.help(format!("write {}", quoted_rules(key, paths)));
        self.rewrite(diagnostic, path, paths.join(&format!("\n{}: ", key.name())), Safety::Unsafe)
    }

    /// Adds lines below the one that holds `offset`.
    fn insert_below(&self, offset: usize, lines: &[String]) -> Edit {
        let end = self.robots.file().line_at(offset).end;
        Edit::new(end..end, format!("\n{}", lines.join("\n")))
    }
}
