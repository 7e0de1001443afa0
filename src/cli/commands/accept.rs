//! `robotslint accept`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::evidence::Sources;
use super::judge::{Terms, judge};
use super::{init, snapshot};
use crate::analysis::Baselines;
use crate::cli::args::{AcceptArgs, Global, SiteArgs};
use crate::cli::context::Context;
use crate::cli::settings::{Settings, quoted};
use crate::cli::sites::{self, Presence, Target};
use crate::common::words::{code, list};
use crate::config::{self, Config, Directive, scalar};
use crate::report::{acceptance, safe};
use crate::review::Checked;
use crate::review::accept::{Accepted, Request, accept};
use crate::robots::{Provenance, Robots};

pub fn run(cx: &Context, args: &AcceptArgs, global: &Global) -> Result<String> {
    let existing =
        SiteArgs { config: args.sites.config.clone().filter(|path| path.exists()), ..args.sites.clone() };
    let mut settings = Settings::new(&args.sources, &existing)?.with_baselines(&args.baselines, global)?;
    // A branch's commits are judged one by one against HEAD, and all together against the live file.
    let adds_head = settings.base.is_none() && settings.against.is_empty() && cx.workspace.is_repository();
    if adds_head {
        settings.base = Some("HEAD".into());
    }
    // Whoever edits a hosted file need not be whoever runs this.
    let is_site_named = args.sites.config.is_some();
    settings.skips_hosted = !is_site_named;
    let selection = sites::find_with_baselines(cx, &settings, |_| Ok(()))?;
    selection.ensure_any()?;
    let is_skipped = |target: &&Target| target.presence == Presence::Unread && target.unreachable().is_none();
    let (skipped, targets): (Vec<_>, Vec<_>) = selection.sites.iter().partition(is_skipped);

    let only: Vec<Directive> = args.only.iter().map(|line| Directive::of(line)).collect();
    let mut plans: Vec<Plan<'_>> = Vec::new();
    for target in targets {
        refuse_partial(target, args)?;
        if !is_site_named && args.reason.is_some() {
            snapshot::refuse_vanished(target)?;
        }
        let path = config_path(target, args, &plans)?;
        let heading = target
            .path()
            .map(|robots| format!("robots: {}\n\n", scalar(&cx.workspace.path_from(&path, robots))));
        let request = Request {
            reason: args.reason.as_deref(),
            only: &only,
            prune: args.prune,
            heading: heading.as_deref().unwrap_or_default(),
        };
        let runs = if adds_head { apart(target.baselines.clone()) } else { vec![target.baselines.clone()] };
        let accepted =
            accept(target.config(), &target.robots, &runs, &request).map_err(|why| anyhow!(why))?;
        ensure!(
            accepted.file.is_none() || heading.is_some() || target.config().file.is_some(),
            "the source is no local file, so name the expectations file with --config"
        );
        plans.push(Plan { target, path, runs, accepted });
    }
    let lines = || plans.iter().flat_map(|plan| &plan.accepted.added).flat_map(|item| &item.lines);
    if let Some(unknown) =
        args.only.iter().find(|only| !lines().any(|line| Directive::of(&line.text) == Directive::of(only)))
    {
        bail!(
            "{} is no undeclared change\nhelp: give the whole line, as in `--only \"Disallow: /tmp/\"`",
            code(unknown)
        );
    }

    let mut output: Vec<String> = selection.remarks.iter().map(|remark| format!("note: {remark}")).collect();
    if let [first, ..] = skipped[..] {
        let names: Vec<&str> = skipped.iter().map(|target| target.name()).collect();
        let remark = format!("a hosted site is accepted only when --config names it: {}", list(&names, 4));
        let signs = |plan: &Plan<'_>| {
            plan.accepted.file.is_some()
                || args.reason.is_some() && snapshot::is_stale(plan.target).unwrap_or(true)
        };
        let example = quoted(first.config().name().as_ref());
        ensure!(
            plans.iter().any(signs),
            "nothing was accepted, since {remark}\nhelp: add, for example, `--config {example}`"
        );
        output.push(format!("note: {remark}"));
    }
    let mut sources = Sources::new(cx, &selection.tree, settings.is_offline);
    // Known pages only enrich the account, so a build that is missing does not stop it.
    sources.is_optional = true;
    for plan in &plans {
        // First, since it refuses what is no robots.txt, and nothing should be accepted for that.
        let snapshot = if args.reason.is_some() { snapshot::refresh(cx, plan.target)? } else { None };
        plan.write(cx)?;
        output.extend(acceptance::account(
            &plan.accepted,
            &plan.outcome(&mut sources)?,
            &plan.path.display().to_string(),
        ));
        output.extend(snapshot);
        if plan.target.presence == Presence::Deleted && plan.accepted.file.is_some() {
            output.push(format!(
                "Delete {} once this change is merged, since its site has no file.",
                plan.path.display()
            ));
        }
    }
    Ok(safe::lines(output))
}

