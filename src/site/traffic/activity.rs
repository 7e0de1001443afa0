//! What each crawler in a log asked for, and how much of it robots.txt blocks.

use std::cmp::Reverse;

use std::sync::Arc;

use foldhash::HashMap;

use super::{LoggedUrl, Request, Sender};
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::{Policy, Robots, allows};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// Counts by name in bounded memory. Past the bound, rare names are forgotten, so a count may be too low.
#[derive(Default)]
struct Busiest(HashMap<String, Requests>);

impl Busiest {
    const MOST_NAMES: usize = 2000;

    fn add(&mut self, name: &str, is_blocked: bool) {
        if let Some(requests) = self.0.get_mut(name) {
            return requests.add(is_blocked);
        }
        if self.0.len() == Self::MOST_NAMES {
            let kept = std::mem::take(self).ranked().into_iter().take(Self::MOST_NAMES / 2);
            self.0.extend(kept.map(|share| (share.name, share.requests)));
        }
        self.0.entry(name.to_owned()).or_default().add(is_blocked);
    }

    fn ranked(self) -> Vec<Share> {
        let mut shares: Vec<Share> =
            self.0.into_iter().map(|(name, requests)| Share { name, requests }).collect();
        shares.sort_by(|a, b| b.requests.all.cmp(&a.requests.all).then_with(|| a.name.cmp(&b.name)));
        shares
    }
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
    sections: Busiest,
}

/// Gathers [`Activity`].
pub struct Tally<'a> {
    robots: &'a Robots,
    /// By token.
    seen: HashMap<String, Seen>,
    star: Arc<Policy>,
    other_bots: Busiest,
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
                seen.sections.add(request.url.section().unredacted(), is_blocked);
            }
            Sender::OtherBot(name) => self.other_bots.add(name, !allows(request.url.winner(&self.star))),
            Sender::NoBot => {}
        }
    }

    pub fn finish(self) -> Activity {
        let activity = |Seen { crawler, requests, sections, .. }| CrawlerActivity {
            crawler,
            requests,
            sections: redacted(sections).ranked(),
        };
        let mut crawlers: Vec<CrawlerActivity> = self.seen.into_values().map(activity).collect();
        crawlers.sort_by_cached_key(|one| {
            (Reverse(one.requests.all), one.crawler.prominence(), one.crawler.to_string())
        });
        Activity { crawlers, other_bots: self.other_bots.ranked() }
    }
}

/// Sections that differ only in what is hidden become one.
fn redacted(sections: Busiest) -> Busiest {
    let mut shown = Busiest::default();
    for (section, requests) in sections.0 {
        let sum = shown.0.entry(LoggedUrl::new(&section).to_string()).or_default();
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

    #[test]
    fn a_busy_name_is_found_among_endless_rare_ones() {
        let mut busiest = Busiest::default();
        for number in 0..20_000 {
            busiest.add(&number.to_string(), false);
            if number >= 10_000 && number % 10 == 0 {
                busiest.add("busy", true);
            }
        }
        let ranked = busiest.ranked();
        assert!(ranked.len() <= Busiest::MOST_NAMES);
        assert_eq!(ranked[0], share("busy", 1000, 1000));
    }
}
