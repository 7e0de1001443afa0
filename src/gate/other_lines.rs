//! Edits to Sitemap, Crawl-delay and other lines that bear on no verdict.

use foldhash::HashSet;

use crate::common::file::Place;
use crate::common::side::Side;

use crate::robots::Directive;
use crate::robots::pattern::Dialect;
use crate::robots::{FILE_WIDE, Key, Robots};

#[derive(Debug)]
pub struct LineEdit {
    /// The side that alone has the line.
    pub side: Side,
    /// The directive's name, in lower case.
    pub name: String,
    pub text: String,
    /// The first crawler of its group, for a line that belongs to one.
    pub group: Option<String>,
    pub place: Place,
}

impl LineEdit {
    fn identity(&self) -> (Directive, Option<String>) {
        (Directive::of(&self.text), self.group.as_deref().map(str::to_ascii_lowercase))
    }
}

/// The removed lines, then the added ones.
pub fn edits(old: &Robots, new: &Robots) -> Vec<LineEdit> {
    let (old, new) = (lines(old, Side::Old), lines(new, Side::New));
    let identities = |lines: &[LineEdit]| lines.iter().map(LineEdit::identity).collect::<HashSet<_>>();
    let (mut in_old, mut in_new) = (identities(&old), identities(&new));
    // Inserting also drops a line's repeats.
    let mut edits: Vec<LineEdit> = old.into_iter().filter(|line| in_new.insert(line.identity())).collect();
    edits.extend(new.into_iter().filter(|line| in_old.insert(line.identity())));
    edits
}

fn lines(robots: &Robots, side: Side) -> Vec<LineEdit> {
    let (reading, mut lines) = (robots.reading(Dialect::Google), Vec::new());
    for line in reading.lines.iter().filter(|line| line.has_colon) {
        let name = match line.key {
            Key::Sitemap => Key::Sitemap.name().to_ascii_lowercase(),
            // Preferences are compared by what they mean.
            Key::Other if crate::preferences::Spelling::of(robots, line).is_none() => {
                robots.text(line.name.clone()).to_ascii_lowercase()
            }
            _ => continue,
        };
        let is_in_group = line.key == Key::Other && !FILE_WIDE.contains(&name.as_str());
        let group = reading.group_at(line.name.start).filter(|_| is_in_group).map(|group| {
            robots.text(reading.lines[reading.groups[group].lines.start].value.clone()).into_owned()
        });
        lines.push(LineEdit {
            side,
            name,
            text: robots.text(line.span()).into_owned(),
            group,
            place: robots.place(line.span()),
        });
    }
    lines
}
