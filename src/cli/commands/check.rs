//! `robotslint check`.

use anyhow::Result;

use super::evidence::Sources;
use super::fixes;
use super::judge::{Terms, judge};
use super::outcome::Outcome;
use super::publish::publish;
use crate::cli::args::{CheckArgs, Global};
use crate::cli::context::Context;
use crate::cli::settings::Settings;
use crate::cli::sites::{self, Target};
use crate::report::{Asides, Format, Job, Report};

pub fn run(cx: &Context, args: &CheckArgs, global: &Global) -> Result<Outcome> {
    let settings = Settings::new(&args.sources, &args.sites)?.with_baselines(&args.baselines, global)?;
    let report = report(cx, args, &if args.staged { settings.staged() } else { settings });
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

fn report(cx: &Context, args: &CheckArgs, settings: &Settings) -> Result<Report> {
    let prepare = if settings.is_staged { |_: &mut Target| Ok(()) } else { Target::compare_with_snapshot };
    let mut selection = sites::find_with_baselines(cx, settings, prepare)?;
    if !settings.is_staged {
        selection.ensure_any()?;
    }
    let mut asides = Asides { remarks: std::mem::take(&mut selection.remarks), ..Asides::default() };
    let mut sources = Sources::new(cx, &selection.tree, settings.is_offline);
    sources.add_named(&args.urls, selection.sites.len(), args.fixes().is_some())?;
    if let Some(up_to) = args.fixes() {
        fixes::apply(cx, &mut selection.sites, up_to, &mut sources, &mut asides)?;
    }

    let (mut strays, mut checked) = (std::mem::take(&mut selection.findings), Vec::new());
    for target in &selection.sites {
        let terms = Terms {
            allow_changes: args.allow_changes,
            accept_flags: selection.accept_flags(settings, target),
            strays: std::mem::take(&mut strays),
        };
        checked.push(judge(target, target.config(), target.baselines.clone(), &mut sources, terms)?);
    }
    asides.remarks.extend(sources.remarks());
    asides
        .remarks
        .extend(strays.iter().map(|finding| format!("{}: {}", finding.place.file.name, finding.message)));
    Ok(Report { job: Job::Check, sites: checked, asides, fail_on: args.output.fail_on })
}
