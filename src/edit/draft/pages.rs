//! What a draft learns from the site's known pages.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::robots::crawlers::{Crawler, MAIN_SEARCH};
use crate::robots::pattern::{self, Dialect};
use crate::robots::{Policy, Robots, allows};

/// What may follow a section's folder, from the narrowest.
const SHAPES: [&str; 8] =
    ["<number>", "<number>/", "<slug>", "<slug>/", "<slug>.html", "<slug>/<slug>", "<path>", "<path>.html"];

/// One page shows no pattern.
const FEWEST_PAGES: usize = 2;

#[derive(Clone)]
pub struct KnownPages {
    googlebot: Arc<Policy>,
    /// The paths that it may fetch.
    open: HashSet<String>,
}

impl KnownPages {
    pub fn new(robots: &Robots) -> Self {
        let googlebot = robots.policy(&Crawler::named(MAIN_SEARCH[0]));
        Self { googlebot, open: HashSet::default() }
    }

    pub fn add(&mut self, url: &str) {
        let path = Dialect::Google.path(url);
        if allows(self.googlebot.decide(&path)) {
            self.open.insert(path.into());
        }
    }

    /// For each top folder, the largest first, the entries that could stand for its pages. The entry that
    /// takes in most of them comes first, and of equal ones the narrowest.
    pub(super) fn sections(&self) -> Vec<Vec<String>> {
        let (folder_glob, globs) = (glob_below_root("<slug>"), SHAPES.map(glob_below_root));
        let mut counts: HashMap<&str, [usize; SHAPES.len()]> = HashMap::default();
        for path in &self.open {
            let Some((slash, _)) = path.match_indices('/').nth(1) else { continue };
            let (folder, rest) = path.split_at(slash);
            if pattern::matches(&folder_glob, folder) {
                for (count, glob) in counts.entry(folder).or_default().iter_mut().zip(&globs) {
                    *count += usize::from(pattern::matches(glob, rest));
                }
            }
        }
        let mut folders: Vec<_> = counts.into_iter().collect();
        folders.sort_by_key(|&(folder, counts)| (Reverse(counts.into_iter().max()), folder));

        let mut sections = Vec::new();
        for (folder, counts) in folders {
            let mut shapes: Vec<_> = SHAPES.into_iter().zip(counts).collect();
            shapes.retain(|&(_, count)| count >= FEWEST_PAGES);
            shapes.sort_by_key(|&(_, count)| Reverse(count));
            sections.push(shapes.into_iter().map(|(shape, _)| format!("{folder}/{shape}")).collect());
        }
        sections
    }
}

fn glob_below_root(shape: &str) -> String {
    let mut glob = String::new();
    pattern::entry_globs(&format!("/{shape}"), Dialect::Google, |text| glob = text.to_owned());
    glob
}
