//! The library's entry: text in, typed results out.

pub mod editing;
mod results;

use std::sync::Arc;

pub use results::{Change, Decision, Diff, Error, Finding, Fixed, Outcome};

use crate::checks::{self, Options};
use crate::common::file::File;
use crate::common::words::code;
use crate::config::Config;
use crate::edit::cures::Shown;
use crate::edit::{self, accept::Request, fix::FixSelection};
use crate::finding::Safety;
use crate::robots::crawlers::Crawler;
use crate::robots::{CrawlerScope, Provenance, Robots, verdict_of};
use crate::site::pages::{Document, Pages};
use crate::site::{Baselines, Evidence, Observer, Pair, Site, UrlFacts, Version};
use crate::{gate, pipeline};

/// A robots.txt, and what to hold it to.
#[derive(Clone, Debug)]
pub struct Input {
    robots: Arc<File>,
    expectations: Option<Arc<File>>,
    deployed: Vec<Arc<File>>,
    base: Option<Arc<File>>,
    base_expectations: Option<Arc<File>>,
    known_urls: Vec<String>,
    pages: Vec<Page>,
}

#[derive(Clone, Debug)]
struct Page {
    url: String,
    html: Vec<u8>,
}

fn named(name: &str, text: impl Into<Vec<u8>>) -> Arc<File> {
    File::new(name, Some(name.to_owned()), text.into())
}

fn read_config(file: Option<&Arc<File>>) -> Result<Config, Error> {
    file.map_or_else(|| Ok(Config::default()), |file| Config::read(file).map_err(Error::invalid_expectations))
}

impl Input {
    /// The file to check.
    pub fn new(robots: impl Into<Vec<u8>>) -> Self {
        Self {
            robots: named("robots.txt", robots),
            expectations: None,
            deployed: Vec::new(),
            base: None,
            base_expectations: None,
            known_urls: Vec::new(),
            pages: Vec::new(),
        }
    }

    /// The text of an expectations file. Nothing that it names is read or fetched.
    #[must_use]
    pub fn expectations(self, yaml: impl Into<Vec<u8>>) -> Self {
        Self { expectations: Some(named(crate::config::DEFAULT_NAME, yaml)), ..self }
    }

    /// Adds a deployed file. Changes against it must be declared.
    #[must_use]
    pub fn against(mut self, robots: impl Into<Vec<u8>>) -> Self {
        self.deployed.push(File::new("the live file", None, robots.into()));
        self
    }

    /// The file where the change starts, as with `--base`.
    #[must_use]
    pub fn base(self, robots: impl Into<Vec<u8>>) -> Self {
        Self { base: Some(File::new("the base", None, robots.into())), ..self }
    }

    /// The expectations where the change starts. Their `accept` entries declare nothing since then.
    #[must_use]
    pub fn base_expectations(self, yaml: impl Into<Vec<u8>>) -> Self {
        Self { base_expectations: Some(File::new("the base's expectations", None, yaml.into())), ..self }
    }

    /// Adds paths or URLs that the site is known to have.
    #[must_use]
    pub fn known_urls(mut self, urls: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.known_urls.extend(urls.into_iter().map(Into::into));
        self
    }

    /// Adds a page of the site, at a path or a URL, so that what it needs is checked. Nothing is fetched.
    ///
    /// ```
    /// let input = robotslint::Input::new("User-agent: *\nDisallow: /theme/\n")
    ///     .page("/", "<link rel=stylesheet href=theme/site.css>");
    /// assert_eq!(robotslint::check(&input)?.findings()[0].check, "assets-blocked");
    /// # Ok::<(), robotslint::Error>(())
    /// ```
    #[must_use]
    pub fn page(mut self, url: impl Into<String>, html: impl Into<Vec<u8>>) -> Self {
        self.pages.push(Page { url: url.into(), html: html.into() });
        self
    }

    fn evidence(&self, site: &Site<'_>) -> Result<Evidence, Error> {
        let (mut observer, mut pages) = (Observer::new(&site.config.live, &site.pairs), Pages::default());
        self.known_urls.iter().for_each(|url| observer.see(url, UrlFacts::default()));
        for Page { url, html } in &self.pages {
            let unread = |why: &dyn std::fmt::Display| {
                Error::refused(format!("cannot read the page {}: {why}", code(url)))
            };
            let mut page = Document::from_html(url, html);
            if !page.has_location() {
                return Err(unread(&"that is no path or full URL"));
            }
            page.adopt();
            observer.see(url, UrlFacts { kind: page.kind(), is_listed: false, ..UrlFacts::default() });
            pages.add_page(page).map_err(|problem| unread(&problem))?;
        }
        Ok(observer.finish(pages))
    }

