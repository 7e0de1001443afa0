//! What may pass the gate, URL by URL, as `docs/declaring.md` has it. It shares no code with the gate.

use serde_json::Value;

use crate::properties::{URLS, glob_matches};

/// FooBot stands for the crawlers that no file names.
pub const CRAWLERS: [&str; 5] = ["Googlebot", "bingbot", "GPTBot", "Twitterbot", "FooBot"];

/// What a line speaks of: fetching, or AI training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Access,
    Training,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub topic: Topic,
    pub permits: bool,
    pub path: &'static str,
}

impl Line {
    pub fn text(self) -> String {
        match (self.topic, self.permits) {
            (Topic::Access, true) => format!("Allow: {}", self.path),
            (Topic::Access, false) => format!("Disallow: {}", self.path),
            (Topic::Training, permits) => {
                format!("Content-Usage: {} train-ai={}", self.path, if permits { 'y' } else { 'n' })
            }
        }
    }

    fn matches(self, url: &str) -> bool {
        glob_matches(format!("{}*", self.path).as_bytes(), url.as_bytes())
    }
}

/// The longest line wins. Of two as long, an Allow does, and so does a reservation.
fn winner(lines: &[Line], topic: Topic, url: &str) -> Option<Line> {
    let matching = lines.iter().rev().filter(|line| line.topic == topic && line.matches(url));
    matching.max_by_key(|line| (line.path.len(), line.permits == (topic == Topic::Access))).copied()
}

fn permits(lines: &[Line], topic: Topic, url: &str) -> bool {
    winner(lines, topic, url).is_none_or(|line| line.permits)
}

/// One token for each group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct File(pub Vec<(&'static str, Vec<Line>)>);

impl File {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (token, lines) in &self.0 {
            // Without a rule, a group would run into the next.
            text += &format!("User-agent: {token}\nDisallow:\n");
            text.extend(lines.iter().map(|line| line.text() + "\n"));
        }
        text
    }

    pub fn group_of<'a>(&self, crawler: &'a str) -> &'a str {
        if self.0.iter().any(|(token, _)| *token == crawler) { crawler } else { "*" }
    }

    pub fn allows(&self, crawler: &str, url: &str) -> bool {
        permits(&self.lines(crawler), Topic::Access, url)
    }

    pub fn lines(&self, crawler: &str) -> Vec<Line> {
        self.0
            .iter()
            .filter(|(token, _)| *token == self.group_of(crawler))
            .flat_map(|(_, lines)| lines.clone())
            .collect()
    }
}

fn list(value: &Value) -> Vec<&str> {
    value.as_array().map_or_else(
        || Vec::from_iter(value.as_str()),
        |items| items.iter().filter_map(Value::as_str).collect(),
    )
}

fn items<'a>(config: &'a Value, key: &str) -> &'a [Value] {
    config[key].as_array().map_or(&[], Vec::as_slice)
}

/// A line that one side alone has.
#[derive(Clone, Copy, PartialEq)]
struct Edit {
    is_added: bool,
    line: Line,
}

impl Edit {
    fn is_in(self, lines: &[Line]) -> bool {
        lines.contains(&self.line) == self.is_added
    }
}

pub enum Baseline<'a> {
    Deployed {
        base: Option<&'a File>,
    },
    /// Only the entries with this reason are new.
    Base {
        reason: &'a str,
        live: Option<&'a File>,
        other_parent: Option<&'a File>,
    },
}

/// One comparison, and all that may declare its changes.
pub struct Case<'a> {
    pub old: &'a File,
    pub new: &'a File,
    pub baseline: Baseline<'a>,
    pub config: &'a Value,
    /// Every line that an entry can name.
    pub vocabulary: &'a [Line],
}

