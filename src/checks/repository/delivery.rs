//! How a host answered a request for its robots.txt, or failed to.

use std::sync::Arc;

use crate::common::file::{File, Place};
use crate::common::words::{code, list};
use crate::finding::{Check, Diagnostic};
use crate::robots::pattern::Dialect;
use crate::robots::{self, Robots};

/// A successful answer.
pub struct Answer<'a> {
    /// The body, named by its URL.
    pub robots: &'a Robots,
    pub status: u16,
    pub content_type: Option<&'a str>,
    /// Each URL that a redirect led to.
    pub redirects: &'a [String],
    /// Whether the last of them is on another host.
    pub left_host: bool,
}

impl Answer<'_> {
    /// If the body is not robots.txt.
    pub fn wrong_body(&self) -> Option<Diagnostic> {
        let what = self.foreign_body()?;
        let route = match self.redirects {
            [] => String::new(),
            hops => format!(", after redirects to {}", list(hops, hops.len())),
        };
        let finding = self.finding(&format!("answers with {what}, not robots.txt{route}"))
            .note("crawlers look for directives in whatever they get, and with none they fetch everything")
            .help("a firewall, a sign-in page or a catch-all route may be answering; `--header` can carry a token");
        Some(finding)
    }

    /// What is odd about the way that a real file came.
    pub fn oddities(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        let media_type = self.content_type.map(|value| value.split(';').next().unwrap_or_default().trim());
        if !media_type.map_or(self.robots.bytes().is_empty(), |name| name.eq_ignore_ascii_case("text/plain"))
        {
            let sent =
                media_type.map_or("no Content-Type".into(), |name| format!("Content-Type {}", code(name)));
            findings
                .push(self.finding(&format!("is served with {sent}")).help("RFC 9309 asks for `text/plain`"));
        }
        if let Some(last) = self.redirects.last().filter(|_| self.left_host) {
            let help = "crawlers apply that host's file to this one; if the whole site redirects, name the final host in `live`";
            findings.push(self.finding(&format!("redirects to another host, {last}")).help(help));
        }
        findings
    }

    fn finding(&self, what: &str) -> Diagnostic {
        let file = self.robots.file();
        Diagnostic::new(Check::LiveDelivery, Place::whole(file), format!("{} {what}", file.name))
    }

    fn foreign_body(&self) -> Option<&'static str> {
        let body = self.robots;
        // A firewall's challenge looks like this to a client that does not ask for HTML.
        if self.status == 202 && body.bytes().is_empty() {
            return Some("status 202 and no text");
        }
        let lines = &body.reading(Dialect::Google).lines;
        let is_directive = |line: &robots::Line| robots::intended(&body.text(line.span())).is_some();
        let is_junk = !lines.is_empty() && !lines.iter().any(is_directive) && !robots::is_utf16(body.bytes());
        robots::foreign_format(body.file())
            .map(|foreign| foreign.what)
            .or(is_junk.then_some("text that holds no directive"))
    }
}

#[derive(Clone, Copy)]
pub enum FetchFailure {
    Status(u16),
    Network,
    Redirects,
    /// By our own limits, not the server's doing.
    Refused,
}

/// `file` is empty, and named by the URL.
pub fn unreachable(file: &Arc<File>, failure: FetchFailure, why: &str) -> Diagnostic {
    let finding = Diagnostic::new(Check::LiveUnreachable, Place::whole(file), format!("could not read {}: {why}", file.name))
        .help("mend the URL or let this machine through; for one run, `check` takes `--offline` or `--allow-changes`");
    match failure {
        // A 407 comes from the user's own proxy.
        FetchFailure::Status(407) | FetchFailure::Refused => finding,
        FetchFailure::Status(429 | 500..) | FetchFailure::Network => {
            finding.note("a crawler that gets this answer stops crawling the site, or goes by its last copy")
        }
        FetchFailure::Status(300..) | FetchFailure::Redirects => finding.note(
            "a crawler that gets this answer takes it for no file and fetches everything, but a firewall may be answering only this request",
        ),
        FetchFailure::Status(_) => finding.note(
            "a crawler reads the body of this answer as the file, but a firewall may be answering only this request",
        ),
    }
}

/// [`unreachable()`], for the file under check, which `--offline` cannot do without.
pub fn site_down(unreachable: &Diagnostic) -> Diagnostic {
    unreachable
        .clone()
        .help("mend the URL or let this machine through; for one run, `check` takes `--allow-changes`")
}

/// For a URL that was named to be checked.
pub fn not_found(file: &Arc<File>, status: u16) -> Diagnostic {
    let message = format!("{} does not exist (status {status}), so there is nothing to check", file.name);
    Diagnostic::new(Check::LiveUnreachable, Place::whole(file), message)
}

/// [`Answer::wrong_body`], where the file itself is needed.
pub fn no_file_served(wrong_body: &Diagnostic) -> Diagnostic {
    Diagnostic { check: Check::LiveUnreachable, level: Check::LiveUnreachable.level(), ..wrong_body.clone() }
}

/// `item` is one of `urls`, or where a crawl starts.
pub fn unreachable_source(item: Place, why: &str) -> Diagnostic {
    Diagnostic::new(Check::LiveUnreachable, item, why)
        .note("the site is checked without these pages")
        .help("mend the URL or let this machine through; for one run, `check` takes `--allow-changes`")
}
