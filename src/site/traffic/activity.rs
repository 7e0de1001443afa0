//! What each crawler in a log asked for, and how much of it robots.txt blocks.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use super::busiest::Busiest;
use super::{LoggedUrl, Request, Sender};
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::{Policy, Robots, allows};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requests {
    pub all: usize,
    pub blocked: usize,
}

impl Requests {
    fn add(&mut self, is_blocked: bool) {
        self.all += 1;
        self.blocked += usize::from(is_blocked);
    }
}

/// The requests under one name: a section's or a bot's.
#[derive(Debug, PartialEq, Eq)]
pub struct Share {
    pub name: String,
    pub requests: Requests,
}

fn shares(busiest: &Busiest<Requests>) -> Vec<Share> {
    busiest.ranked().map(|(name, requests)| Share { name: name.to_owned(), requests }).collect()
}

#[derive(Debug)]
pub struct CrawlerActivity {
    pub crawler: Crawler,
    pub requests: Requests,
    pub sections: Vec<Share>,
}

/// Each list has the busiest first.
#[derive(Debug)]
pub struct Activity {
    pub crawlers: Vec<CrawlerActivity>,
    /// Bots that neither the file nor the catalogue names. They are judged by the `*` group.
    pub other_bots: Vec<Share>,
}

struct Seen {
    crawler: Crawler,
    policy: Arc<Policy>,
    requests: Requests,
    sections: Busiest<Requests>,
}

/// Gathers [`Activity`].
pub struct Tally<'a> {
    robots: &'a Robots,
    /// By token.
    seen: HashMap<String, Seen>,
    star: Arc<Policy>,
    other_bots: Busiest<Requests>,
}

impl<'a> Tally<'a> {
    pub fn new(robots: &'a Robots) -> Self {
        let star = robots.policy(&Crawler::named(STAR));
        Self { robots, seen: HashMap::default(), star, other_bots: Busiest::default() }
    }

    pub fn see(&mut self, request: &Request<'_>) {
        match request.sender {
            Sender::Crawler(crawler) => {
                let seen = match self.seen.get_mut(crawler.token()) {
                    Some(seen) => seen,
                    None => self.seen.entry(crawler.token().to_owned()).or_insert(Seen {
                        crawler: crawler.clone(),
                        policy: self.robots.policy(crawler),
                        requests: Requests::default(),
                        sections: Busiest::default(),
                    }),
                };
                let is_blocked = !allows(request.url.winner(&seen.policy));
                seen.requests.add(is_blocked);
                seen.sections.of(request.url.section().unredacted()).add(is_blocked);
            }
            Sender::OtherBot(name) => self.other_bots.of(name).add(!allows(request.url.winner(&self.star))),
            Sender::NoBot => {}
        }
    }

    pub fn finish(self) -> Activity {
        let activity = |Seen { crawler, requests, sections, .. }| CrawlerActivity {
            crawler,
            requests,
            sections: shares(&redacted(&sections)),
        };
        let mut crawlers: Vec<CrawlerActivity> = self.seen.into_values().map(activity).collect();
        crawlers.sort_by_cached_key(|one| {
            (Reverse(one.requests.all), one.crawler.prominence(), one.crawler.to_string())
        });
        Activity { crawlers, other_bots: shares(&self.other_bots) }
    }
}

/// Sections that differ only in what is hidden become one.
fn redacted(sections: &Busiest<Requests>) -> Busiest<Requests> {
    let mut shown = Busiest::<Requests>::default();
    for (section, requests) in sections.ranked() {
        let sum = shown.of(&LoggedUrl::new(section).to_string());
        sum.all += requests.all;
        sum.blocked += requests.blocked;
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(name: &str, all: usize, blocked: usize) -> Share {
        Share { name: name.into(), requests: Requests { all, blocked } }
    }

    #[test]
    fn requests_are_counted_by_crawler_and_section() {
        let robots = Robots::parse("User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /cart/\n");
        let crawlers = ["Googlebot", "GPTBot"].map(Crawler::named);
        let (google, gpt, other) =
            (Sender::Crawler(&crawlers[0]), Sender::Crawler(&crawlers[1]), Sender::OtherBot("NewBot"));
        let mut tally = Tally::new(&robots);
        let requests = [
            (&google, "/jo@example.com/1"),
            (&gpt, "/robots.txt"),
            (&gpt, "/a/1"),
            (&gpt, "/a/2"),
            (&other, "/cart/"),
            (&other, "/"),
        ];
        for (&sender, url) in requests {
            tally.see(&Request { host: None, url: LoggedUrl::new(url), sender, is_from_search: false });
        }
        let activity = tally.finish();
        let [first, second] = &activity.crawlers[..] else { panic!("{activity:?}") };
        assert_eq!((first.crawler.token(), first.requests), ("GPTBot", Requests { all: 3, blocked: 2 }));
        assert_eq!(first.sections, [share("/a/", 2, 2), share("/", 1, 0)]);
        assert_eq!(second.sections, [share("/…/", 1, 0)]);
        assert_eq!(activity.other_bots, [share("NewBot", 2, 1)]);
    }
}