impl Case<'_> {
    /// A URL whose change is an error for `crawler`.
    pub fn undeclared(&self, crawler: &str) -> Option<&'static str> {
        let (old, new) = (self.old.lines(crawler), self.new.lines(crawler));
        if old == new {
            return None;
        }
        let (entries, expected) = (self.entries(crawler), self.expectations_that_come_true(crawler));
        let mut accepted = entries.clone();
        accepted.extend(self.closing_rule(crawler).map(|line| Edit { is_added: false, line }));
        accepted.retain(|edit| !edit.is_in(&old) && edit.is_in(&new));
        let mut accepted_only = old.clone();
        accepted_only.retain(|&line| !accepted.contains(&Edit { is_added: false, line }));
        accepted_only.extend(accepted.iter().filter(|edit| edit.is_added).map(|edit| edit.line));

        let is_undeclared = |topic: Topic, url: &str| {
            let now = permits(&new, topic, url);
            let counts = match topic {
                Topic::Access => now || !self.is_minor(crawler),
                // A new reservation is only a warning.
                Topic::Training => now && permits(&new, Topic::Access, url),
            };
            if permits(&old, topic, url) == now || !counts {
                return false;
            }
            let agrees = |file: &File| {
                let lines = file.lines(crawler);
                permits(&lines, topic, url) == now
                    && (topic == Topic::Access || permits(&lines, Topic::Access, url))
            };
            let lost = winner(&old, topic, url).map(|line| Edit { is_added: false, line });
            let gained = winner(&new, topic, url).map(|line| Edit { is_added: true, line });
            let mut causes = lost
                .into_iter()
                .chain(gained)
                .filter(|edit| !edit.is_in(&old) && edit.is_in(&new) && !accepted.contains(edit));
            let is_expected = topic == Topic::Access
                && expected
                    .iter()
                    .any(|&(allow, glob)| allow == now && glob_matches(glob.as_bytes(), url.as_bytes()));
            let follows_model = topic == Topic::Access
                && items(self.config, "ignore").is_empty()
                && items(self.config, "expect")
                    .iter()
                    .any(|item| item["same-as"] == "Googlebot" && item["crawlers"] == crawler)
                && [self.old, self.new].iter().all(|file| file.allows("Googlebot", url) == now);
            if is_expected || follows_model || permits(&accepted_only, topic, url) == now {
                return false;
            }
            match self.baseline {
                Baseline::Deployed { base } => {
                    !base.is_some_and(agrees)
                        && causes.any(|cause| {
                            !base.is_some_and(|base| cause.is_in(&base.lines(crawler)))
                                && !is_covered(&entries, [&old, &new], cause, now, url)
                        })
                }
                Baseline::Base { reason, live, other_parent } => causes.any(|edit| {
                    let opposite = if edit.is_added { "removed" } else { "added" };
                    let is_behind = items(self.config, "accept").iter().any(|item| {
                        item["reason"] != reason && list(&item[opposite]).contains(&edit.line.text().as_str())
                    });
                    let precedents =
                        other_parent.into_iter().chain(live.filter(|live| !live.0.is_empty() && !is_behind));
                    !precedents.into_iter().find(|file| edit.is_in(&file.lines(crawler))).is_some_and(agrees)
                }),
            }
        };
        let mut short = URLS.iter().map(String::as_str).filter(|url| url.len() <= 6);
        short.find(|url| is_undeclared(Topic::Access, url) || is_undeclared(Topic::Training, url))
    }

    fn is_minor(&self, crawler: &str) -> bool {
        crawler == "GPTBot"
            && [self.old, self.new].iter().any(|file| file.group_of(crawler) == crawler)
            && !items(self.config, "expect").iter().any(|item| list(&item["crawlers"]).contains(&crawler))
    }

    fn closing_rule(&self, crawler: &str) -> Option<Line> {
        let engines = ["Googlebot", "bingbot"];
        let opens = |file: &File, engine: &str| permits(&file.lines(engine), Topic::Access, "/");
        let is_wanted = |engine: &str| {
            items(self.config, "expect")
                .iter()
                .any(|item| item["must-allow"] == "/" && self.is_in_set(engine, &item["crawlers"], self.new))
        };
        let reopens = engines.iter().all(|engine| !opens(self.old, engine))
            && engines.iter().any(|engine| opens(self.new, engine) && is_wanted(engine))
            && engines.iter().any(|engine| self.old.group_of(engine) == self.old.group_of(crawler));
        winner(&self.old.lines(crawler), Topic::Access, "/").filter(|_| reopens)
    }

    fn is_in_set(&self, crawler: &str, set: &Value, file: &File) -> bool {
        match list(set)[0] {
            "all" => true,
            "*" => ["Googlebot", "bingbot"].contains(&crawler) || file.group_of(crawler) == "*",
            token => token == crawler,
        }
    }

    /// Whether they allow, and their globs.
    fn expectations_that_come_true(&self, crawler: &str) -> Vec<(bool, &'static str)> {
        let mut entries = Vec::new();
        for item in items(self.config, "expect").iter().filter(|item| item["same-as"].is_null()) {
            let (allow, globs): (_, &[&str]) =
                if item["must-allow"].is_null() { (false, &["/a/*"]) } else { (true, &["/", "/?*"]) };
            let holds = |file: &File| {
                let lines = file.lines(crawler);
                URLS.iter()
                    .filter(|url| glob_matches(globs[0].as_bytes(), url.as_bytes()))
                    .all(|url| permits(&lines, Topic::Access, url) == allow)
            };
            let applies =
                [self.old, self.new].iter().all(|file| self.is_in_set(crawler, &item["crawlers"], file));
            if applies && !holds(self.old) && holds(self.new) {
                entries.extend(globs.iter().map(|&glob| (allow, glob)));
            }
        }
        entries
    }

    /// The edits that `accept` names for the crawler.
    fn entries(&self, crawler: &str) -> Vec<Edit> {
        let edits =
            self.vocabulary.iter().flat_map(|&line| [true, false].map(|is_added| Edit { is_added, line }));
        let is_named = |edit: &Edit| {
            items(self.config, "accept").iter().any(|item| {
                let (serves, may_have_joined) = match self.baseline {
                    Baseline::Deployed { .. } => {
                        (true, self.new.group_of(crawler) == "*" && !edit.is_in(&self.old.lines("*")))
                    }
                    Baseline::Base { reason, .. } => (item["reason"] == reason, false),
                };
                let takes_in = |name: &&str| {
                    *name == crawler || *name == "*" && (self.old.group_of(crawler) == "*" || may_have_joined)
                };
                let lines = list(&item[if edit.is_added { "added" } else { "removed" }]);
                serves
                    && list(&item["crawlers"]).iter().any(takes_in)
                    && lines.contains(&edit.line.text().as_str())
            })
        };
        edits.filter(is_named).collect()
    }
}

/// On deploy an entry covers the URLs that its line matches, unless it is live and nothing has undone it.
fn is_covered(entries: &[Edit], [live, new]: [&[Line]; 2], cause: Edit, now: bool, url: &str) -> bool {
    let topic = cause.line.topic;
    let entries = || entries.iter().filter(|edit| edit.line.topic == topic);
    let promotes = |edit: &Edit| (edit.line.permits == edit.is_added) == now;
    entries().filter(|edit| promotes(edit) && edit.line.matches(url)).any(|edit| {
        let typical = edit.line.path.replace('*', "z") + "z";
        let agrees = |lines| permits(lines, topic, &typical) == now;
        let is_undone = entries().any(|other| !promotes(other) && other.line.matches(&typical));
        let is_pending = !edit.is_in(live);
        let outranks =
            topic == Topic::Access && edit.is_added && edit.line.path.len() >= cause.line.path.len();
        is_undone
            || !agrees(live) && (agrees(new) || is_pending && edit.is_added)
            || is_pending && (edit.is_added == cause.is_added || outranks)
    })
}
