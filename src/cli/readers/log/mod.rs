//! Streams the requests of crawlers, and visits from search, out of an access log.
//!
//! A log holds personal data. Nothing here returns a client's address, and no message quotes a line.

mod blocks;
mod escaping;
mod fields;
mod json;

mod parser;
mod quoted;
mod records;
mod search_visit;
mod sieve;
#[cfg(test)]
mod tests;
mod w3c;

use std::io::Read;
use std::net::{IpAddr, SocketAddr};

use anyhow::{Result, bail};
use foldhash::HashSet;

use self::blocks::Blocks;
use self::parser::{Batch, Parser};
use crate::cli::workers::Pipeline;
use crate::site::traffic::{Request, UserAgents};

/// A log with no usable request among this many is refused without reading on.
const PATIENCE: usize = 10_000;

const KNOWN_FORMATS: &str = "use the Combined format, W3C with a `#Fields:` line, or JSON lines";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Those that could be read and have a user agent, whoever sent them.
    pub records: usize,
    pub unreadable: usize,
    pub first_unreadable_line: Option<usize>,
    /// Records that have no field for the user agent.
    without_agent: usize,
}

impl Summary {
    fn add(&mut self, later: Self) {
        self.records += later.records;
        self.unreadable += later.unreadable;
        self.first_unreadable_line = self.first_unreadable_line.or(later.first_unreadable_line);
        self.without_agent += later.without_agent;
    }

    fn ensure_usable(&self) -> Result<()> {
        match self {
            Self { records: 1.., .. } => Ok(()),
            Self { without_agent: 1.., .. } => bail!(
                "it is an access log with no user agents, as in the Common format, so it cannot show crawlers; \
                 log the user agent too, as the Combined format does"
            ),
            _ => bail!("it looks like an access log, but no line of it gives a request; {KNOWN_FORMATS}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Apache's and nginx's Combined format and its kin, and that of AWS's load balancers.
    Quoted,
    W3c,
    JsonLines,
    /// Objects in an array, or spread over lines.
    JsonObjects,
}

impl Format {
    /// `None` unless the text that begins with `start` is a log.
    ///
    /// A log that cannot be used is recognised too: read as a list of URLs, its lines would be quoted in messages.
    pub fn of(start: &[u8]) -> Option<Self> {
        const LINES_TRIED: usize = 50;
        let lines = start.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
        let lines: Vec<&[u8]> = lines.filter(|line| !line.is_empty()).take(LINES_TRIED).collect();
        // A comment or a title may stand above it.
        let mut top = lines.iter().filter(|line| !line.starts_with(b"#")).take(2);
        let opens_objects = |line: &&[u8]| {
            let mut visible = line.iter().filter(|byte| !byte.is_ascii_whitespace());
            matches!([visible.next(), visible.next()], [Some(b'['), Some(b'{')] | [Some(b'[' | b'{'), None])
        };
        if lines.is_empty() {
            None
        } else if top.any(opens_objects) {
            Some(Self::JsonObjects)
        } else if lines.iter().any(|line| w3c::is_header(line)) {
            Some(Self::W3c)
        } else if lines.iter().any(|line| line.starts_with(b"{\"") || line.starts_with(b"{ \"")) {
            Some(Self::JsonLines)
        } else if lines.iter().any(|line| quoted::holds_request(line))
            || lines.iter().take(2).all(|line| names_client(line))
        {
            Some(Self::Quoted)
        } else {
            None
        }
    }
}

/// Whether a line has an IP address for a field. An export may too, but not in its header or before its URL.
fn names_client(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let fields = line.split([' ', '\t', ',', ';', '|', '"', '=']).filter(|field| !field.is_empty());
    let mut fields = fields.peekable();
    let starts_with_url = fields.peek().is_some_and(|field| field.starts_with('/') || field.contains("://"));
    !starts_with_url
        && fields.any(|field| field.parse::<IpAddr>().is_ok() || field.parse::<SocketAddr>().is_ok())
}

/// Passes on the requests in the order of the log. `text` is read, and `visit` called, on this thread.
pub fn read(
    text: impl Read,
    format: Format,
    agents: &UserAgents<'_>,
    visit: &mut dyn FnMut(&Request<'_>),
) -> Result<Summary> {
    let (mut summary, mut recent) = (Summary::default(), RecentIds::default());
    let mut take = |Batch { found, .. }: &Batch| {
        for (request, id) in found.requests(agents.crawlers()) {
            if id.is_none_or(|id| recent.is_new(id)) {
                visit(&request);
            }
        }
        summary.add(found.summary);
        if summary.unreadable + summary.without_agent > PATIENCE { summary.ensure_usable() } else { Ok(()) }
    };
    let hire = || {
        let mut parser = Parser::new(format, agents);
        move |mut batch: Batch| {
            parser.parse(&mut batch);
            batch
        }
    };
    std::thread::scope(|scope| {
        let mut pipeline = match format {
            Format::Quoted | Format::JsonLines => Pipeline::new(scope, hire),
            // What a line means depends on the lines before it.
            Format::W3c | Format::JsonObjects => Pipeline::with_at_most(1, scope, hire),
        };
        let (mut blocks, mut batch, mut has_ended) = (Blocks::new(text, format), Batch::default(), false);
        while !has_ended {
            blocks.fill(&mut batch)?;
            has_ended = batch.block.is_empty();
            batch = pipeline.push(batch).unwrap_or_default();
            take(&batch)?;
        }
        while let Some(batch) = pipeline.pop() {
            take(&batch)?;
        }
        anyhow::Ok(())
    })?;
    summary.ensure_usable()?;
    Ok(summary)
}

/// Vercel logs a request again with each line that its function prints. The repeats lie close together.
#[derive(Default)]
struct RecentIds {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    const GENERATION: usize = 100_000;

    fn is_new(&mut self, id: u64) -> bool {
        if self.newer.len() == Self::GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        !self.older.contains(&id) && self.newer.insert(id)
    }
}
