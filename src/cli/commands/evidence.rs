//! Reads the sources of one site's known URLs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use foldhash::HashSet;
use tempfile::NamedTempFile;
use url::Url;

use super::{builds, known_urls};
use crate::checks::repository;
use crate::cli::console::Mistakes;
use crate::cli::context::Context;
use crate::cli::crawl::{self, Crawl};
use crate::cli::io::{FetchError, shown};
use crate::cli::readers::{Origin, PageReading, ReadSummary, TrafficReading, UrlFacts};
use crate::cli::sites::{StagedSource, Target, Tree};
use crate::common::address::is_absolute_url;
use crate::common::file::Place;
use crate::common::words::list;
use crate::config::CrawlStart;
use crate::edit::draft::sitemap_urls;
use crate::finding::Diagnostic;
use crate::site::pages::Pages;
use crate::site::traffic::{Request, UserAgents};
use crate::site::{Evidence, Observer, Site};

/// What one site's known URLs show.
pub struct Known {
    pub evidence: Evidence,
    /// On the sources themselves.
    pub findings: Vec<Diagnostic>,
}

/// What the sites of a run share. It keeps no page from one site to the next.
pub struct Sources<'a> {
    cx: &'a Context,
    tree: &'a Tree,
    is_offline: bool,
    /// Whether a source that cannot be read is passed over.
    pub is_optional: bool,
    /// Whether to count where crawlers' requests go.
    pub counts_load: bool,
    /// What `--urls` names.
    named: Vec<Origin>,
    /// What `--crawl` names.
    crawl_from: Option<Url>,
    /// Whether a build folder among them can be taken for the site's own.
    has_one_site: bool,
    spools: Vec<NamedTempFile>,
    remarks: Vec<String>,
    /// What `--staged` cannot see.
    unseen: Vec<String>,
}

/// What has been read of one site so far.
struct Intake<'a> {
    observer: Observer<'a>,
    agents: UserAgents<'a>,
    pages: Pages,
    findings: Vec<Diagnostic>,
}

impl<'a> Sources<'a> {
    pub fn new(cx: &'a Context, tree: &'a Tree, is_offline: bool) -> Self {
        let (named, spools, remarks, unseen) = Default::default();
        Self {
            cx,
            tree,
            is_offline,
            is_optional: false,
            counts_load: false,
            named,
            crawl_from: None,
            has_one_site: true,
            spools,
            remarks,
            unseen,
        }
    }

    /// A pipe can be read only once, so it is copied if several sites or a fix will need it.
    pub fn add_named(&mut self, arguments: &[PathBuf], sites: usize, is_fixing: bool) -> Result<()> {
        (self.named, self.has_one_site) = (known_urls::named(self.cx, arguments)?, sites == 1);
        for origin in self.named.iter_mut().filter(|_| sites > 1 || is_fixing) {
            let mut pipe: Box<dyn std::io::Read> = match &*origin {
                Origin::Stdin => Box::new(std::io::stdin()),
                Origin::Path(_, real) if !real.is_file() && !real.is_dir() => Box::new(
                    std::fs::File::open(real).with_context(|| format!("cannot read {}", origin.name()))?,
                ),
                _ => continue,
            };
            let mut spool = NamedTempFile::new().context("cannot write a temporary file")?;
            std::io::copy(&mut pipe, &mut spool).with_context(|| format!("cannot copy {}", origin.name()))?;
            *origin = Origin::Path(origin.name().into(), spool.path().to_owned());
            self.spools.push(spool);
        }
        Ok(())
    }

    /// Takes the place of the site's `crawl`.
    pub fn crawl_from(&mut self, argument: &Path, sites: usize) -> Result<()> {
        ensure!(sites == 1, "--crawl is for one site, and there are {sites}\nhelp: choose one with --config");
        let url =
            argument.to_str().filter(|text| is_absolute_url(text)).and_then(|text| Url::parse(text).ok());
        self.crawl_from = Some(url.context("--crawl takes a full URL, such as http://localhost:3000")?);
        Ok(())
    }

    /// Every source of one site: `--urls`, then its `urls` or else what lies beside its file, then its crawl.
    pub fn read(&mut self, target: &Target, site: &Site<'_>) -> Result<Known> {
        let agents = UserAgents::new(&site.scope.crawlers);
        let mut intake = Intake {
            observer: Observer::new(&site.config.live, &site.pairs),
            agents,
            pages: Pages::default(),
            findings: Vec::new(),
        };
        intake.observer.load_under = self.counts_load.then_some(&site.robots);
        for origin in self.named.clone() {
            let summary = self.feed(&origin, &mut intake)?;
            if self.has_one_site {
                intake.findings.extend(builds::build_mismatch(target, &origin, &summary)?);
            }
        }
        for item in &target.config().urls {
            let Err(error) = self.feed_item(target, &item.value, &mut intake) else { continue };
            let (place, why) = (target.config().place(&item.span), format!("{error:#}"));
            // A host can also fail by answering with a sign-in page.
            if error.is::<FetchError>() || Url::parse(&item.value).is_ok_and(|url| url.has_host()) {
                intake.findings.push(repository::unreachable_source(place, &why));
            } else if !self.is_optional {
                bail!(Mistakes(vec![repository::unreadable_source(place, &why)]));
            }
        }
        if self.named.is_empty() && target.config_file.path.is_none() {
            self.feed_neighbours(target, &mut intake);
        }
        self.crawl(site, &mut intake);
        Ok(Known { evidence: intake.observer.finish(intake.pages)?, findings: intake.findings })
    }

