//! The one place where `rules`, `ignore` and `--allow-changes` apply. Every finding passes through it.

use foldhash::HashSet;

use super::Options;
use crate::common::file::Span;
use crate::common::grouping;
use crate::common::words::{code, count};
use crate::config::{AcceptId, Config, Ignore};
use crate::finding::{Age, Check, CheckFlag, Diagnostic, Level};
use crate::site::Site;

/// What one expectations file makes of a finding.
struct Waiver<'a> {
    /// `None` leaves the finding out.
    level: Option<Level>,
    /// The entry that decides that.
    span: Option<&'a Span>,
}

/// The entries that name the finding, whether or not they have lapsed.
fn ignores_naming<'a>(config: &'a Config, finding: &Diagnostic) -> impl Iterator<Item = &'a Ignore> {
    let by_line =
        finding.cause_places().iter().filter_map(|place| config.ignore_naming(finding.check, place));
    by_line.chain(config.ignore_of_all(finding.check)).map(|id| &config.ignores[id])
}

fn waiver<'a>(config: &'a Config, finding: &Diagnostic) -> Waiver<'a> {
    let holds = |ignore: &&Ignore| ignore.up_to.zip(finding.hits).is_none_or(|(most, hits)| hits <= most);
    match (ignores_naming(config, finding).find(holds), config.levels.get(&finding.check)) {
        (Some(ignore), _) => Waiver { level: None, span: Some(&ignore.span) },
        (None, Some(level)) => Waiver { level: level.value, span: Some(&level.span) },
        (None, None) => Waiver { level: Some(finding.level), span: None },
    }
}

pub fn apply(site: &Site<'_>, mut findings: Vec<Diagnostic>, options: &Options) -> Vec<Diagnostic> {
    let (config, none) = (site.config, Config::default());
    let parents = site.baselines.parents().map(|parent| parent.config.as_deref().unwrap_or(&none));
    let earlier: Vec<&Config> = parents.collect();
    // The level in the parent that waives most, since a merge takes over the waivers of each.
    let level_before =
        |finding: &Diagnostic| earlier.iter().map(|config| waiver(config, finding).level).min().flatten();

    let lowers_error = |finding: &&Diagnostic| {
        waiver(config, finding).level < Some(Level::Error) && level_before(finding) == Some(Level::Error)
    };
    let silenced = findings
        .iter()
        .filter(lowers_error)
        .filter_map(|finding| Some((waiver(config, finding).span?, finding)));
    let added: Vec<Diagnostic> = grouping::by_key(silenced, |(span, _)| span.start)
        .iter()
        .map(|alike| waiver_added(config, alike))
        .collect();
    findings.extend(added);

    findings.retain_mut(|finding| {
        let mut level = waiver(config, finding).level;
        let is_outgrown =
            site.baselines.base.config.as_deref().is_some_and(|base| is_outgrown(base, config, finding));
        if is_outgrown {
            level = config.levels.get(&finding.check).map_or(Some(finding.level), |level| level.value);
        }
        // A change cannot hide from its reviewer that it weakens the gate.
        if finding.check == Check::ExpectationRemoved {
            level = level.max(level_before(finding).min(Some(Level::Warning)));
        }
        let lapsed = ignores_naming(config, finding).find_map(|ignore| ignore.up_to);
        finding.notes.extend(lapsed.map(|most| {
            format!(
                "the `ignore` entry for this covers only the {} that it was written for",
                count(most, "URL")
            )
        }));
        if options.allow_changes && finding.check.has(CheckFlag::HoldsUpRollback) {
            level = level.min(Some(Level::Warning));
        }
        finding.level = level.unwrap_or(finding.level);
        level.is_some()
    });
    findings
}

/// An entry with `up-to` stands for the URLs that were hit when it was written, so one that the base already held
/// covers none that are newly blocked, as for another crawler.
fn is_outgrown(base: &Config, config: &Config, finding: &Diagnostic) -> bool {
    let copies = |config: &Config| {
        let named =
            Vec::from_iter(ignores_naming(config, finding).map(|ignore| config.spelling(&ignore.span)));
        config
            .ignores
            .iter()
            .filter(|ignore| ignore.check == finding.check && named.contains(&config.spelling(&ignore.span)))
            .count()
    };
    finding.age == Age::New
        && finding.hits.is_some()
        && ignores_naming(config, finding).all(|ignore| ignore.up_to.is_some())
        && copies(config) <= copies(base)
}

/// An entry of `rules` or `ignore` that the change adds, and the errors that it lets pass.
fn waiver_added(config: &Config, silenced: &[(&Span, &Diagnostic)]) -> Diagnostic {
    const MOST_QUOTED: usize = 5;
    let (span, first) = silenced[0];
    let message = format!("this new entry lets an error of `{}` pass: {}", first.check.name(), first.message);
    let mut finding = Diagnostic::new(Check::ExpectationRemoved, config.place(span), message)
        .help("take the entry out, unless the reviewer agrees that this may pass");
    let others = silenced[1..]
        .iter()
        .take(MOST_QUOTED)
        .map(|(_, other)| format!("it also lets pass: {}", other.message));
    finding.notes.extend(others);
    match silenced.len().checked_sub(MOST_QUOTED + 1) {
        Some(more @ 1..) => finding.note(format!("and {}", count(more, "more error"))),
        _ => finding,
    }
}

/// The `ignore` entries that name none of `findings`, and the `accept` entries that declare nothing.
pub fn unused_ignore(
    config: &Config,
    findings: &[Diagnostic],
    used_accepts: &HashSet<AcceptId>,
    options: &Options,
) -> Vec<Diagnostic> {
    let stale = |span: &Span, key: &str| {
        let message = format!("the `{key}` entry for {} matches nothing", code(config.spelling(span)));
        Diagnostic::new(Check::UnusedIgnore, config.place(span), message).subject(config.spelling(span))
    };
    let used: HashSet<usize> = findings
        .iter()
        .flat_map(|finding| ignores_naming(config, finding))
        .map(|ignore| ignore.span.start)
        .collect();
    let could_match = |ignore: &&Ignore| {
        ignore.check != Check::UnusedIgnore
            && (options.has_every_baseline || !ignore.check.has(CheckFlag::NeedsBaseline))
    };
    let unused =
        config.ignores.iter().filter(could_match).filter(|ignore| !used.contains(&ignore.span.start));
    let mut findings: Vec<Diagnostic> =
        unused.map(|ignore| stale(&ignore.span, "ignore").help("remove it")).collect();
    if options.has_every_baseline {
        let help = format!(
            "once its change is live, remove it or run `robotslint accept --prune{}`",
            options.accept_flags
        );
        let unused = config.accept_ids().filter(|id| !used_accepts.contains(id));
        findings.extend(unused.map(|id| stale(&config.accept(id).span, "accept").help(&help)));
    }
    findings
}
