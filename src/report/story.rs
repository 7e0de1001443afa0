//! One cause, one story: the line, what it breaks, and one cure.
//!
//! JSON and SARIF keep each finding. People get them joined here.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{Report, SiteFinding, TextOptions};
use crate::common::grouping;
use crate::common::words::{code, count, list};
use crate::finding::{Age, Check, Diagnostic, Level, Trait};
use crate::review::Checked;

/// The rest of a story's findings are counted.
const MOST_TOLD: usize = 4;

/// Longer YAML is not shown at all, since a part of it would not work.
const MOST_PASTED_LINES: usize = 60;
const MOST_PASTED_BYTES: usize = 4000;

pub struct Story<'a> {
    /// Its worst finding, with the others as notes and the cure that serves them all.
    pub diagnostic: Cow<'a, Diagnostic>,
    pub site: &'a Checked,
}

impl Story<'_> {
    pub fn finding(&self) -> SiteFinding<'_> {
        SiteFinding { diagnostic: &self.diagnostic, site: self.site }
    }
}

pub struct Stories<'a> {
    /// The worst first.
    pub all: Vec<Story<'a>>,
    /// The warnings that the baseline has too, which are only counted.
    pub old_warnings: usize,
}

impl Stories<'_> {
    pub fn folded(&self) -> Option<String> {
        (self.old_warnings > 0)
            .then(|| format!("Not shown: {} that the baseline has too.", count(self.old_warnings, "warning")))
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Root<'a> {
    /// A line of a robots.txt.
    Line { file: &'a str, line: usize },
    /// An entry, of which one line of YAML can hold several.
    Entry { file: &'a str, start: usize },
    /// The finding at this position stands alone.
    Alone(usize),
}

fn root_of<'a>(at: usize, SiteFinding { diagnostic, site }: SiteFinding<'a>) -> Root<'a> {
    let has_story = [Trait::Cause, Trait::Effect, Trait::HarmsPages]
        .into_iter()
        .any(|wanted| diagnostic.check.has(wanted));
    let place = diagnostic.root.as_ref().unwrap_or(&diagnostic.cause_places()[0]);
    let file = place.file.name.as_str();
    match place.span.as_ref().filter(|_| has_story && diagnostic.level > Level::Note) {
        Some(span) if site.config.as_ref().is_some_and(|config| config.name == file) => {
            Root::Entry { file, start: span.start }
        }
        Some(span) => Root::Line { file, line: place.file.line_number(span.start) },
        None => Root::Alone(at),
    }
}

pub fn tell<'a>(report: &Report, findings: &[SiteFinding<'a>], options: TextOptions) -> Stories<'a> {
    let folds = !options.is_verbose && report.fail_on == Level::Error;
    let is_old = |finding: &SiteFinding<'_>| {
        folds && finding.diagnostic.age == Age::Old && finding.diagnostic.level == Level::Warning
    };
    let current = findings.iter().copied().enumerate().filter(|(_, finding)| !is_old(finding));
    let mut all = Vec::new();
    for alike in grouping::by_key(current, |&(at, finding)| root_of(at, finding)) {
        let (site, members) =
            (alike[0].1.site, alike.iter().map(|(_, finding)| finding.diagnostic).collect::<Vec<_>>());
        // Two hazards on a line that break nothing have nothing to do with each other.
        if members.len() > 1 && members.iter().any(|member| member.check.has(Trait::Effect)) {
            all.push(Story { diagnostic: Cow::Owned(joined(&members, &site.accept_command, options)), site });
        } else {
            all.extend(members.into_iter().map(|member| Story { diagnostic: Cow::Borrowed(member), site }));
        }
    }
    for story in all.iter_mut().filter(|story| story.diagnostic.yaml.is_some()) {
        fit_yaml(story.diagnostic.to_mut(), story.site, options);
    }
    all.sort_by_cached_key(|Story { diagnostic, .. }| {
        (Reverse(diagnostic.level), diagnostic.check, Reverse(diagnostic.toll.clone()))
    });
    Stories { all, old_warnings: findings.iter().filter(|finding| is_old(finding)).count() }
}

