//! Groups that say the same to different crawlers.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::common::file::{self, File, Span};
use crate::common::grouping;
use crate::edit::rewriting::directives::LineRole;
use crate::edit::rewriting::working_copy::{Patch, comment_on, is_blank};
use crate::robots::pattern::Dialect;
use crate::robots::{Group, Key, Line, Robots};

/// A group that starts and ends at the same lines in every dialect.
struct PlainGroup<'a> {
    robots: &'a Robots,
    agents: &'a [Line],
    /// Down to its last line that is not for the whole file.
    body: &'a [Line],
}

/// What a group says. The order of rules does not matter.
#[derive(PartialEq, Eq, Hash)]
struct Content<'a> {
    rules: BTreeSet<(bool, &'a [u8])>,
    others: Vec<&'a [u8]>,
}

/// Moves the User-agent lines of each group up to the first that says the same. Also gives their number.
pub fn merge(robots: &Robots) -> (Patch, usize) {
    let (file, mut patch, mut merged) = (robots.file(), Patch::new(robots), 0);
    let groups =
        robots.reading(Dialect::Rfc9309).groups.iter().filter_map(|group| PlainGroup::of(robots, group));
    for alike in grouping::by_key(groups, PlainGroup::content) {
        let (first, name) = (&alike[0], |line: &Line| file.bytes[line.value.clone()].to_ascii_lowercase());
        let comments: HashSet<&[u8]> = first.comments().collect();
        let mut names: HashSet<Vec<u8>> = first.agents.iter().map(name).collect();
        // A comment among the rules would be lost with them, unless the first group has it too.
        for group in alike[1..].iter().filter(|group| group.comments().all(|text| comments.contains(text))) {
            // A comment between two User-agent lines would part them for Yandex.
            for line in heading(file, group.agents[0].name.start) {
                patch.remove_line(line.start);
                patch.add_above(first.agents[0].name.start, &file.bytes[line]);
            }
            for agent in group.agents {
                let offset = agent.name.start;
                patch.remove_line(offset);
                if names.insert(name(agent)) || comment_on(file, offset).is_some() {
                    patch.add_below(first.last_agent(), &file.bytes[file.line_at(offset)]);
                }
            }
            group.body_lines().for_each(|line| patch.remove_line(line.start));
            merged += 1;
        }
    }
    (patch, merged)
}

impl<'a> PlainGroup<'a> {
    fn of(robots: &'a Robots, group: &Group) -> Option<Self> {
        let lines = &robots.reading(Dialect::Rfc9309).lines[group.lines.clone()];
        let extent = |dialect| {
            let reading = robots.reading(dialect);
            let own = &reading.groups[reading.group_at(lines[0].name.start)?];
            Some([own.lines.start, own.first_rule?, own.lines.end - 1].map(|at| reading.lines[at].name.start))
        };
        let own = extent(Dialect::Rfc9309)?;
        let agents = lines.iter().take_while(|line| line.key == Key::UserAgent).count();
        let end = lines.iter().rposition(|line| LineRole::of(robots, line) != LineRole::FileWide)?;
        let is_plain = Dialect::ALL.into_iter().all(|dialect| extent(dialect) == Some(own));
        (is_plain && !robots.is_in_section(&lines[0].span())).then(|| Self {
            robots,
            agents: &lines[..agents],
            body: &lines[agents..=end],
        })
    }

    fn last_agent(&self) -> usize {
        self.agents[self.agents.len() - 1].name.start
    }

    fn content(&self) -> Content<'a> {
        let (bytes, mut content) =
            (self.robots.bytes(), Content { rules: BTreeSet::new(), others: Vec::new() });
        for line in self.body {
            if line.key.is_rule() {
                content.rules.insert((line.key == Key::Allow, &bytes[line.value.clone()]));
            } else if LineRole::of(self.robots, line) != LineRole::FileWide {
                content.others.push(&bytes[line.span()]);
            }
        }
        content
    }

    /// The lines below the agents, blank lines and comments too, but for those that speak for the whole file.
    fn body_lines(&self) -> impl Iterator<Item = Span> {
        let (robots, file) = (self.robots, self.robots.file());
        let end = file.line_at(self.body[self.body.len() - 1].name.start).end;
        file::lines(&file.bytes[..end], file.whole_line_at(self.last_agent()).end).filter(move |span| {
            Line::read(&file.bytes, span.clone(), Dialect::Rfc9309)
                .is_none_or(|line| LineRole::of(robots, &line) != LineRole::FileWide)
        })
    }

    fn comments(&self) -> impl Iterator<Item = &'a [u8]> {
        let file = self.robots.file();
        self.body_lines()
            .filter_map(|line| comment_on(file, line.start))
            .map(|span| file.bytes[span].trim_ascii())
    }
}

/// The comment lines that start the paragraph, if only they stand above the line at `offset`.
fn heading(file: &File, offset: usize) -> Vec<Span> {
    let (mut lines, mut below) = (Vec::new(), file.line_at(offset).start);
    while below > file.start() {
        let line_end = if file.bytes[..below].ends_with(b"\r\n") { 2 } else { 1 };
        let line = file.line_at(below - line_end);
        if is_blank(&file.bytes[line.clone()]) {
            break;
        }
        if !file.bytes[line.clone()].trim_ascii().starts_with(b"#") {
            return Vec::new();
        }
        below = line.start;
        lines.push(line);
    }
    lines.reverse();
    lines
}
