//! `robotslint verify`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use foldhash::HashMap;
use url::Url;

use super::exit::Exit;
use super::publish::publish;
use super::{judge, visit};
use crate::checks::Options;
use crate::checks::verify::Served;
use crate::checks::visit::{Visit, welcome_crawlers};
use crate::cli::args::VerifyArgs;
use crate::cli::context::Context;
use crate::cli::io::{Live, shown, side_by_side};
use crate::cli::settings::{ConfigChoice, Settings};
use crate::cli::sites::{self, Listing, Presence, Role, Target};
use crate::common::words::{count, list};
use crate::finding::Check;
use crate::pipeline;
use crate::report::Checked;
use crate::report::{Asides, Job, Report};
use crate::robots::robots_url;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// How many sites have their pages in memory at once.
const BATCH: usize = 8;

pub fn run(cx: &Context, args: &VerifyArgs) -> Result<Exit> {
    publish(cx, &args.output, poll(cx, args))
}

fn poll(cx: &Context, args: &VerifyArgs) -> Result<Report> {
    let mut remarks = Vec::new();
    let deployments = deployments(cx, args, &mut remarks)?;
    let (deadline, mut pause) = (Instant::now() + args.wait.unwrap_or_default(), FIRST_PAUSE);
    let answers = loop {
        let answers = cx.fetch_all(deployments.iter().flat_map(|deployment| &deployment.urls));
        let time_left = deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            break answers;
        }
        let Some(lag) = first_lag(&deployments, &answers)? else { break answers };
        let _progress = cx.console.progress(&format!("Waiting up to {} s more: {lag}", time_left.as_secs()));
        std::thread::sleep(pause.min(time_left));
        pause = (pause * 2).min(LONGEST_PAUSE);
    };

    // Pages and sitemaps are fetched once, when the wait is over.
    let (http, mut sites) = (&cx.http, Vec::new());
    for batch in deployments.chunks(BATCH) {
        let plans = batch
            .iter()
            .map(|deployment| deployment.plans(cx, args, &answers))
            .collect::<Result<Vec<_>>>()?;
        let _progress = cx.console.progress("Fetching the sitemaps and some pages");
        for (deployment, visits) in batch.iter().zip(side_by_side(&plans, |plans| visit::all(http, plans))) {
            sites.push(deployment.judge(&answers, visits, &mut remarks)?);
        }
    }
    let asides = Asides { remarks, ..Asides::default() };
    Ok(Report { job: Job::Verify, sites, asides, fail_on: args.output.fail_on })
}

/// A finding that a cache could explain.
fn first_lag(deployments: &[Deployment], answers: &HashMap<Url, Live>) -> Result<Option<String>> {
    for deployment in deployments.iter().filter(|deployment| deployment.target.presence != Presence::Unread) {
        let mut findings = deployment.judge(answers, Vec::new(), &mut Vec::new())?.diagnostics.into_iter();
        let lags = [Check::LiveMismatch, Check::LiveUnreachable, Check::SitemapRemoved];
        if let Some(finding) = findings.find(|finding| lags.contains(&finding.check)) {
            return Ok(Some(finding.message));
        }
    }
    Ok(None)
}

/// A site, and the URLs that should serve its file.
struct Deployment {
    target: Target,
    urls: Vec<Url>,
}

fn deployments(cx: &Context, args: &VerifyArgs, remarks: &mut Vec<String>) -> Result<Vec<Deployment>> {
    let (folders, urls): (Vec<PathBuf>, Vec<_>) = args.urls.iter().cloned().partition(|path| path.is_dir());
    let urls = urls.iter().map(|url| robots_url(&url.to_string_lossy()).map_err(|why| anyhow!(why)));
    let urls = urls.collect::<Result<Vec<_>>>()?;
    let mut targets = sites::find(cx, &settings(cx, args, folders)?)?;
    targets.sites.retain(|target| target.role != Role::IfChanged);
    targets.ensure_any()?;
    let serves = |target: &Target, url: &Url| hosts(target).iter().any(|host| host.origin() == url.origin());
    let is_only = targets.sites.len() == 1;
    if let Some(url) =
        urls.iter().find(|url| !is_only && !targets.sites.iter().any(|target| serves(target, url)))
    {
        bail!(
            "{} is the `live` host of none of the {}\nhelp: choose one with --config",
            shown(url),
            count(targets.sites.len(), "site")
        );
    }
    let (mut deployments, mut idle) = (Vec::new(), Vec::new());
    for mut target in targets.sites {
        let own: Vec<Url> = if urls.is_empty() {
            hosts(&target)
        } else {
            urls.iter().filter(|url| is_only || serves(&target, url)).cloned().collect()
        };
        if own.is_empty() {
            idle.push(target.config().name().to_owned());
            continue;
        }
        // To compare a hosted file with itself would prove nothing.
        if target.url().is_some_and(|url| own.contains(url))
            && target.presence != Presence::Unread
            && let Some(snapshot) = target.read_snapshot()?
        {
            target.robots = snapshot;
        }
        if crate::checks::lints::template(target.robots.file())
            .is_some_and(|found| !target.config().may_waive(found.check))
        {
            bail!("{} is a template\nhelp: name the built file with --source", target.robots.file().name);
        }
        deployments.push(Deployment { target, urls: own });
    }
    ensure!(
        !deployments.is_empty(),
        "there is no URL to verify\nhelp: name one, or set `live` in the expectations file"
    );
    if urls.is_empty() && !idle.is_empty() {
        remarks.push(format!("not verified, since there is no `live`: {}", list(&idle, 4)));
    }
    Ok(deployments)
}

