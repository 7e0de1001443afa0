//! One request of an access log.

use super::LoggedUrl;
use crate::robots::crawlers::Crawler;

/// Who a request says that it is from. Anyone can send any user agent.
#[derive(Clone, Copy, Debug)]
pub enum Sender<'a> {
    Crawler(&'a Crawler),
    /// A bot that neither the catalogue nor the file names.
    OtherBot(&'a str),
    /// A browser, an app or a script.
    NoBot,
}

/// A request from a bot, or from a person who came from a search engine.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// In lower case and without its port. It may be an address, so it is for comparing only.
    pub host: Option<&'a str>,
    pub url: LoggedUrl<'a>,
    pub sender: Sender<'a>,
    /// A click on an unpaid search result, which the site answered with a page.
    pub is_from_search: bool,
}
