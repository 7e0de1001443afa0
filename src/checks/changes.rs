//! Puts the gate's rulings into words, and finds the other lines that a change loses.

use super::expectations::NearMisses;
use super::phrases;
use crate::common::file::Place;
use crate::common::side::Side;
use crate::common::words::{code, count};
use crate::finding::{AcceptCommand, Check, CostNote, Cure, Diagnostic, Level};
use crate::gate::{self, Comparison, Effect, LineEdit, OpenQuestion, Ruling};
use crate::robots::{Provenance, Verdict};
use crate::site::Site;

/// `comparisons` are those of the site's pairs.
pub fn findings(site: &Site<'_>, comparisons: &[Comparison], accept_flags: &str) -> Vec<Diagnostic> {
    let near_misses: Vec<NearMisses<'_>> = site.pairs.iter().map(|pair| NearMisses::new(&pair.new)).collect();
    let mut findings = Vec::new();
    for ruling in gate::rulings(site, comparisons) {
        let first = ruling.differences[0];
        let mut finding = undeclared_change(&ruling);
        if first.effect == Effect::Verdict(Verdict::Allowed)
            && first.lines.new.is_none()
            && ruling.moved.is_none()
        {
            finding = near_misses[ruling.position].explain(finding, &ruling.crawlers[0], &first.example);
        }
        if ruling.check == Check::LiveDrift {
            finding.message = format!(
                "{} differs from the base, so on deploy {}",
                ruling.comparison.old.name, finding.message
            );
            finding = finding.help("to keep what is live, copy its line into the file");
        }
        let accept = AcceptCommand { flags: accept_flags.into(), only: lines_to_name(site, &ruling) };
        findings.push(finding.if_meant([Cure { accept: Some(accept), ..Cure::default() }]));
    }
    for comparison in comparisons {
        findings.extend(comparison.undecided.iter().map(undecided));
        findings.extend(
            comparison.lost_lines("license").into_iter().map(|lost| licence_removed(comparison, lost)),
        );
        let sitemaps =
            comparison.lost_lines("sitemap").into_iter().map(|lost| sitemap_removed(comparison, lost));
        findings.extend(sitemaps.map(|finding| finding.help("put it back, unless the sitemap is no more")));
    }
    findings
}

/// `accept` signs what may have been edited on the server only when it is given the lines.
fn lines_to_name(site: &Site<'_>, ruling: &Ruling<'_>) -> Vec<String> {
    let may_be_drift =
        ruling.pair.old.provenance() == Provenance::Served && site.baselines.base.robots.is_none();
    if ruling.check != Check::LiveDrift && !may_be_drift {
        return Vec::new();
    }
    let signatures = gate::signatures(ruling.pair, ruling.differences.iter().copied());
    signatures.into_iter().map(|signature| signature.line.text).collect()
}

fn undeclared_change(ruling: &Ruling<'_>) -> Diagnostic {
    let Ruling { cause, crawlers, comparison, moved, .. } = ruling;
    let first = ruling.differences[0];
    let new_group = moved.as_ref().filter(|moved| moved.side == Side::New);
    let place = match (&first.lines.new, new_group) {
        (Some(line), _) => line.place.clone(),
        (None, Some(moved)) => moved.line.clone(),
        (None, None) => Place::whole(&comparison.new),
    };
    let mut finding = match &first.effect {
        Effect::Verdict(now) => changed_verdict(ruling, *now, place),
        Effect::Preference(shift) => {
            let for_all = gate::Difference { crawlers: crawlers.clone(), ..first.clone() };
            let finding = Diagnostic::new(ruling.check, place, phrases::preference(&for_all, shift));
            first.lines.old.iter().fold(finding.subject(shift.label.name()), |finding, old| {
                finding.label(old.place.clone(), "was stated here")
            })
        }
    };
    finding.causes = vec![cause.place.clone()];
    if let Some(moved) = moved {
        finding.root = Some(moved.line.clone());
        // One crawler's line must not stand for others that move with it.
        if crawlers.iter().all(|crawler| crawler.chain().any(|token| token == moved.token)) {
            finding.causes.push(moved.line.clone());
        }
    }
    finding.level(ruling.level).witness(crawlers.clone(), &first.example)
}

fn changed_verdict(ruling: &Ruling<'_>, now: Verdict, place: Place) -> Diagnostic {
    let Ruling { cause, crawlers, comparison, differences, .. } = ruling;
    let first = differences[0];
    let (side, line) = match &ruling.moved {
        Some(moved) if cause.side == Side::Old => (moved.side, format!("User-agent: {}", moved.token)),
        _ => (cause.side, cause.text.clone()),
    };
    let edit = format!("{} {}", if side == Side::New { "the new" } else { "removing" }, code(line));
    let message = format!("{edit} {} {} for {crawlers}", phrases::verb(now), phrases::urls(first));
    let mut finding = Diagnostic::new(ruling.check, place, message).subject(now.name());
    finding = match &first.lines.new {
        Some(rule) => finding.mark(format!("now {} by this", now.name())).showing(rule.agent_line.clone()),
        None => finding.mark("a crawler that is named here skips every rule under `*`"),
    };
    if let Some(rule) = &first.lines.old {
        finding = finding.label(rule.place.clone(), format!("was {} by this", (!now).name()));
    }
    if phrases::needs_example(first) {
        finding =
            finding.note(format!("one URL that would change, if the site has it: {}", code(&first.example)));
    }
    let lost: foldhash::HashSet<_> =
        differences.iter().filter_map(|change| Some(&change.lines.old.as_ref()?.text)).collect();
    if cause.side == Side::Old && lost.len() > 1 {
        finding = finding.note(format!("in all, {} no longer apply", count(lost.len(), "rule")));
    }
    let costliest = differences.iter().rev().max_by_key(|change| change.cost.rank()).unwrap_or(&first);
    finding.cost = phrases::cost_of(costliest, &comparison.known).map(|sentence| CostNote {
        clicks: costliest.cost.clicks,
        requests: costliest.cost.request_count(),
        sentence,
    });
    finding
}

pub fn undecided(question: &OpenQuestion) -> Diagnostic {
    let whether = question
        .line
        .as_ref()
        .map_or("a preference changes".into(), |line| format!("{} changes anything", code(line)));
    Diagnostic::undecided(question.place.clone(), &whether)
}

fn licence_removed(comparison: &Comparison, lost: &LineEdit) -> Diagnostic {
    let message =
        format!("{} is gone, and with it the terms on which the site may be used", code(&lost.text));
    Diagnostic::new(Check::UndeclaredChange, Place::whole(&comparison.new), message)
        .level(Level::Warning)
        .label(lost.place.clone(), "was here")
        .caused_by([lost.place.clone()])
        .help("put it back, unless the licence has ended")
}

pub fn sitemap_removed(comparison: &Comparison, lost: &LineEdit) -> Diagnostic {
    let message = format!("{} lacks {}", comparison.new.name, code(&lost.text));
    // In `verify` the line is in the repository, and it is the host that lacks it.
    if comparison.new.repository_path.is_none() && lost.place.file.repository_path.is_some() {
        return Diagnostic::new(Check::SitemapRemoved, lost.place.clone(), message);
    }
    Diagnostic::new(Check::SitemapRemoved, Place::whole(&comparison.new), message)
        .label(lost.place.clone(), "was here")
        .caused_by([lost.place.clone()])
}