    fn site<'a>(&self, config: &'a Config) -> Result<Site<'a>, Error> {
        let parse = |file: &Arc<File>| Arc::new(Robots::new(file.clone()));
        let base = Version {
            robots: self
                .base
                .clone()
                .map(|file| Arc::new(Robots::new(file).with_provenance(Provenance::Committed))),
            config: self
                .base_expectations
                .as_ref()
                .map(|file| read_config(Some(file)))
                .transpose()?
                .map(Arc::new),
        };
        let baselines = Baselines {
            deployed: self.deployed.iter().map(parse).collect(),
            base,
            other_parents: Vec::new(),
        };
        Ok(Site::new(config, parse(&self.robots), baselines)?)
    }

    /// The expectations with `accept` entries for every undeclared change, as `robotslint accept` writes them.
    ///
    /// # Errors
    /// As [`check`]; and if a proof runs out of budget, or the YAML cannot be edited in its layout.
    pub fn accept(&self, reason: &str) -> Result<Vec<u8>, Error> {
        let config = read_config(self.expectations.as_ref())?;
        let Site { robots, baselines, .. } = self.site(&config)?;
        let request = Request { reason: Some(reason), ..Default::default() };
        let amended = edit::accept::accept(&config, &robots, &[baselines], &request)
            .map_err(Error::refused)?
            .config
            .and_then(|config| config.file);
        Ok(amended.or_else(|| self.expectations.clone()).map(|file| file.bytes.clone()).unwrap_or_default())
    }
}

/// Lints the file, proves the expectations, and judges the changes against each baseline.
///
/// # Errors
/// If the expectations have mistakes, the file is past a limit, or a page cannot be read in full.
pub fn check(input: &Input) -> Result<Outcome, Error> {
    let config = read_config(input.expectations.as_ref())?;
    let site = input.site(&config)?;
    let evidence = input.evidence(&site)?;
    let options = Options { has_every_baseline: site.baselines.has_file(), ..Options::default() };
    Ok(Outcome::of(pipeline::check(&site, &evidence, &options, Shown::All, Vec::new())))
}

/// What changes from one file to the other, for every crawler and every URL but `/robots.txt`.
///
/// ```
/// let diff = robotslint::diff("", "User-agent: GPTBot\nDisallow: /news/\n")?;
/// assert_eq!(diff.changes()[0].example, "/news/");
/// # Ok::<(), robotslint::Error>(())
/// ```
///
/// # Errors
/// If a file is past a limit, or a proof runs out of budget.
pub fn diff(old: impl Into<Vec<u8>>, new: impl Into<Vec<u8>>) -> Result<Diff, Error> {
    let pair = Pair::as_served(
        Arc::new(Robots::new(named("old", old))),
        Arc::new(Robots::new(named("new", new))),
        None,
    );
    let comparison =
        gate::compare(&pair, &CrawlerScope::of(&[&pair.old, &pair.new], [])?, &Evidence::default());
    match comparison.undecided.first() {
        Some(undecided) => Err(Error::refused(checks::changes::undecided(undecided).message)),
        None => Ok(Diff::of(comparison)),
    }
}

/// Whether `crawler` may fetch `url`, a path or a full URL, and which line says so.
///
/// ```
/// use robotslint::{Crawler, Verdict};
///
/// let decision = robotslint::verdict("User-agent: *\nDisallow: /a\n", &Crawler::named("GPTBot"), "/about");
/// assert_eq!((decision.verdict, decision.line), (Verdict::Blocked, Some(2)));
/// ```
pub fn verdict(robots: impl Into<Vec<u8>>, crawler: &Crawler, url: &str) -> Decision {
    let robots = Robots::parse(robots);
    let policy = robots.policy(crawler);
    let winner = policy.decide(&crawler.dialect().path(url));
    Decision {
        verdict: verdict_of(winner),
        group: robots.group_token(crawler).map(String::from),
        rule: winner.map(|rule| robots.spell(rule)),
        line: winner.and_then(|rule| robots.place(rule.value.clone()).line()),
    }
}

/// The file with every fix applied, up to this safety. What is not plainly a robots.txt comes back as it is.
///
/// # Errors
/// As [`check`].
pub fn fix(input: &Input, up_to: Safety) -> Result<Fixed, Error> {
    let config = read_config(input.expectations.as_ref())?;
    let evidence = input.evidence(&input.site(&config)?)?;
    let fixed = edit::fix::fix(&config, input.robots.clone(), &evidence, FixSelection { up_to, only: &[] })?;
    Ok(Fixed { text: fixed.file.bytes.clone(), edits: fixed.edits })
}
