//! `robotslint verify`.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use foldhash::HashMap;
use url::Url;

use super::publish::publish;
use super::target::{Standing, Target};
use super::targets::{Search, Targets};
use super::{Context, Outcome, visit};
use crate::cli::args::{SiteArgs, VerifyArgs};
use crate::cli::io::discover::{self, Excluded};
use crate::cli::io::{Live, fetch_all, shown};
use crate::common::words::{count, list};
use crate::finding::Check;
use crate::report::{Asides, Job, Report};
use crate::review::{self, Served, Visit};
use crate::robots::robots_url;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub fn run(cx: &Context, args: &VerifyArgs) -> Result<Outcome> {
    publish(cx, &args.output, poll(cx, args))
}

fn poll(cx: &Context, args: &VerifyArgs) -> Result<Report> {
    let mut remarks = Vec::new();
    let deployments = deployments(cx, args, &mut remarks)?;
    let (deadline, mut pause) = (Instant::now() + args.wait.unwrap_or_default(), FIRST_PAUSE);
    loop {
        let answers = fetch_all(&cx.http, deployments.iter().flat_map(|deployment| &deployment.urls));
        let report = judge(args, &deployments, &answers, Visits::default(), remarks.clone())?;
        let mut findings = report.sites.iter().flat_map(|site| &site.diagnostics);
        let time_left = deadline.saturating_duration_since(Instant::now());
        match findings.find(|finding| {
            matches!(finding.check, Check::LiveMismatch | Check::LiveUnreachable | Check::SitemapRemoved)
        }) {
            Some(finding) if !time_left.is_zero() => {
                let _progress = cx.console.progress(&format!(
                    "Waiting up to {} s more: {}",
                    time_left.as_secs(),
                    finding.message
                ));
                std::thread::sleep(pause.min(time_left));
            }
            // Pages and sitemaps are fetched once, when the wait is over.
            _ => {
                let visits = visit_all(cx, args, &deployments, &answers)?;
                return judge(args, &deployments, &answers, visits, remarks);
            }
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// A site, and the URLs that should serve its file.
struct Deployment {
    target: Target,
    urls: Vec<Url>,
}

fn deployments(cx: &Context, args: &VerifyArgs, remarks: &mut Vec<String>) -> Result<Vec<Deployment>> {
    let urls = args.urls.iter().map(|url| robots_url(&url.to_string_lossy()).map_err(|why| anyhow!(why)));
    let urls = urls.collect::<Result<Vec<_>>>()?;
    let mut sites = args.sites.clone();
    if args.source.is_some() && sites.config.is_none() && !sites.no_config {
        sites.config = only_config(cx, &sites)?;
    }
    let mut targets = Targets::find(cx, args.source.as_slice(), &sites, Search::default())?;
    targets.sites.retain(|target| target.standing != Standing::IfChanged);
    targets.ensure_any()?;
    let serves =
        |target: &Target, url: &Url| target.config().live.iter().any(|live| live.origin() == url.origin());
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
    for target in targets.sites {
        let own: Vec<Url> = if urls.is_empty() {
            target.config().live.clone()
        } else {
            urls.iter().filter(|url| is_only || serves(&target, url)).cloned().collect()
        };
        if own.is_empty() {
            idle.push(target.config().name().to_owned());
            continue;
        }
        if crate::checks::template(target.robots.file())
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

/// The one expectations file below the current folder, if there is any.
fn only_config(cx: &Context, args: &SiteArgs) -> Result<Option<std::path::PathBuf>> {
    let mut configs = discover::find(&cx.workspace, "".as_ref(), &Excluded::new(&args.exclude)?)?.configs;
    ensure!(configs.len() < 2, "found several expectations files\nhelp: choose one with --config");
    Ok(configs.pop())
}

/// By the position of the deployment, and the URL of its robots.txt.
type Visits<'a> = HashMap<(usize, &'a Url), Visit>;

fn visit_all<'a>(
    cx: &Context,
    args: &VerifyArgs,
    deployments: &'a [Deployment],
    answers: &HashMap<Url, Live>,
) -> Result<Visits<'a>> {
    let (mut keys, mut plans) = (Vec::new(), Vec::new());
    for (position, Deployment { target, urls }) in deployments.iter().enumerate() {
        let crawlers = if args.as_crawlers {
            review::welcome_crawlers(target.config(), &target.robots)?
        } else {
            Vec::new()
        };
        if args.as_crawlers && crawlers.is_empty() {
            cx.console
                .warn("--as-crawlers asks as each crawler for which must-allow lists `/`, and there is none");
        }
        for url in urls {
            if let Live::File(robots, _) | Live::Missing { robots, .. } = &answers[url] {
                keys.push((position, url));
                plans.push(visit::Plan {
                    host: url,
                    sitemaps: crate::checks::sitemap_lines(robots),
                    crawlers: crawlers.clone(),
                });
            }
        }
    }
    let _progress = cx.console.progress("Fetching the home page and the sitemaps");
    Ok(keys.into_iter().zip(visit::all(&cx.http, &plans)).collect())
}

fn judge<'a>(
    args: &VerifyArgs,
    deployments: &'a [Deployment],
    answers: &HashMap<Url, Live>,
    mut visits: Visits<'a>,
    mut remarks: Vec<String>,
) -> Result<Report> {
    let mut sites = Vec::new();
    for (position, Deployment { target, urls }) in deployments.iter().enumerate() {
        let (mut findings, mut served) = (target.findings.clone(), Vec::new());
        for url in urls {
            let visit = visits.remove(&(position, url));
            remarks.extend(visit.iter().flat_map(|visit| visit.remarks.clone()));
            match &answers[url] {
                Live::File(robots, delivery) => {
                    findings.extend_from_slice(delivery);
                    served.push(Served { robots: robots.clone(), instead: None, visit });
                }
                Live::Page { robots, status, finding } => {
                    findings.push(finding.clone());
                    served.push(Served {
                        robots: robots.clone(),
                        instead: Some(format!("status {status} and something else")),
                        visit,
                    });
                }
                Live::Missing { robots, status } => {
                    remarks.push(format!("{} does not exist, which allows everything", shown(url)));
                    served.push(Served {
                        robots: robots.clone(),
                        instead: Some(format!("status {status}")),
                        visit,
                    });
                }
                Live::Unreachable(finding) => findings.push(finding.clone()),
            }
        }
        sites.push(review::verify(target.config(), &target.robots, served, findings)?);
    }
    Ok(Report {
        job: Job::Verify,
        sites,
        asides: Asides { remarks, ..Asides::default() },
        fail_on: args.output.fail_on,
    })
}
