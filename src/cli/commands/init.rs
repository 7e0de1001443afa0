//! `robotslint init`.

mod frameworks;
mod known;
mod locate;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use url::Url;

use super::snapshot;
use crate::cli::args::InitArgs;
use crate::cli::context::Context;
use crate::cli::io::{Git, SIZE_LIMIT, Source, shown};
use crate::cli::settings::quoted;
use crate::common::address::{is_private, same_host};
use crate::common::words::list;
use crate::config::DEFAULT_NAME;
use crate::edit::draft::{self, Hosting, Locations};
use crate::prover::Prover;
use crate::prover::access;
use crate::report::safe;
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};
use locate::{FoundSite, Home};

pub fn run(cx: &Context, args: &InitArgs) -> Result<()> {
    let mut urls = Vec::new();
    for source in &args.sources {
        match Source::parse(source)? {
            Source::Url(url) => urls.push(url),
            _ => ensure!(
                args.sources.len() == 1,
                "only URLs can be set up together\nhelp: run `init` for each file, with --config"
            ),
        }
    }
    ensure!(!args.offline || urls.is_empty(), "a URL cannot be set up with --offline");
    let is_fleet = urls.len() > 1;
    ensure!(
        !is_fleet || args.config.is_none(),
        "each site gets a file named for its host, so leave out --config"
    );
    let config = args.config.clone().unwrap_or(DEFAULT_NAME.into());
    if !is_fleet {
        refuse_existing(&config)?;
    }
    if urls.is_empty() {
        let site = locate::site(cx, args.sources.first().map(PathBuf::as_path))?;
        return cx.console.print(safe::lines(set_up(cx, &config, &site, args.offline)?));
    }
    urls.iter().for_each(|url| cx.console.note(&format!("fetching {}", shown(url))));
    let answers = cx.fetch_all(&urls);
    cx.console.print_each(urls.iter().map(|url| {
        let config = if is_fleet { named_for_host(url) } else { config.clone() };
        refuse_existing(&config)?;
        set_up(cx, &config, &locate::served(cx, url, &answers[url])?, false)
    }))
}

/// `robotslint.example.com.yaml`, or `robotslint.localhost-3000.yaml`.
fn named_for_host(url: &Url) -> PathBuf {
    let host =
        url.host_str().unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let port = url.port().map_or_default(|port| format!("-{port}"));
    format!("robotslint.{host}{port}.yaml").into()
}

/// Writes one site's files, and says what was written.
fn set_up(cx: &Context, config: &Path, site: &FoundSite, is_offline: bool) -> Result<Vec<String>> {
    let (robots, hosting) = match &site.home {
        Home::Repository(path) => (cx.workspace.path_from(config, path), Hosting::Static),
        Home::Build(path) => (cx.workspace.path_from(config, path), Hosting::Built),
        Home::Server(url) => {
            let hosting = if is_private(url) { Hosting::Application } else { Hosting::Hosted };
            let address = shown(url);
            (
                address
                    .strip_suffix("/robots.txt")
                    .filter(|_| url.path() == "/robots.txt")
                    .unwrap_or(&address)
                    .into(),
                hosting,
            )
        }
        Home::Unsaved => ("robots.txt".into(), Hosting::Static),
    };
    if let Some(path) = site.home.path() {
        // A link or `..` out of the repository would make a file that `check` refuses.
        cx.workspace.of(config).confine(path)?;
    }
    let snapshot = (hosting != Hosting::Static).then(|| snapshot_for(config));
    let known = known::find(cx, config, site, is_offline);
    let locations = Locations {
        robots,
        hosting,
        snapshot: snapshot.as_ref().map(|path| cx.workspace.path_from(config, path)),
        urls: known.sources,
        crawl: known.crawl,
        build_command: site.project.as_ref().and_then(|project| project.framework.command),
    };
    let yaml = draft::draft(&site.robots, &locations, &known.pages)?;
    match &snapshot {
        Some(snapshot) => create_with_snapshot(cx, config, &yaml, snapshot, &site.robots)?,
        None => create(cx, config, &yaml)?,
    }
    Ok(report(config, snapshot.as_deref(), site, &locations))
}

