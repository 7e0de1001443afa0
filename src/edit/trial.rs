//! Tries a cure: makes all its edits in memory, runs every check again, and sees what became of each finding.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use foldhash::HashMap;

use super::accept::{self, AcceptRequest};
use crate::checks::{self, Options};
use crate::common::file::edited;
use crate::config::{Amendment, Config};
use crate::finding::{Cure, Diagnostic, Identity, Level, YamlEdit};
use crate::gate;
use crate::robots::crawlers::Crawler;
use crate::robots::{Directive, READ_LIMIT, Robots};
use crate::site::{Evidence, Site};

/// The levels of the findings with each identity. One line can stand in several groups.
#[derive(Default)]
struct Census(HashMap<Identity, Vec<Level>>);

impl Census {
    fn of(findings: &[Diagnostic]) -> Self {
        let mut census = Self::default();
        for finding in findings {
            for identity in finding.identities() {
                census.0.entry(identity).or_default().push(finding.level);
            }
        }
        census
    }

    fn at_least(&self, identity: &Identity, level: Level) -> usize {
        self.0.get(identity).map_or(0, |levels| levels.iter().filter(|&&own| own >= level).count())
    }
}

/// One site as it stands, on which cures can be tried.
pub struct Trial<'a> {
    pub site: &'a Site<'a>,
    evidence: &'a Evidence,
    pub options: &'a Options,
    before: OnceCell<Census>,
    work: Cell<usize>,
}

/// The findings after a cure.
pub struct Aftermath<'a> {
    pub robots: Arc<Robots>,
    pub findings: Vec<Diagnostic>,
    before: &'a Census,
    after: Census,
}

impl<'a> Trial<'a> {
    pub fn new(site: &'a Site<'a>, evidence: &'a Evidence, options: &'a Options) -> Self {
        Self { site, evidence, options, before: OnceCell::new(), work: Cell::new(0) }
    }

    /// Spares a run, for a caller that has all of the site's findings.
    pub fn knowing(self, findings: &[Diagnostic]) -> Self {
        let has_work = |finding: &Diagnostic| finding.level > Level::Note || finding.cure.can_be_tried();
        Self {
            before: findings
                .iter()
                .any(has_work)
                .then(|| Census::of(findings))
                .map_or_default(OnceCell::from),
            ..self
        }
    }

    /// What all runs so far have cost. The unit is the time to check one byte of a file.
    pub fn work(&self) -> usize {
        self.work.get()
    }

    fn findings(&self, site: &Site<'_>) -> Vec<Diagnostic> {
        const SMALLEST_RUN: usize = 4_000;
        const PER_URL: usize = 10;
        const PER_FINDING: usize = 200;
        // Evidence has no say in the gate, so its counting is spared.
        let findings = checks::run(
            site,
            self.evidence,
            &gate::judge(site, &Evidence::default()),
            self.options,
            Vec::new(),
        );
        let config = site.config.file.as_ref().map_or(0, |file| file.bytes.len());
        let files = site.robots.bytes().len() * (1 + site.pairs.len()) + config;
        let rest = PER_URL * self.evidence.urls.iter().len() + PER_FINDING * findings.len();
        self.work.update(|work| work + SMALLEST_RUN + files + rest);
        findings
    }

    /// `None` if some step of the cure cannot be taken.
    pub fn run(&self, cure: &Cure) -> Option<Aftermath<'_>> {
        let site = self.site;
        let robots = match &cure.fix {
            Some(fix) if !Arc::ptr_eq(&fix.file, site.robots.file()) => return None,
            Some(fix) => Arc::new(
                Robots::new(fix.file.with_bytes(edited(&fix.file, fix.edits.iter().collect())))
                    .with_provenance(site.robots.provenance()),
            ),
            None => site.robots.clone(),
        };
        // Growth past the limit would push other rules out of what crawlers read.
        if robots.bytes().len() > READ_LIMIT.max(site.robots.bytes().len()) {
            return None;
        }
        let mut amended = match &cure.yaml {
            Some(yaml) => Some(amend(site.config, &yaml.edit)?),
            None => None,
        };
        if let Some(command) = &cure.accept {
            let only: Vec<Directive> = command.only.iter().map(|line| Directive::of(line)).collect();
            let request = AcceptRequest { reason: Some("Meant"), only: &only, ..AcceptRequest::default() };
            let config = amended.as_ref().unwrap_or(site.config);
            amended = accept::accept(config, &robots, std::slice::from_ref(&site.baselines), &request)
                .ok()?
                .config
                .or(amended);
        }
        let mut cured = site.edited(amended.as_ref().unwrap_or(site.config), robots.clone()).ok()?;
        // `accept` also writes the snapshot.
        cured.snapshot.take_if(|_| cure.accept.is_some());
        let findings = self.findings(&cured);
        let before = self.before.get_or_init(|| {
            site.edited(site.config, site.robots.clone())
                .map_or_default(|same| Census::of(&self.findings(&same)))
        });
        Some(Aftermath { robots, after: Census::of(&findings), findings, before })
    }
}

fn amend(config: &Config, edit: &YamlEdit) -> Option<Config> {
    match edit {
        YamlEdit::Add(item) => {
            Amendment::adding(item.list, std::slice::from_ref(item)).apply(config, "").ok()
        }
        YamlEdit::Replace(edit) => {
            let file = config.file.as_ref()?;
            config.edited(&file.with_bytes(edited(file, vec![edit]))).ok()
        }
    }
}

impl Aftermath<'_> {
    /// Whether `finding` and its repeats are now below `level`, or gone.
    pub fn brings_below(&self, finding: &Diagnostic, level: Level) -> bool {
        // Without its rule, the same URL may fail the same entry, or stay blocked, for another cause.
        let first = finding.crawlers.first().map(Crawler::token);
        let is_same_failure = |other: &Diagnostic| {
            (other.check, &other.subject, &other.example)
                == (finding.check, &finding.subject, &finding.example)
                && other.crawlers.iter().any(|crawler| Some(crawler.token()) == first)
                && other.level >= level
        };
        if (finding.entry.is_some() || finding.hits.is_some()) && self.findings.iter().any(is_same_failure) {
            return false;
        }
        Census::of(std::slice::from_ref(finding)).0.iter().all(|(identity, own)| {
            self.after.at_least(identity, level) + own.len() <= self.before.at_least(identity, level)
        })
    }

    /// Whether `finding` is gone, or no more than a note if it was more.
    pub fn clears(&self, finding: &Diagnostic) -> bool {
        self.brings_below(finding, finding.level.min(Level::Warning))
    }

    /// The warnings and errors that were not there, or not as grave.
    pub fn raised(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().filter(|finding| finding.level > Level::Note).filter(|finding| {
            let identity = finding.identity();
            self.after.at_least(&identity, finding.level) > self.before.at_least(&identity, finding.level)
        })
    }
}
