//! The one place where `rules` and `ignore` apply. Every finding passes through it.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::causes::link_causes;
use crate::common::file::Span;
use crate::common::grouping;
use crate::common::words::{code, list};
use crate::config::{AcceptId, Config};
use crate::finding::{Check, Diagnostic, Level, Trait};
use crate::robots::crawlers::Unions;

/// How much was checked, which decides whether an entry that matched nothing is stale.
#[derive(Clone, Copy)]
pub enum Coverage<'a> {
    Partial,
    /// Every lint ran. The `accept` entries in use are known if every baseline was compared.
    Full {
        used_accepts: Option<&'a HashSet<AcceptId>>,
    },
}

pub fn finalize(
    config: &Config,
    mut findings: Vec<Diagnostic>,
    coverage: Coverage<'_>,
    allow_changes: bool,
) -> Vec<Diagnostic> {
    let mut ignores = Ignores { config, used: HashSet::default() };
    findings.retain(|finding| !ignores.covers(finding));
    if let Coverage::Full { used_accepts } = coverage {
        let mut stale = unused_ignore(config, &ignores.used, used_accepts);
        stale.retain(|finding| !ignores.covers(finding));
        findings.extend(stale);
    }
    findings.retain(|finding| config.levels.get(&finding.check) != Some(&None));
    for finding in &mut findings {
        if let Some(&Some(level)) = config.levels.get(&finding.check) {
            finding.level = level;
        }
        if allow_changes && finding.check.has(Trait::HoldsUpRollback) {
            finding.level = finding.level.min(Level::Warning);
        }
    }
    link_causes(&mut findings);
    let alike = grouping::by_key(findings, |finding| (finding.check, finding.message.clone()));
    let mut unions = Unions::default();
    alike.into_iter().filter_map(|alike| merge(alike, &mut unions)).collect()
}

struct Ignores<'a> {
    config: &'a Config,
    /// Positions in `Config::ignores`.
    used: HashSet<usize>,
}

impl Ignores<'_> {
    fn covers(&mut self, finding: &Diagnostic) -> bool {
        let config = self.config;
        let by_line =
            finding.cause_places().iter().find_map(|place| config.ignore_naming(finding.check, place));
        let found = by_line.or_else(|| config.ignore_of_all(finding.check));
        self.used.extend(found);
        found.is_some()
    }
}

/// An `ignore` or `accept` entry that matched nothing.
fn unused_ignore(
    config: &Config,
    used: &HashSet<usize>,
    used_accepts: Option<&HashSet<AcceptId>>,
) -> Vec<Diagnostic> {
    let stale = |span: &Span, key: &str| {
        let message = format!("the `{key}` entry for {} matches nothing", code(config.spelling(span)));
        Diagnostic::new(Check::UnusedIgnore, config.place(span), message)
    };
    let mut findings = Vec::new();
    for (id, ignore) in config.ignores.iter().enumerate() {
        let could_match = ignore.check != Check::UnusedIgnore
            && (used_accepts.is_some() || !ignore.check.has(Trait::NeedsBaseline));
        if could_match && !used.contains(&id) {
            findings.push(stale(&ignore.span, "ignore").help("remove it"));
        }
    }
    if let Some(used) = used_accepts {
        let help = "once its change is live, remove it or run `robotslint accept --prune`";
        findings.extend(
            config
                .accept_ids()
                .filter(|id| !used.contains(id))
                .map(|id| stale(&config.accept(id).span, "accept").help(help)),
        );
    }
    findings
}

/// The same finding on several lines becomes one.
fn merge(alike: Vec<Diagnostic>, unions: &mut Unions) -> Option<Diagnostic> {
    const MOST_NOTES: usize = 4;
    let mut others = alike.into_iter();
    let mut first = others.next()?;
    if others.len() == 0 {
        return Some(first);
    }
    let (mut lines, mut lists) = (BTreeSet::new(), vec![first.crawlers.clone()]);
    for other in others {
        first.level = first.level.max(other.level);
        first.age = first.age.max(other.age);
        lines.extend(other.place.line().filter(|_| other.place.file.name == first.place.file.name));
        lists.push(other.crawlers);
        for note in other.notes {
            if first.notes.len() < MOST_NOTES && !first.notes.contains(&note) {
                first.notes.push(note);
            }
        }
        match (&mut first.fix, other.fix) {
            (Some(fix), Some(more)) if fix.safety == more.safety => fix.edits.extend(more.edits),
            (None, fix) => first.fix = fix,
            _ => {}
        }
    }
    first.crawlers = unions.of(&lists);
    let lines: Vec<usize> = lines.into_iter().filter(|&line| Some(line) != first.place.line()).collect();
    let plural = if lines.len() > 1 { "s" } else { "" };
    first.notes.extend((!lines.is_empty()).then(|| format!("also on line{plural} {}", list(&lines, 8))));
    Some(first)
}
