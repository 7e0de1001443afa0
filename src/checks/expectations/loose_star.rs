//! Advice for an entry whose star or placeholder takes in more than its author meant.
//!
//! `*` crosses slashes, so `/products/*` meets every floating rule, such as `/*cron.php`, at some absurd URL.

use super::failure::FailedEntry;
use crate::common::file::Edit;
use crate::common::words::{code, count};
use crate::common::yaml::{Field, scalar};
use crate::config::{self, Config, Entry};
use crate::finding::{Cure, Diagnostic, YamlEdit, YamlFix};

use crate::robots::Robots;
use crate::robots::Verdict;
use crate::robots::pattern;
use crate::site::Site;

/// The widest first, since it guards the most.
const PLACEHOLDERS: [&str; 2] = ["<path>", "<slug>"];

/// Gives the findings of one entry that fail only at such URLs one story, and one cure for them all.
pub fn advise(site: &Site<'_>, robots: &Robots, failures: &[FailedEntry<'_>], findings: &mut [Diagnostic]) {
    let entry = &site.config.entries[failures[0].entry];
    if !entry.alternatives.iter().any(|alternative| alternative.contains(['*', '<'])) {
        return;
    }
    let floating: Vec<usize> =
        (0..failures.len()).filter(|&at| is_by_floating_rule(site, robots, &failures[at])).collect();
    let loose: Vec<&FailedEntry<'_>> = floating.iter().map(|&at| &failures[at]).collect();
    if loose.is_empty() {
        return;
    }
    let rules = loose.iter().filter_map(|failure| failure.rule.as_ref());
    let except = rules
        .map(|rule| config::entry_for_rule(&robots.spell_value(rule), Verdict::Blocked))
        .collect::<Option<Vec<_>>>();
    // The trial drops a placeholder that some floating rule still cuts, which is then a real hazard.
    let narrower = narrower_entries(entry).into_iter().map(|text| rewriting(entry, &text));
    let ways = Vec::from_iter(narrower.chain(except.and_then(|urls| excepting(site.config, entry, urls))));
    for &at in &floating {
        let finding = &mut findings[at];
        finding
            .notes
            .push("`*` in an entry also matches slashes and dots, so the site may have no such URL".into());
        finding.if_meant = ways.iter().cloned().map(Cure::of_yaml).collect();
        if loose.len() > 1 {
            finding.root = Some(site.config.place(&entry.span));
            finding.notes.push(format!(
                "the entry meets {} that can match anywhere in a URL",
                count(loose.len(), "rule")
            ));
        }
    }
}

fn rewriting(entry: &Entry, text: &str) -> YamlFix {
    let instruction = format!("write {} in place of the entry {}", code(text), code(&entry.text));
    YamlFix { edit: YamlEdit::Replace(Edit::new(entry.span.clone(), scalar(text))), instruction, text: None }
}

/// `None` for an item in braces, which has no room for a line.
fn excepting(config: &Config, entry: &Entry, urls: Vec<String>) -> Option<YamlFix> {
    let (file, at) = (config.file.as_ref()?, entry.item_start);
    let before = file.text(file.line_at(at).start..at);
    let indent = before.chars().all(|c| matches!(c, ' ' | '-')).then(|| " ".repeat(before.len()))?;
    let text = Field::Texts(urls).block("except", &indent);
    let edit = YamlEdit::Replace(Edit::new(at..at, format!("{}{indent}", text.trim_start())));
    Some(YamlFix {
        edit,
        instruction: format!("add the YAML below to the item of {}", code(&entry.text)),
        text: Some(text),
    })
}

/// Whether the rule starts outside the entry and reaches into it with a star, at no page that is known.
fn is_by_floating_rule(site: &Site<'_>, robots: &Robots, failure: &FailedEntry<'_>) -> bool {
    let Some(rule) = failure.rule.as_ref().filter(|_| !failure.is_known) else { return false };
    let policy = robots.policy(failure.first);
    let own = site.config.patterns(policy.dialect()).glob(failure.pattern);
    policy.ranks_of(rule).map(|rank| policy.index().glob(rank)).all(|glob| {
        glob.trim_end_matches('*').contains('*')
            && !pattern::matches(glob, own)
            && pattern::head(glob).len() <= pattern::head(own).len()
    })
}

/// The entry with each placeholder in turn in place of its last star.
fn narrower_entries(entry: &Entry) -> Vec<String> {
    let Some((before, after)) = entry.text.rsplit_once('*').filter(|_| entry.verdict.allows()) else {
        return Vec::new();
    };
    let before = before.trim_end_matches('*');
    PLACEHOLDERS.iter().map(|placeholder| format!("{before}{placeholder}{after}")).collect()
}
