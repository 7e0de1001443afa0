//! `robotslint accept`.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::config_writer::ConfigWriter;
use super::evidence::Sources;
use super::judge::{Terms, judge};
use super::snapshot;
use crate::checks::Options;
use crate::checks::repository::copies::are_interchangeable;
use crate::cli::args::{AcceptArgs, Global, SiteArgs};
use crate::cli::context::Context;
use crate::cli::io::Source;
use crate::cli::settings::{Settings, quoted};
use crate::cli::sites::{self, Presence, Target};
use crate::common::words::{code, list};
use crate::config::Config;
use crate::edit::accept::{AcceptRequest, Accepted, accept};
use crate::edit::cures::Shown;
use crate::finding::{Check, Level};
use crate::pipeline;
use crate::report::{Checked, acceptance, safe};
use crate::robots::{Directive, Provenance, Robots};
use crate::site::{Baselines, Site};

const SNAPSHOT_KEPT: &str = "The snapshot is left as it is, since a new one would hide the pages that are blocked. `robotslint check` says how to give them up.";

/// What to change in one expectations file.
struct Plan<'a> {
    target: &'a Target,
    writer: ConfigWriter<'a>,
    accepted: Accepted,
}

pub fn run(cx: &Context, args: &AcceptArgs, global: &Global) -> Result<String> {
    let existing =
        SiteArgs { config: args.sites.config.clone().filter(|path| path.exists()), ..args.sites.clone() };
    let mut settings = Settings::new(&args.sources, &existing)?.with_baselines(&args.baselines, global)?;
    // HEAD tells the author's edits from those that were made on the server.
    let is_url = |source: &std::path::PathBuf| matches!(Source::parse(source), Ok(Source::Url(_)));
    let sees_server = settings.against.is_empty() || settings.against.iter().any(is_url);
    let adds_head = settings.base.is_none() && sees_server && cx.workspace.is_repository();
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
        let changed = plans.iter().filter(|plan| plan.accepted.config.is_some());
        let taken = Vec::from_iter(changed.map(|plan| plan.writer.path.as_path()));
        let writer = ConfigWriter::new(cx, target, args.sites.config.as_deref(), &taken)?;
        let request = AcceptRequest {
            reason: args.reason.as_deref(),
            only: &only,
            prune: args.prune,
            heading: &writer.heading,
        };
        // If the server has an earlier commit's file, all that came since is the branch's own.
        let is_all_own = adds_head && !is_edited_on_server(cx, target)?;
        let runs = if is_all_own { apart(target.baselines.clone()) } else { vec![target.baselines.clone()] };
        let accepted =
            accept(target.config(), &target.robots, &runs, &request).map_err(|why| anyhow!(why))?;
        if accepted.config.is_some() {
            writer.ensure_writable(cx)?;
        }
        plans.push(Plan { target, writer, accepted });
    }
    let lines = || plans.iter().flat_map(|plan| &plan.accepted.added).map(|signature| &signature.line);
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
            plan.accepted.config.is_some()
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
        let Plan { target, writer, accepted } = plan;
        let config = accepted.config.as_ref().unwrap_or(target.config());
        // A check with the new entries shows what they hit, and what is still wrong.
        let outcome =
            judge(target, config, &mut sources, Terms { shown: Shown::Nothing, ..Terms::default() })?;
        // Before the entries, since it refuses what is no robots.txt, and nothing should be accepted for that.
        let snapshot = match args.reason {
            None => None,
            Some(_) if would_hide_harm(target, config, &outcome, &mut sources)? => {
                Some(SNAPSHOT_KEPT.to_owned())
            }
            Some(_) => snapshot::refresh(cx, target)?,
        };
        if let Some(amended) = &accepted.config {
            writer.write(cx, amended)?;
        }
        let flags = selection.accept_flags(&settings, target);
        output.extend(acceptance::account(accepted, &outcome, &writer.path.display().to_string(), &flags));
        output.extend(snapshot);
        if plan.target.presence == Presence::Deleted && plan.accepted.config.is_some() {
            output.push(format!(
                "Delete {} once this change is merged, since its site has no file.",
                writer.path.display()
            ));
        }
    }
    Ok(safe::lines(output))
}

/// A hosted site's snapshot is its only baseline, and a crawl skips what that blocks too.
fn would_hide_harm(
    target: &Target,
    config: &Config,
    outcome: &Checked,
    sources: &mut Sources<'_>,
) -> Result<bool> {
    let harm = |checked: &Checked| {
        let findings = checked.diagnostics.iter();
        findings
            .filter(|finding| (finding.check, finding.level) == (Check::KnownUrlBlocked, Level::Error))
            .count()
    };
    if target.url().is_none() || config.snapshot.is_none() || harm(outcome) == 0 {
        return Ok(false);
    }
    let site = Site::alone(config, target.robots.clone())?;
    let evidence = sources.read(target, &site)?.evidence;
    Ok(harm(&pipeline::check(&site, &evidence, &Options::default(), Shown::Nothing, Vec::new()))
        < harm(outcome))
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

/// Whether a host serves anything but what git had just before the commits that declare nothing.
fn is_edited_on_server(cx: &Context, target: &Target) -> Result<bool> {
    let served = target
        .baselines
        .deployed
        .iter()
        .filter(|live| live.provenance() == Provenance::Served && !live.bytes().is_empty());
    let mut unmatched: Vec<_> = served.collect();
    let committed = target.config_file.snapshot_path().or_else(|| target.path().map(Into::into));
    let workspace = &target.config_file.workspace;
    let Some(path) =
        committed.and_then(|path| workspace.repository_path(&path)).filter(|_| !unmatched.is_empty())
    else {
        return Ok(false);
    };
    let config_path = target.config_file.path.as_ref().and_then(|path| workspace.repository_path(path));
    cx.with_git(&workspace.root, |git| {
        let declaring = config_path.map(|path| git.commits_touching(&path)).transpose()?.unwrap_or_default();
        for commit in git.commits_touching(&path)? {
            let Some(version) = git.read(&commit, &path)?.map(|bytes| Arc::new(Robots::parse(bytes))) else {
                continue;
            };
            let is_version = |live: &Arc<Robots>| are_interchangeable(target.config(), live, &version);
            unmatched.retain(|live| {
                !is_version(live) && !live.without_section().is_some_and(|own| is_version(&own.into()))
            });
            // What came with its declarations may have been live, and been rolled back on the server.
            if unmatched.is_empty() || declaring.contains(&commit) {
                break;
            }
        }
        Ok(!unmatched.is_empty())
    })
}