/// Its `live` or, for a hosted site with none, its `robots`.
fn hosts(target: &Target) -> Vec<Url> {
    match &target.config().live[..] {
        [] => Vec::from_iter(target.url().filter(|_| target.stand_in().is_none()).cloned()),
        live => live.to_vec(),
    }
}

/// With `--source`, the folders serve only to find its one expectations file.
fn settings(cx: &Context, args: &VerifyArgs, mut folders: Vec<PathBuf>) -> Result<Settings> {
    let Some(source) = &args.source else { return Settings::new(&folders, &args.sites) };
    let mut settings = Settings::new(std::slice::from_ref(source), &args.sites)?;
    if settings.config == ConfigChoice::Found {
        folders.extend(folders.is_empty().then(PathBuf::new));
        let mut configs = Vec::new();
        for folder in &folders {
            configs.extend(Listing::below(&cx.workspace, folder, &settings.excluded)?.configs);
        }
        ensure!(configs.len() < 2, "found several expectations files\nhelp: choose one with --config");
        settings.config = configs.pop().map_or(ConfigChoice::Found, ConfigChoice::Named);
    }
    Ok(settings)
}

impl Deployment {
    /// One for each host that answered.
    fn plans<'a>(
        &'a self,
        cx: &Context,
        args: &VerifyArgs,
        answers: &'a HashMap<Url, Live>,
    ) -> Result<Vec<visit::VisitPlan<'a>>> {
        let target = &self.target;
        let crawlers =
            if args.as_crawlers { welcome_crawlers(target.config(), &target.robots)? } else { Vec::new() };
        if args.as_crawlers && crawlers.is_empty() {
            cx.console
                .warn("--as-crawlers asks as each crawler for which must-allow lists `/`, and there is none");
        }
        let plan = |host| {
            Some(visit::VisitPlan {
                host,
                robots: answers[host].baseline().ok()?,
                crawlers: crawlers.clone(),
            })
        };
        Ok(self.urls.iter().filter_map(plan).collect())
    }

    /// `visits` are those of [`Self::plans`], or none.
    fn judge(
        &self,
        answers: &HashMap<Url, Live>,
        visits: Vec<Visit>,
        remarks: &mut Vec<String>,
    ) -> Result<Checked> {
        let Self { target, urls } = self;
        if target.presence == Presence::Unread {
            return Ok(pipeline::unread(
                &judge::site(target, target.config())?,
                &Options::default(),
                target.findings.clone(),
            ));
        }
        let (mut findings, mut served, mut visits) =
            (target.findings.clone(), Vec::new(), visits.into_iter());
        for url in urls {
            let visit = answers[url].baseline().ok().and_then(|_| visits.next());
            remarks.extend(visit.iter().flat_map(|visit| visit.remarks.clone()));
            let (robots, instead) = match &answers[url] {
                Live::File(robots, delivery) => {
                    findings.extend_from_slice(delivery);
                    (robots, None)
                }
                Live::Page { robots, status, finding } => {
                    findings.push(finding.clone());
                    (robots, Some(format!("status {status} and something else")))
                }
                Live::Missing { robots, status } => {
                    remarks.push(format!("{} does not exist, which allows everything", shown(url)));
                    (robots, Some(format!("status {status}")))
                }
                Live::Unreachable(finding) => {
                    findings.push(finding.clone());
                    continue;
                }
            };
            served.push(Served { robots: robots.clone(), instead, visit });
        }
        Ok(pipeline::verify(target.config(), &target.robots, served, findings)?)
    }
}