/// `members` come worst first.
fn joined(members: &[&Diagnostic], accept: &str, options: TextOptions) -> Diagnostic {
    let mut story = members[0].clone();
    // One of each check comes first, so that a count never hides a kind of harm.
    let (same_entry, mut others): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
        members[1..].iter().partition(|other| fails_same_entry(&story, other));
    let examples: Vec<String> =
        same_entry.iter().filter_map(|other| other.example.as_ref()).map(code).collect();
    if !examples.is_empty() {
        story.notes.push(format!("it also fails at {}", list(&examples, options.most(MOST_TOLD))));
    }
    let mut seen = vec![story.check];
    others.sort_by_cached_key(|other| {
        seen.push(other.check);
        seen[..seen.len() - 1].contains(&other.check)
    });
    let (told, untold) = others.split_at(others.len().min(options.most(MOST_TOLD)));
    // The hazard's own note says it better.
    story.notes.retain(|note| {
        !told.iter().any(|other| note.starts_with(&format!("the cause is `{}`", other.check.name())))
    });
    for other in told {
        story.notes.push(format!("also {}: {}", other.check.name(), other.message));
        for reason in other.notes.iter().filter(|note| note.starts_with("reason: ")) {
            if !story.notes.contains(reason) {
                story.notes.push(reason.clone());
            }
        }
        let is_shown = |place: &crate::common::file::Place, story: &Diagnostic| {
            story.places().any(|shown| shown.line_key() == place.line_key())
        };
        if other.check.has(Trait::Cause) && !is_shown(&other.place, &story) {
            story = story.label(other.place.clone(), &other.mark);
        }
        if other.check == Check::ExpectationFailed && story.check != other.check {
            let entry =
                other.labels.iter().find(|label| !label.text.is_empty() && !is_shown(&label.place, &story));
            story.labels.extend(entry.cloned());
        }
    }
    story.toll = members.iter().filter_map(|member| member.toll.clone()).max();
    if let Some(toll) = story.toll.as_ref().filter(|toll| !story.notes.contains(&toll.sentence)) {
        story.notes.push(toll.sentence.clone());
    }
    if !untold.is_empty() {
        story.notes.push(format!(
            "and {} with this cause, which `--verbose` shows",
            count(untold.len(), "more finding")
        ));
    }
    let cure = cure_among(members);
    story.fixed_file = Some(cure.file_of_fix().clone());
    (story.help, story.fix, story.yaml, story.new_lines) =
        (cure.help.clone(), cure.fix.clone(), cure.yaml.clone(), cure.new_lines.clone());

    let undeclared = members.iter().filter(|member| member.check == Check::UndeclaredChange).count();
    let breaks_pages =
        members.iter().any(|member| matches!(member.check, Check::KnownUrlBlocked | Check::SiteBlocked));
    if cure.check == Check::UndeclaredChange && breaks_pages {
        // `accept` would leave the other finding standing.
        story.help = Some(
            "remove or narrow the rule; or, if these pages are meant to go, add to the expectations:".into(),
        );
    } else if cure.check == Check::UndeclaredChange && undeclared > 1 {
        (story.help, story.yaml) = (Some(format!("if this is meant, run `{accept}`")), None);
    } else if cure.check != Check::UndeclaredChange
        && undeclared > 0
        && (cure.yaml.is_none() || cure.fix.is_some())
    {
        let help = story.help.take().unwrap_or_default();
        let (help, colon) = help.strip_suffix(':').map_or((help.as_str(), ""), |help| (help, ":"));
        story.help = Some(format!("{help}; then declare what is left of the change with `{accept}`{colon}"));
    }
    story
}

/// Whether both are failures of one entry that meets several rules, so that their messages differ only in a URL.
fn fails_same_entry(story: &Diagnostic, other: &Diagnostic) -> bool {
    let is_told_by_entry = |finding: &Diagnostic| {
        let root = finding.root.as_ref();
        finding.check == Check::ExpectationFailed
            && root.is_some_and(|root| root.file.name != finding.place.file.name)
    };
    is_told_by_entry(story) && is_told_by_entry(other)
}

/// The finding whose help also ends the others.
fn cure_among<'a>(members: &[&'a Diagnostic]) -> &'a Diagnostic {
    // Narrowing a prefix does nothing for the pages that lie inside its folder.
    let explains_the_harm = |hazard: &Diagnostic| {
        let mut harms = members
            .iter()
            .filter(|member| member.check.has(Trait::Effect) && member.check != Check::UndeclaredChange);
        harms.all(|harm| harm.root.as_ref().is_some_and(|root| root.line_key() == hazard.place.line_key()))
    };
    let rank = |member: &Diagnostic| match member.check {
        _ if member.help.is_none() => 7,
        // It has taken over the cure of the hazard that explains it.
        Check::ExpectationFailed => 0,
        check if check.has(Trait::HarmsPages) && member.level == Level::Error => 1,
        check if check.has(Trait::Cause) && explains_the_harm(member) => 2,
        // A must-block entry declares the change, and gives up the pages too.
        Check::UndeclaredChange if member.yaml.as_ref().is_some_and(|yaml| yaml.starts_with("expect:")) => 3,
        Check::SiteBlocked | Check::KnownUrlBlocked => 4,
        Check::UndeclaredChange => 5,
        _ => 6,
    };
    members.iter().copied().min_by_key(|member| rank(member)).unwrap_or(members[0])
}

/// Makes the YAML work as pasted: whole, and without a key that the file has already.
fn fit_yaml(story: &mut Diagnostic, site: &Checked, options: TextOptions) {
    let Some(yaml) = story.yaml.take() else { return };
    let help = story.help.take().unwrap_or_default();
    if yaml.lines().count() > options.most(MOST_PASTED_LINES) || yaml.len() > options.most(MOST_PASTED_BYTES)
    {
        story.help = Some(format!("{} what `--verbose` prints", help.trim_end_matches(':')));
        return;
    }
    let under_key = |&(key, indent): &(&'static str, usize)| {
        Some((key, indent, yaml.strip_prefix(key)?.strip_prefix(":\n")?))
    };
    match site.list_indents.iter().find_map(under_key) {
        Some((key, indent, items)) => {
            story.help = Some(format!("{}, under `{key}`:", help.trim_end_matches(':')));
            story.yaml = Some(
                items
                    .lines()
                    .map(|line| format!("{:indent$}{}\n", "", line.strip_prefix("  ").unwrap_or(line)))
                    .collect(),
            );
        }
        None => (story.help, story.yaml) = (Some(help), Some(yaml)),
    }
}
