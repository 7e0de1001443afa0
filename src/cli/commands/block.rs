//! `robotslint block`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::config_writer::ConfigWriter;
use super::evidence::Sources;
use super::exit::Exit;
use super::tidy::{editable_path, replace};
use crate::checks::Options;
use crate::cli::args::BlockArgs;
use crate::cli::context::Context;
use crate::cli::settings::Settings;
use crate::cli::sites::{self, Target};
use crate::common::file::File;
use crate::common::words::list;
use crate::edit::block::{BlockRequest, Blocked, block};
use crate::edit::cures::Shown;
use crate::finding::{Age, Diagnostic, Level};
use crate::pipeline;
use crate::report::{changes, safe};
use crate::robots::Robots;
use crate::site::{Baselines, Site};

pub fn run(cx: &Context, args: &BlockArgs) -> Result<Exit> {
    let mut settings = Settings::new(&[], &args.sites)?;
    (settings.is_offline, settings.skips_hosted) = (args.offline, true);
    let mut selection = sites::find(cx, &settings)?;
    selection.drop_unchanged();
    selection.ensure_any()?;
    let [target] = &selection.sites[..] else {
        let names: Vec<&str> = selection.sites.iter().map(Target::name).collect();
        bail!(
            "there are several sites: {}\nhelp: name one with --config, or run this in its folder",
            list(&names, 4)
        );
    };
    target.ensure_read()?;

    let (config, writer) = (target.config(), ConfigWriter::new(cx, target, None, &[])?);
    let request = BlockRequest {
        paths: &args.paths,
        crawlers: &args.crawlers,
        reason: args.reason.as_deref(),
        heading: &writer.heading,
        lists: Some(&|path| target.config_file.read_list(path)),
    };
    let mut blocked = block(config, target.robots.file(), &request).map_err(anyhow::Error::msg)?;
    blocked.config.take_if(|_| args.sites.no_config);

    let mut sources = Sources::new(cx, &selection.tree, args.offline);
    // Known pages only give the cost, so a build that is missing does not stop the edit.
    sources.is_optional = true;
    sources.add_named(&args.urls, 1, false)?;
    let (name, is_edited) = (target.name(), blocked.robots.bytes != target.robots.file().bytes);
    let account = if is_edited {
        account(cx, target, &blocked, &mut sources)?
    } else {
        format!("{} blocks that already.\n", safe::line(name))
    };
    sources.remarks().iter().for_each(|remark| cx.console.note(remark));

    let path = editable_path(cx, target).filter(|_| is_edited);
    let is_manual = is_edited && path.is_none();
    let mut lines = Vec::new();
    if args.dry_run || is_manual {
        if blocked.config.is_some() {
            let addition = config.addition(blocked.item);
            lines.push(format!("To declare it, {}:", addition.instruction));
            lines.extend(addition.text.iter().flat_map(|yaml| yaml.lines().map(String::from)));
        }
        lines.push(if is_manual {
            format!(
                "Nothing was written, since {name} is built or hosted. Make the edit above at its source."
            )
        } else {
            "Nothing was written.".into()
        });
    } else {
        write(cx, target, path, &writer, &blocked)?;
        lines.extend(path.map(|_| format!("Edited {name}.")));
        lines.extend(blocked.config.map(|_| format!("Added the expectation to {}.", writer.path.display())));
    }
    cx.console.print(account + &safe::lines(lines)).map(|()| Exit::Clean)
}

/// The change and its cost, and what `check` will now find.
fn account(cx: &Context, target: &Target, blocked: &Blocked, sources: &mut Sources<'_>) -> Result<String> {
    let config = blocked.config.as_ref().unwrap_or(target.config());
    let read = |file| Arc::new(Robots::new(file).with_provenance(target.robots.provenance()));
    let old = File::new(format!("the old {}", target.name()), None, target.robots.file().bytes.clone());
    let site = Site::new(config, read(blocked.robots.clone()), Baselines::against(read(old)))?;
    let evidence = sources.read(target, &site)?.evidence;
    let checked = pipeline::check(&site, &evidence, &Options::default(), Shown::Nothing, Vec::new());
    let comparison = checked.comparisons.first().context("the edit could not be compared")?;
    let is_due = |finding: &&Diagnostic| {
        finding.level > Level::Note && (finding.age == Age::New || finding.hits.is_some())
    };
    let findings = checked.diagnostics.iter().filter(is_due).take(cx.console.options.most(5));
    let findings = findings.map(|finding| {
        format!("`check` will report {}[{}]: {}", finding.level.name(), finding.check.name(), finding.message)
    });
    Ok(changes::text(comparison, "every crawler", cx.console.options) + &safe::lines(findings))
}

/// Both files, or neither.
fn write(
    cx: &Context,
    target: &Target,
    path: Option<&Path>,
    writer: &ConfigWriter<'_>,
    blocked: &Blocked,
) -> Result<()> {
    let (old, new) = (target.robots.file(), &blocked.robots);
    if let Some(path) = path {
        replace(cx, path, old, new)?;
    }
    let written = blocked.config.as_ref().map_or(Ok(()), |amended| writer.write(cx, amended));
    if let Some(path) = path.filter(|_| written.is_err()) {
        replace(cx, path, new, old)?;
    }
    written
}
