//! The output of `test`.

use super::options::{self, BOLD, ERROR, NOTE, TextOptions};
use super::{json, safe};
use crate::common::words::{code, number, shortened};
use crate::preferences::Preferences;
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::ROBOTS_PATH;
use crate::robots::{Policy, Robots, Rule, allows};

/// One line or JSON object for each URL. All but the URL is rendered once for each rule.
pub struct Rows<'a> {
    robots: &'a Robots,
    crawler: &'a Crawler,
    /// `None` for JSON.
    options: Option<TextOptions>,
    /// What goes before and after the URL, by rule id. The last is for no rule.
    frames: Vec<Option<Frame>>,
    /// Only if the file states any.
    preferences: Option<Preferences>,
}

#[derive(Clone)]
struct Frame {
    before: String,
    /// Up to where the preferences go.
    after: String,
}

impl<'a> Rows<'a> {
    pub fn new(robots: &'a Robots, crawler: &'a Crawler, options: Option<TextOptions>) -> Self {
        let preferences = crate::preferences::has_any(robots).then(|| Preferences::of(robots, crawler));
        Self {
            robots,
            crawler,
            options,
            preferences,
            frames: vec![None; robots.policy(crawler).rules().len() + 1],
        }
    }

    /// A JSON row starts with the comma that parts it from the one before.
    pub fn push(&mut self, url: &str, winner: Option<&Rule>, out: &mut Vec<u8>) {
        let Self { robots, crawler, options, .. } = *self;
        let slot = winner.map_or(self.frames.len() - 1, |rule| rule.id);
        let Frame { before, after } =
            self.frames[slot].get_or_insert_with(|| frame(robots, crawler, winner, options));
        out.extend_from_slice(before.as_bytes());
        match options {
            _ if safe::is_plain(url) => out.extend_from_slice(url.as_bytes()),
            Some(_) => {
                out.extend_from_slice(safe::without_legacy_commands(safe::line(url).into_owned()).as_bytes())
            }
            None => {
                let quoted = quoted(url);
                out.extend_from_slice(&quoted.as_bytes()[1..quoted.len() - 1]);
            }
        }
        out.extend_from_slice(after.as_bytes());
        let stated = self.preferences.as_ref().map(|preferences| preferences.at(url)).unwrap_or_default();
        if !stated.is_empty() {
            let text = if options.is_some() {
                let pairs: Vec<String> = stated.iter().map(ToString::to_string).collect();
                format!("{}\t{}", if winner.is_none() { "\t" } else { "" }, safe::line(&pairs.join(", ")))
            } else {
                let pairs = stated.iter().map(|stated| (stated.label.name(), stated.value.name()));
                format!(",\"signals\":{}", quoted(pairs.collect::<serde_json::Value>()))
            };
            out.extend_from_slice(text.as_bytes());
        }
        out.push(if options.is_some() { b'\n' } else { b'}' });
    }
}

fn quoted(value: impl Into<serde_json::Value>) -> String {
    safe::json(value.into().to_string())
}

pub fn json_frame() -> (String, &'static str) {
    (format!("{{\"version\":{},\"results\":[", json::VERSION), "\n]}\n")
}

fn frame(robots: &Robots, crawler: &Crawler, winner: Option<&Rule>, options: Option<TextOptions>) -> Frame {
    let (rule, line) = (
        winner.map(|rule| robots.spell(rule)),
        winner.and_then(|rule| robots.place(rule.value.clone()).line()),
    );
    let Some(options) = options else {
        let group = quoted(robots.group_token(crawler));
        let after = format!(
            "\",\"allowed\":{},\"group\":{group},\"rule\":{},\"line\":{}",
            allows(winner),
            quoted(rule),
            quoted(line)
        );
        return Frame { before: format!(",\n{{\"crawler\":{},\"url\":\"", quoted(crawler.token())), after };
    };
    let why = rule.zip(line).map_or_else(String::new, |(rule, line)| {
        format!("\tline {line}: {}", safe::line(&shortened(&rule, 200)))
    });
    Frame {
        before: safe::log(format!("{}\t{}\t", verdict(winner, options), safe::line(crawler.token()))),
        after: why,
    }
}

fn verdict(winner: Option<&Rule>, options: TextOptions) -> String {
    if allows(winner) { options.paint(NOTE, "allowed") } else { options.paint(ERROR, "blocked") }
}

/// The verdict, the group that was selected and why, and every matching rule with its length.
pub fn explained(
    robots: &Robots,
    crawler: &Crawler,
    policy: &Policy,
    url: &str,
    options: TextOptions,
) -> String {
    const MOST_BEATEN: usize = 10;
    let path = crawler.dialect().path(url);
    let winner = policy.decide(&path);
    let mut rows = vec![vec!["group".to_owned(), group(robots, crawler)]];
    if path != crate::common::address::split_url(url).1 {
        rows.push(vec!["as".into(), path.to_string()]);
    }
    let mut ranks = policy.index().all_matches(&path);
    let mut seen = foldhash::HashSet::default();
    ranks.retain(|&rank| seen.insert(policy.rule_at(rank).id));
    match winner {
        None if crawler.dialect().exempts_robots_txt() && path == ROBOTS_PATH => {
            rows.push(vec!["rule".into(), "none: this URL is always allowed".into()])
        }
        None => rows.push(vec!["rule".into(), "none matches, so it is allowed".into()]),
        Some(winner) => {
            for (at, &rank) in ranks.iter().enumerate().take(options.most(MOST_BEATEN)) {
                let (rule, length) = (policy.rule_at(rank), policy.length_at(rank));
                let is_tie = length == policy.length_at(ranks[0]) && rule.verdict != winner.verdict;
                let line = robots.place(rule.value.clone()).line().unwrap_or(1);
                let text = format!(
                    "{} on line {line}, length {length}{}",
                    code(robots.spell(rule)),
                    if is_tie { "; Allow wins a tie" } else { "" }
                );
                rows.push(vec![if at == 0 { "rule" } else { "beats" }.into(), text]);
            }
            rows.extend(
                (ranks.len() > options.most(MOST_BEATEN))
                    .then(|| vec![String::new(), format!("and {} more", number(ranks.len() - MOST_BEATEN))]),
            );
        }
    }
    for stated in crate::preferences::at(robots, crawler, url) {
        rows.push(vec![
            "states".into(),
            format!("{} on line {}", code(stated.to_string()), stated.place.line().unwrap_or(1)),
        ]);
    }
    let details: String =
        options::columns(&rows, 10).iter().map(|row| format!("  {}\n", safe::line(row))).collect();
    safe::log(format!(
        "{} {} for {}\n{details}",
        verdict(winner, options),
        options.paint(BOLD, safe::line(url)),
        safe::line(crawler.token())
    ))
}

fn group(robots: &Robots, crawler: &Crawler) -> String {
    let Some(((token, named), line)) = robots.selected(crawler).zip(robots.agent_line(crawler)) else {
        return if crawler.falls_back_to_star() {
            "none: no group names it, and there is none for `*`"
        } else {
            "none: no group names it, and it ignores `*`"
        }
        .into();
    };
    let why = match token {
        _ if token == crawler.token() => "which names it",
        STAR => "since no group names it",
        _ => "its fallback, since no group names it",
    };
    let merged = if named.groups.len() > 1 {
        format!(" (merged with {} more)", number(named.groups.len() - 1))
    } else {
        String::new()
    };
    format!(
        "{} on line {}{merged}, {why}",
        code(robots.text(line.span())),
        robots.place(line.span()).line().unwrap_or(1)
    )
}
