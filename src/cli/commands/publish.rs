//! Writes a report in each format that was asked for.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::exit::Exit;
use crate::cli::args::{OutputArgs, ReportFile};
use crate::cli::console::Mistakes;
use crate::cli::context::Context;
use crate::report::Checked;
use crate::report::{Format, Job, Report, TextOptions};

/// Mistakes in an expectations file stay an error, but they reach the machine formats too.
pub fn publish(cx: &Context, args: &OutputArgs, report: Result<Report>) -> Result<Exit> {
    let error = match report {
        Ok(report) => return write(cx, args, &report).map(|()| Exit::failing_if(report.fails())),
        Err(error) => error,
    };
    if let Some(Mistakes(mistakes)) = error.downcast_ref() {
        let site = Checked {
            file: mistakes[0].place.file.clone(),
            diagnostics: mistakes.clone(),
            ..Checked::default()
        };
        write(
            cx,
            args,
            &Report {
                job: Job::Refused,
                sites: vec![site],
                asides: Default::default(),
                fail_on: args.fail_on,
            },
        )?;
    }
    Err(error)
}

fn write(cx: &Context, args: &OutputArgs, report: &Report) -> Result<()> {
    if report.job != Job::Refused || !matches!(args.format, Format::Text | Format::Concise) {
        cx.console.print(report.render(args.format, cx.console.options))?;
    }
    if report.job != Job::Refused && matches!(args.format, Format::Sarif | Format::Gitlab | Format::Junit) {
        cx.console.tell(&report.footer(cx.console.error_options));
    }
    for ReportFile { format, path } in &args.reports {
        let text = report.render(
            *format,
            TextOptions { is_verbose: cx.console.options.is_verbose, ..TextOptions::default() },
        );
        save(cx, report, path, &text)
            .with_context(|| format!("cannot write the report {}", path.display()))?;
    }
    Ok(())
}

fn save(cx: &Context, report: &Report, path: &Path, text: &str) -> Result<()> {
    let real = cx.workspace.resolve_named(path)?;
    if let Ok(existing) = real.canonicalize() {
        let inputs = report.sites.iter().flat_map(|site| {
            site.comparisons
                .iter()
                .map(|comparison| &comparison.old)
                .chain([&site.file])
                .chain(&site.config)
                .chain(&site.snapshot)
        });
        let mut inputs = inputs.map(|file| PathBuf::from(&file.name)).chain(cx.url_lists.borrow().clone());
        ensure!(
            !inputs.any(|input| input.canonicalize().is_ok_and(|input| input == existing)),
            "it is an input of this run"
        );
    }
    Ok(std::fs::write(real, text)?)
}
