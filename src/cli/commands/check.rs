//! `robotslint check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::baselines::{self, Gathering};
use super::publish::publish;
use super::target::Standing;
use super::targets::{Search, Targets};
use super::{Context, Outcome, fixes, known_urls, staged};
use crate::cli::args::{BaselineArgs, CheckArgs};
use crate::cli::io::Source;
use crate::report::{Asides, Format, Job, Report};
use crate::review::{self, Checked, Gathered};

pub fn run(cx: &Context, args: &CheckArgs) -> Result<Outcome> {
    let report = if args.staged { of_index(cx, args) } else { of_working_tree(cx, args) };
    // The hook runs on every commit, so with no site to check it prints only what it leaves to CI.
    if let Ok(report) = &report
        && report.sites.is_empty()
        && matches!(args.output.format, Format::Text | Format::Concise)
        && args.output.reports.is_empty()
    {
        return cx.console.print(report.remarks(cx.console.options)).map(|()| Outcome::Clean);
    }
    publish(cx, &args.output, report)
}

fn of_working_tree(cx: &Context, args: &CheckArgs) -> Result<Report> {
    let is_url = |source: &PathBuf| matches!(Source::parse(source), Ok(Source::Url(_)));
    ensure!(
        !args.baselines.offline || !args.sources.iter().any(is_url),
        "a URL cannot be checked with --offline"
    );
    let search = Search { base: args.baselines.base.as_deref(), is_offline: args.baselines.offline };
    let mut targets = Targets::find(cx, &args.sources, &args.sites, search)?;
    for target in targets.sites.iter_mut().filter(|target| target.standing != Standing::StandIn) {
        target.compare_with_snapshot()?;
    }
    let gatherings = baselines::gather(cx, &mut targets, &args.baselines)?;
    targets.ensure_any()?;
    report(cx, args, targets, gatherings)
}

fn of_index(cx: &Context, args: &CheckArgs) -> Result<Report> {
    let Some(mut targets) = staged::targets(cx, &args.sources, &args.sites)? else {
        return report(cx, args, Targets::default(), Vec::new());
    };
    let against = BaselineArgs { base: Some("HEAD".into()), offline: true, ..args.baselines.clone() };
    let mut gatherings = baselines::gather(cx, &mut targets, &against)?;
    for head in cx.with_git(&cx.workspace.root, |git| git.merge_heads())? {
        for (gathering, parent) in gatherings.iter_mut().zip(baselines::versions_at(cx, &head, &mut targets)?)
        {
            gathering.baselines.other_parents.push(parent);
        }
    }
    report(cx, args, targets, gatherings)
}

fn report(
    cx: &Context,
    args: &CheckArgs,
    mut targets: Targets,
    gatherings: Vec<Gathering>,
) -> Result<Report> {
    let mut asides = Asides { remarks: std::mem::take(&mut targets.remarks), ..Asides::default() };
    let named_urls = known_urls::named(cx, &args.urls)?;
    let is_offline = args.baselines.offline || args.staged;
    if let Some(up_to) = args.fixes() {
        fixes::apply(cx, &mut targets.sites, up_to, &named_urls, is_offline, &mut asides)?;
    }
    let sites = targets.sites.iter().zip(&gatherings).map(|(target, gathering)| gathering.site(target));
    let sites = sites.collect::<Result<Vec<_>>>()?;
    let known = known_urls::gather(cx, &targets.sites, &sites, &named_urls, is_offline, &mut asides.remarks)?;

    // What belongs to no site is reported with the first.
    let (mut unowned, mut checked) = (targets.findings, Vec::new());
    for (((target, site), gathering), known) in targets.sites.iter().zip(&sites).zip(gatherings).zip(known) {
        let has_every_baseline = gathering.is_complete();
        let findings =
            [target.findings.clone(), gathering.findings, known.findings, std::mem::take(&mut unowned)]
                .concat();
        let outcome = review::check(
            site,
            &known.evidence,
            Gathered {
                findings,
                has_every_baseline,
                allow_changes: args.allow_changes,
                accept_flags: accept_flags(args),
            },
        );
        checked.push(Checked { skipped: gathering.skipped, snapshot: target.snapshot.clone(), ..outcome });
    }
    asides.remarks.extend(
        unowned.into_iter().map(|finding| format!("{}: {}", finding.place.file.name, finding.message)),
    );
    Ok(Report { job: Job::Check, sites: checked, asides, fail_on: args.output.fail_on })
}

/// With no flags `accept` compares with HEAD, and so finds nothing on a branch whose change is committed.
fn accept_flags(args: &CheckArgs) -> String {
    let text = |path: &PathBuf| path.to_string_lossy().into_owned();
    let mut flags = String::new();
    let mut add = |flag: &str, value: &str| {
        // The command will be pasted into a shell, and a URL can hold a password.
        let is_plain = !value.starts_with(['-', '~'])
            && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:~".contains(c));
        flags += &format!(" {flag}{}", if is_plain { value } else { "VALUE" });
    };
    args.sources.iter().for_each(|source| add("", &text(source)));
    args.sites.config.iter().for_each(|config| add("--config ", &text(config)));
    args.baselines.against.iter().for_each(|source| add("--against ", &text(source)));
    args.baselines.base.iter().for_each(|revision| add("--base ", revision));
    flags
}
