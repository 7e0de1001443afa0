//! `robotslint accept`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::baselines::{self, Gathering};
use super::target::{Standing, Target};
use super::targets::{Search, Targets};
use super::{Context, init, known_urls, snapshot};
use crate::analysis::{Baselines, Site};
use crate::cli::args::{AcceptArgs, BaselineArgs, SiteArgs};
use crate::common::words::code;
use crate::config::{self, Config, Directive, scalar};
use crate::report::{acceptance, safe};
use crate::review::accept::{Accepted, Request, accept};
use crate::review::{self, Checked, Gathered};
use crate::robots::{Provenance, Robots};

pub fn run(cx: &Context, args: &AcceptArgs) -> Result<String> {
    // A branch's commits are judged one by one against HEAD, and all together against the live file.
    let adds_head =
        args.baselines.base.is_none() && args.baselines.against.is_empty() && cx.workspace.is_repository();
    let flags = BaselineArgs {
        base: args.baselines.base.clone().or(adds_head.then(|| "HEAD".into())),
        ..args.baselines.clone()
    };
    let existing =
        SiteArgs { config: args.sites.config.clone().filter(|path| path.exists()), ..args.sites.clone() };
    let mut targets = Targets::find(
        cx,
        &args.sources,
        &existing,
        Search { base: flags.base.as_deref(), is_offline: flags.offline },
    )?;
    let gatherings = baselines::gather(cx, &mut targets, &flags)?;
    targets.ensure_any()?;

    let only: Vec<Directive> = args.only.iter().map(|line| Directive::of(line)).collect();
    let mut plans: Vec<Plan<'_>> = Vec::new();
    for (target, gathering) in targets.sites.iter().zip(gatherings) {
        refuse_partial(target, &gathering, args)?;
        let path = config_path(target, args, &plans)?;
        let heading = target
            .path
            .as_ref()
            .map(|robots| format!("robots: {}\n\n", scalar(&init::path_from(cx, &path, robots))));
        let request = Request {
            reason: args.reason.as_deref(),
            only: &only,
            prune: args.prune,
            heading: heading.as_deref().unwrap_or_default(),
        };
        let runs = if adds_head { apart(gathering.baselines) } else { vec![gathering.baselines] };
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

    let mut output: Vec<String> = targets.remarks.iter().map(|remark| format!("note: {remark}")).collect();
    for plan in &plans {
        // First, since it refuses what is no robots.txt, and nothing should be accepted for that.
        let snapshot = if args.reason.is_some() { snapshot::refresh(cx, plan.target)? } else { None };
        plan.write(cx)?;
        output.extend(acceptance::account(
            &plan.accepted,
            &plan.outcome(cx, flags.offline)?,
            &plan.path.display().to_string(),
        ));
        output.extend(snapshot);
        if plan.target.standing == Standing::Deleted && plan.accepted.file.is_some() {
            output.push(format!(
                "Delete {} once this change is merged, since its site has no file.",
                plan.path.display()
            ));
        }
    }
    Ok(safe::lines(output))
}

/// What could not be compared may hold a change, or need an entry.
fn refuse_partial(target: &Target, gathering: &Gathering, args: &AcceptArgs) -> Result<()> {
    if let Some(finding) = gathering.unreachable() {
        bail!("{}\nhelp: `--offline` compares with HEAD instead", finding.message);
    }
    let name = &target.robots.file().name;
    ensure!(
        !args.prune || gathering.is_complete() || target.config().accepts.is_empty(),
        "cannot tell which entries {name} still needs without every baseline\nhelp: leave out --offline, or give --base"
    );
    Ok(())
}

/// The deployed files and the base, as two runs. In one, what HEAD already has would be drift, and be left out.
fn apart(baselines: Baselines) -> Vec<Baselines> {
    let Baselines { deployed, base, .. } = baselines;
    let mut deployed = Baselines { deployed, ..Baselines::default() };
    // A Cloudflare section that the base holds is the site's own, and the run without the base must know that.
    if base.robots.as_ref().is_some_and(|robots| robots.has_section()) {
        for live in &mut deployed.deployed {
            *live = Robots::new(live.file().clone()).with_provenance(Provenance::Committed).into();
        }
    }
    [deployed, Baselines { base, ..Baselines::default() }].into_iter().filter(Baselines::has_file).collect()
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
    let folder = target.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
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
    fn outcome(&self, cx: &Context, is_offline: bool) -> Result<Checked> {
        let amended = self.accepted.file.as_ref().and_then(|file| Config::parse(file).ok());
        let (target, baselines) = (self.target, self.runs.first().cloned().unwrap_or_default());
        let site = Site::new(amended.as_ref().unwrap_or(target.config()), target.robots.clone(), baselines)?;
        // Known pages only enrich the account, so a build that is missing does not stop it.
        let (targets, sites) = (std::slice::from_ref(target), std::slice::from_ref(&site));
        let known =
            known_urls::gather(cx, targets, sites, &[], is_offline, &mut Vec::new()).unwrap_or_default();
        let evidence = known.into_iter().next().map(|known| known.evidence).unwrap_or_default();
        Ok(review::check(&site, &evidence, Gathered::default()))
    }
}