    /// What could not be taken in, each said once.
    pub fn remarks(mut self) -> Vec<String> {
        let mut seen = HashSet::default();
        self.remarks.retain(|remark| seen.insert(remark.clone()));
        self.unseen.retain(|name| seen.insert(name.clone()));
        if !self.unseen.is_empty() {
            let unseen = list(&self.unseen, 4);
            self.remarks
                .push(format!("left to CI, since the index does not hold it as it is here: {unseen}"));
        }
        self.remarks
    }

    fn crawl(&mut self, site: &Site<'_>, Intake { observer, pages, findings, .. }: &mut Intake<'_>) {
        let configured = site.config.crawl.as_ref();
        let (from, place) = match (&self.crawl_from, configured) {
            (Some(from), _) => (from, Place::whole(site.robots.file())),
            (None, Some(crawl)) => (&crawl.value.from, site.config.place(&crawl.span)),
            (None, None) => return,
        };
        let name = shown(from);
        if self.is_offline {
            return self.remarks.push(format!("offline, so {name} is not crawled"));
        }
        let crawl = Crawl {
            from,
            limit: configured.map_or(CrawlStart::USUAL_LIMIT, |crawl| crawl.value.limit),
            live: &site.config.live,
            sitemaps: &sitemap_urls(&site.robots),
            priority: &crawl::priorities(site),
        };
        let progress = &known_urls::status_line(self.cx);
        progress(&format!("Crawling {name}"));
        match crawl
            .run(&self.cx.http, PageReading { pages, progress }, &mut |url, facts| observer.see(url, facts))
        {
            Ok(summary) => self.remarks.extend(summary.remarks(&name)),
            Err(error) => findings
                .push(repository::unreachable_source(place, &format!("cannot crawl {name}: {error:#}"))),
        }
    }

    fn feed(&mut self, origin: &Origin, intake: &mut Intake<'_>) -> Result<ReadSummary> {
        let observer = RefCell::new(&mut intake.observer);
        let mut see_request = |request: &Request<'_>| observer.borrow_mut().see_request(request);
        let traffic = TrafficReading { counts_clicks: true, agents: &intake.agents, visit: &mut see_request };
        let mut see = |url: &str, facts| observer.borrow_mut().see(url, facts);
        let pages = Some(&mut intake.pages);
        let summary = known_urls::read(
            self.cx,
            origin,
            self.is_offline,
            pages,
            Some(traffic),
            &mut self.remarks,
            &mut see,
        )?;
        intake.findings.extend(builds::misplaced_files(self.cx, &summary));
        Ok(summary)
    }

    /// Reads one item of `urls`.
    fn feed_item(&mut self, target: &Target, item: &str, intake: &mut Intake<'_>) -> Result<()> {
        let index = self.tree.index();
        let origins = match known_urls::listed(&target.config_file, item) {
            Err(_) if index.is_some() => {
                self.unseen.push(item.to_owned());
                return Ok(());
            }
            origins => origins?,
        };
        for origin in origins {
            let source = match (&origin, index) {
                (Origin::Path(path, _) | Origin::Picked { name: path, .. }, Some(index)) => {
                    index.source_of_pages(self.cx, path)?
                }
                _ => StagedSource::InPlace,
            };
            match source {
                StagedSource::InPlace => {
                    let summary = self.feed(&origin, intake)?;
                    intake.findings.extend(builds::build_mismatch(target, &origin, &summary)?);
                }
                // A page is known by where it lies, which a copy does not show.
                StagedSource::Copy(copy) if !origin.is_html_file() => {
                    self.feed(
                        &Origin::file(origin.name().into(), copy.path().to_owned(), origin.pick()),
                        intake,
                    )?;
                }
                StagedSource::Copy(_) | StagedSource::Unseen => self.unseen.push(origin.name()),
            }
        }
        Ok(())
    }

    /// Reads what lies beside a file that has no expectations. Nobody asked for it, so nothing here fails the run.
    fn feed_neighbours(&mut self, target: &Target, Intake { observer, pages, .. }: &mut Intake<'_>) {
        for origin in builds::neighbours(self.cx, self.tree, target) {
            // A folder may hold templates and private pages too, so only a sitemap's URLs are known pages.
            let mut see = |url: &str, facts: UrlFacts| {
                if facts.is_submitted {
                    observer.see(url, facts);
                }
            };
            if let Err(error) =
                known_urls::read(self.cx, &origin, true, Some(pages), None, &mut self.remarks, &mut see)
            {
                self.remarks.push(format!("{error:#}"));
            }
        }
        pages.doubt_builds();
    }
}
