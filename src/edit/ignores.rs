//! Writes `ignore` entries, so that a team can adopt the tool without first mending all that it finds.

use super::waiver;
use crate::checks::{self, Options};
use crate::common::grouping;
use crate::common::yaml::{Item, List};
use crate::config::{Amendment, Config};
use crate::finding::{CheckFlag, Level};
use crate::gate;
use crate::site::{Evidence, Site};

const REASON: &str = "Set aside by --add-ignores, and not yet mended.";

pub struct Ignored {
    pub config: Config,
    pub entries: usize,
}

/// The expectations with an entry for each error that may be set aside, or `None` if there is no such error.
pub fn add(site: &Site<'_>, evidence: &Evidence, heading: &str) -> Result<Option<Ignored>, String> {
    let mut ignored: Option<Ignored> = None;
    // An entry for a file that cannot be read brings the other lints' findings to light, so there are two rounds.
    for _ in 0..2 {
        let config = ignored.as_ref().map_or(site.config, |ignored| &ignored.config);
        let site = site.edited(config, site.robots.clone()).map_err(|error| error.to_string())?;
        let mut errors = checks::run(
            &site,
            evidence,
            &gate::judge(&site, &Evidence::default()),
            &Options::default(),
            Vec::new(),
        );
        errors
            .retain(|finding| finding.level == Level::Error && !finding.check.has(CheckFlag::NeverSetAside));
        let by_line = grouping::by_key(&errors, |finding| (finding.check, finding.identity().cause));
        let widest =
            by_line.into_iter().filter_map(|alike| alike.into_iter().max_by_key(|finding| finding.hits));
        let items: Vec<Item> = widest
            .filter_map(|finding| waiver::item(&site, finding, &finding.cause_places()[0], REASON))
            .collect();
        if items.is_empty() {
            break;
        }
        let entries = items.len() + ignored.as_ref().map_or(0, |ignored| ignored.entries);
        let config = Amendment::adding(List::Ignore, &items).apply(config, heading)?;
        ignored = Some(Ignored { config, entries });
    }
    Ok(ignored)
}