/// What could not be compared may hold a change, or need an entry.
fn refuse_partial(target: &Target, args: &AcceptArgs) -> Result<()> {
    target.ensure_read()?;
    if let Some(finding) = target.unreachable() {
        bail!("{}\nhelp: `--offline` compares with HEAD instead", finding.message);
    }
    let name = &target.robots.file().name;
    ensure!(
        !args.prune || target.has_every_baseline() || target.config().accepts.is_empty(),
        "cannot tell which entries {name} still needs without every baseline\nhelp: leave out --offline, or give --base"
    );
    Ok(())
}

/// The deployed files and the base, as two runs. In one, what HEAD already has would be drift, and be left out.
fn apart(baselines: Baselines) -> Vec<Baselines> {
    let Baselines { deployed, base, other_parents } = baselines;
    let mut deployed = Baselines { deployed, ..Baselines::default() };
    // A Cloudflare section that the base holds is the site's own, and the run without the base must know that.
    if base.robots.as_ref().is_some_and(|robots| robots.has_section()) {
        for live in &mut deployed.deployed {
            *live = Robots::new(live.file().clone()).with_provenance(Provenance::Committed).into();
        }
    }
    [deployed, Baselines { base, other_parents, ..Baselines::default() }]
        .into_iter()
        .filter(Baselines::has_file)
        .collect()
}

/// The site's expectations file, or a free name for a new one. It stays out of the folder that is served.
fn config_path(target: &Target, args: &AcceptArgs, earlier: &[Plan<'_>]) -> Result<PathBuf> {
    if let Some(path) = &target.config_file.path {
        return Ok(path.clone());
    }
    let is_taken =
        |path: &PathBuf| earlier.iter().any(|plan| plan.path == *path && plan.accepted.file.is_some());
    if let Some(path) = &args.sites.config {
        ensure!(
            !is_taken(path),
            "several files have changes, and each needs its own expectations file\nhelp: name one, with --config"
        );
        return Ok(path.clone());
    }
    let folder = target.path().and_then(Path::parent).unwrap_or(Path::new(""));
    let words: Vec<_> = folder
        .iter()
        .map(|part| part.to_string_lossy())
        .filter(|part| !part.starts_with(['.', '/']))
        .collect();
    let names = [
        config::DEFAULT_NAME.to_owned(),
        format!("robotslint.{}.yaml", if words.is_empty() { "site".into() } else { words.join("-") }),
    ];
    let is_free = |path: &PathBuf| !is_taken(path) && !path.exists() && !path.with_extension("yml").exists();
    names
        .map(PathBuf::from)
        .into_iter()
        .find(is_free)
        .context("found no free name for a new expectations file\nhelp: name one with --config")
}

/// What to change in one expectations file.
struct Plan<'a> {
    target: &'a Target,
    path: PathBuf,
    runs: Vec<Baselines>,
    accepted: Accepted,
}

impl Plan<'_> {
    fn write(&self, cx: &Context) -> Result<()> {
        let Some(new) = &self.accepted.file else { return Ok(()) };
        let Some(old) = &self.target.config().file else {
            return init::create(cx, &self.path, &new.text(0..new.bytes.len()));
        };
        ensure!(
            cx.workspace.read_named(&self.path, config::SIZE_LIMIT)?.bytes == old.bytes,
            "{} is not UTF-8, or was just edited",
            old.name
        );
        cx.workspace.replace(&self.path, &new.bytes)
    }

    /// A check with the new entries, which shows what they hit and what is still wrong.
    fn outcome(&self, sources: &mut Sources<'_>) -> Result<Checked> {
        let amended = self.accepted.file.as_ref().and_then(|file| Config::parse(file).ok());
        let baselines = self.runs.first().cloned().unwrap_or_default();
        judge(
            self.target,
            amended.as_ref().unwrap_or(self.target.config()),
            baselines,
            sources,
            Terms::default(),
        )
    }
}
