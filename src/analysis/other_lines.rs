//! Edits to Sitemap, Crawl-delay and other lines that bear on no verdict.

use foldhash::HashSet;

use crate::config::Directive;
use crate::file::Place;
use crate::pattern::Dialect;
use crate::robots::{Key, Robots};

/// These speak for the whole file, wherever they stand.
const OUTSIDE_GROUPS: [&str; 3] = ["host", "clean-param", "license"];

#[derive(Debug)]
pub struct LineEdit {
    pub is_added: bool,
    pub is_sitemap: bool,
    pub text: String,
    /// The first crawler of its group, for a line that belongs to one.
    pub group: Option<String>,
    pub place: Place,
}

pub fn edits(old: &Robots, new: &Robots) -> Vec<LineEdit> {
    let (removed, added) = (lines(old, false), lines(new, true));
    let identity =
        |edit: &LineEdit| (Directive::of(&edit.text), edit.group.as_deref().map(str::to_ascii_lowercase));
    let mut seen: [HashSet<_>; 2] = [&added, &removed].map(|edits| edits.iter().map(identity).collect());
    removed
        .into_iter()
        .chain(added)
        .filter(|edit| seen[usize::from(edit.is_added)].insert(identity(edit)))
        .collect()
}

fn lines(robots: &Robots, is_added: bool) -> Vec<LineEdit> {
    let reading = robots.reading(Dialect::Google);
    let others =
        reading.lines.iter().filter(|line| matches!(line.key, Key::Sitemap | Key::Other) && line.has_colon);
    let edit = others.map(|line| {
        let name = robots.text(line.name.clone()).to_ascii_lowercase();
        let group = reading
            .group_at(line.name.start)
            .filter(|_| line.key == Key::Other && !OUTSIDE_GROUPS.contains(&name.as_str()));
        LineEdit {
            is_added,
            is_sitemap: line.key == Key::Sitemap,
            text: robots.text(line.span()).into_owned(),
            group: group.map(|group| {
                robots.text(reading.lines[reading.groups[group].lines.start].value.clone()).into_owned()
            }),
            place: robots.place(line.span()),
        }
    });
    edit.collect()
}
