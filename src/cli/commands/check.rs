//! `robotslint check`.

use anyhow::Result;

use super::evidence::Sources;
use super::exit::Exit;
use super::fixes;
use super::judge::{Terms, judge};
use super::publish::publish;
use crate::checks::Options;
use crate::cli::args::{CheckArgs, Global};
use crate::cli::context::Context;
use crate::cli::settings::Settings;
use crate::cli::sites::{self, Target};
use crate::edit::cures::Shown;
use crate::finding::Level;
use crate::report::{Asides, Format, Job, Report};

pub fn run(cx: &Context, args: &CheckArgs, global: &Global) -> Result<Exit> {
    let settings = Settings::new(&args.sources, &args.sites)?.with_baselines(&args.baselines, global)?;
    let report = report(cx, args, &if args.staged { settings.staged() } else { settings });
    // The hook runs on every commit, so with no site to check it prints only what it leaves to CI.
    if let Ok(report) = &report
        && report.sites.is_empty()
        && matches!(args.output.format, Format::Text | Format::Concise)
        && args.output.reports.is_empty()
    {
        return cx.console.print(report.remarks(cx.console.options)).map(|()| Exit::Clean);
    }
    publish(cx, &args.output, report)
}

fn report(cx: &Context, args: &CheckArgs, settings: &Settings) -> Result<Report> {
    let prepare = if settings.is_staged { |_: &mut Target| Ok(()) } else { Target::compare_with_snapshot };
    let mut selection = sites::find_with_baselines(cx, settings, prepare)?;
    if !settings.is_staged {
        selection.ensure_any()?;
    }
    let mut asides = Asides { remarks: std::mem::take(&mut selection.remarks), ..Asides::default() };
    let mut sources = Sources::new(cx, &selection.tree, settings.is_offline);
    sources.add_named(&args.urls, selection.sites.len(), args.fixes().is_some() || args.add_ignores)?;
    if let Some(url) = &args.crawl {
        sources.crawl_from(url, selection.sites.len())?;
    }
    if let Some(fixes) = args.fixes() {
        fixes::apply(cx, &mut selection.sites, fixes, &mut sources, &mut asides)?;
    }

    let (mut strays, mut checked) = (std::mem::take(&mut selection.findings), Vec::new());
    for target in &selection.sites {
        let amended =
            if args.add_ignores { fixes::add_ignores(cx, target, &mut sources, &mut asides)? } else { None };
        let options = Options {
            has_every_baseline: target.has_every_baseline(),
            allow_changes: args.allow_changes,
            accept_flags: selection.accept_flags(settings, target),
        };
        let terms = Terms { options, shown: shown(cx, args), strays: std::mem::take(&mut strays) };
        checked.push(judge(target, amended.as_ref().unwrap_or(target.config()), &mut sources, terms)?);
    }
    asides.remarks.extend(sources.remarks());
    asides
        .remarks
        .extend(strays.iter().map(|finding| format!("{}: {}", finding.place.file.name, finding.message)));
    Ok(Report { job: Job::Check, sites: checked, asides, fail_on: args.output.fail_on })
}

/// A cure is tried only if some output will show it.
fn shown(cx: &Context, args: &CheckArgs) -> Shown {
    let is_brief = !cx.console.options.is_verbose && args.output.fail_on == Level::Error;
    match args.output.format {
        _ if !args.output.reports.is_empty() => Shown::All,
        Format::Concise => Shown::Nothing,
        Format::Text if is_brief => Shown::Leading,
        _ => Shown::All,
    }
}