/// What was written, and what to do next.
fn report(config: &Path, snapshot: Option<&Path>, site: &FoundSite, locations: &Locations) -> Vec<String> {
    let mut lines = vec![format!("Wrote {} for {}.", config.display(), site.robots.file().name)];
    if let Some(snapshot) = snapshot {
        lines.push(format!(
            "Wrote {}, the copy that changes are compared with. Commit both.",
            snapshot.display()
        ));
    }
    let mut names: Vec<String> = locations
        .urls
        .iter()
        .map(|source| if source.name == "." { "this folder".into() } else { source.name.clone() })
        .collect();
    names.extend(locations.crawl.iter().map(|url| format!("a crawl of {url}")));
    if !names.is_empty() {
        lines.push(format!("Known pages come from {}.", list(&names, 4)));
    }
    lines.extend(locations.precondition());
    if let Some(first) = site.variants.first() {
        let names: Vec<_> = site.variants.iter().map(|path| path.display()).collect();
        lines.push(format!("Not covered: {}. Give each its own file, as in", list(&names, 4)));
        lines.push(format!("`robotslint init {} --config robotslint.other.yaml`.", quoted(first)));
    }
    let googlebot = site.robots.policy(&Crawler::named(MAIN_SEARCH[0]));
    let step = if access::is_closed(&googlebot, &Prover::default()) {
        "say in it whether the site is meant to be closed to search"
    } else {
        "add your most important pages to it"
    };
    let save =
        if matches!(site.home, Home::Unsaved) { "save the file beside it as robots.txt, " } else { "" };
    lines.push(format!("Next: {save}{step}, then run `robotslint check`."));
    lines
}

/// Sites whose expectations files share a folder each get their own: `robotslint.eu.yaml` has
/// `robots.eu.snapshot.txt`.
fn snapshot_for(config: &Path) -> PathBuf {
    let stem = config.file_stem().unwrap_or_default().to_string_lossy();
    config.with_file_name(match stem.strip_prefix("robotslint") {
        Some(site) => format!("robots{site}.snapshot.txt"),
        None => format!("robots.{stem}.snapshot.txt"),
    })
}

/// Writes both files or neither. The snapshot goes first: if the run is killed, the next one adopts it.
fn create_with_snapshot(cx: &Context, config: &Path, yaml: &str, path: &Path, robots: &Robots) -> Result<()> {
    let is_new = path.symlink_metadata().is_err();
    ensure!(
        is_new || cx.workspace.read_named(path, SIZE_LIMIT)?.bytes == robots.bytes(),
        "{} exists already, and is no copy of {}\nhelp: delete it, or name a new file, as in `--config robotslint.staging.yaml`",
        path.display(),
        robots.file().name
    );
    snapshot::write(cx, path, robots)?;
    if let Err(error) = create(cx, config, yaml) {
        if is_new {
            // The error to report is the first one.
            _ = std::fs::remove_file(path);
        }
        return Err(error);
    }
    let is_own = |url: &Url| Url::parse(&robots.file().name).is_ok_and(|server| same_host(&server, url));
    if let Some(sitemap) = draft::sitemap_urls(robots).iter().find(|url| is_private(url) && !is_own(url)) {
        cx.console.warn(&format!(
            "{} names the sitemap {}, as a development build often does; a snapshot must come from a production build",
            robots.file().name,
            shown(sitemap)
        ));
    }
    if cx.ask_git(path, Git::is_ignored) {
        cx.console.warn(&format!("git ignores {}, but it must be committed", path.display()));
    }
    Ok(())
}

fn refuse_existing(path: &Path) -> Result<()> {
    let twin = (path == Path::new(DEFAULT_NAME)).then(|| path.with_extension("yml"));
    match [path].into_iter().chain(twin.as_deref()).find(|path| path.symlink_metadata().is_ok()) {
        Some(path) => bail!(
            "{} exists already\nhelp: for another site, name a new file, as in `--config robotslint.staging.yaml`",
            path.display()
        ),
        None => Ok(()),
    }
}

/// Writes a new expectations file.
pub fn create(cx: &Context, path: &Path, yaml: &str) -> Result<()> {
    refuse_existing(path)?;
    cx.workspace.create(path, yaml.as_bytes())
}
