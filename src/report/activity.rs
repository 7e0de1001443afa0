//! What `crawlers` shows of an access log.

use serde_json::{Value, json};

use super::options::TextOptions;
use super::table::table;
use crate::common::words::{count, number, percent};
use crate::site::traffic::{Activity, Requests, Share};

const CAVEAT: &str = "A user agent is only a claim, and a rule may be newer than the log, \
    so a blocked request does not prove that a crawler ignores robots.txt.";

const MOST_SECTIONS: usize = 3;
const MOST_SECTIONS_IN_JSON: usize = 20;
const MOST_OTHER_BOTS: usize = 10;

pub fn text(activity: &Activity, options: TextOptions) -> String {
    let counts = |requests: Requests| (Some(number(requests.all)), Some(number(requests.blocked)));
    let mut blocks = Vec::new();
    if activity.crawlers.is_empty() {
        blocks
            .push("The log has no request from a crawler that the file or the catalogue names.\n".to_owned());
    } else {
        let rows = activity.crawlers.iter().map(|one| {
            let share = |section: &Share| {
                format!("{} {}", section.name, percent(section.requests.all, one.requests.all))
            };
            let sections: Vec<String> = one.sections.iter().take(MOST_SECTIONS).map(share).collect();
            let (all, blocked) = counts(one.requests);
            [Some(one.crawler.to_string()), all, blocked, Some(sections.join(", "))]
        });
        blocks.push(table(&["In the log", "Requests", "Blocked", "Busiest sections"], rows, options));
    }
    if !activity.other_bots.is_empty() {
        let shown = activity.other_bots.len().min(options.most(MOST_OTHER_BOTS));
        let rows = activity.other_bots[..shown].iter().map(|bot| {
            let (all, blocked) = counts(bot.requests);
            [Some(bot.name.clone()), all, blocked]
        });
        let mut block = table(&["Other bots", "Requests", "Blocked for *"], rows, options);
        if shown < activity.other_bots.len() {
            block += &format!(
                "and {}; --verbose lists them\n",
                count(activity.other_bots.len() - shown, "more bot")
            );
        }
        blocks.push(block);
    }
    blocks.push(options.wrap(CAVEAT, 0) + "\n");
    blocks.join("\n")
}

pub fn add_json(activity: &Activity, document: &mut Value) {
    let entry = |key: &str, name: &str, requests: Requests| json!({ key: name, "requests": requests.all, "blocked_requests": requests.blocked });
    let mut crawlers = Vec::new();
    for one in &activity.crawlers {
        let mut crawler = entry("crawler", one.crawler.token(), one.requests);
        let sections = one.sections.iter().take(MOST_SECTIONS_IN_JSON);
        crawler["sections"] =
            sections.map(|section| entry("section", &section.name, section.requests)).collect();
        crawlers.push(crawler);
    }
    document["log"] = crawlers.into();
    document["other_bots"] =
        activity.other_bots.iter().map(|bot| entry("name", &bot.name, bot.requests)).collect();
    document["log_note"] = CAVEAT.into();
}
