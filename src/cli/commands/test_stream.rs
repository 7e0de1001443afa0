//! `robotslint test` on any number of URLs, in constant memory.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Seek, Write};

use anyhow::{Context as _, Result};
use foldhash::HashMap;
use tempfile::SpooledTempFile;

use super::console::Console;
use super::{Context, known_urls};
use crate::cli::args::{PlainFormat, TestArgs};
use crate::cli::readers::{TrafficReading, UrlFacts};
use crate::cli::workers::Pipeline;
use crate::common::words::{count, number};
use crate::report::verdicts::{self, Rows};
use crate::robots::crawlers::Crawler;
use crate::robots::{Policy, Robots, allows};
use crate::site::traffic::{Request, UserAgents};

/// Output is passed on in pieces of about this size.
const PIECE: usize = 256 << 10;

/// Roughly what a row adds to its URL.
const ROW: usize = 64;

/// Returns how many verdicts block.
pub fn list(cx: &Context, args: &TestArgs, robots: &Robots, crawlers: &[Crawler]) -> Result<usize> {
    let options = (args.format != PlainFormat::Json).then_some(cx.console.options);
    let (opening, closing) = if options.is_some() { (String::new(), "") } else { verdicts::json_frame() };
    let mut output =
        Output { console: cx.console, opening: Some(opening), spools: Vec::new(), asked: 0, blocked: 0 };
    let new_worker = || {
        let mut rows: Vec<Rows<'_>> =
            crawlers.iter().map(|crawler| Rows::new(robots, crawler, options)).collect();
        move |batch: Batch| {
            rows.iter_mut()
                .zip(crawlers)
                .map(|(rows, crawler)| batch.answer(&robots.policy(crawler), rows))
                .collect::<Vec<_>>()
        }
    };
    let (catalogue, mut remarks) = (Crawler::catalogue().collect::<Vec<_>>(), Vec::new());
    let agents = UserAgents::new(&catalogue);
    std::thread::scope(|scope| {
        let pipeline = Pipeline::new(scope, new_worker);
        let queue = RefCell::new(Queue {
            pipeline,
            batch: Batch::default(),
            full: PIECE / crawlers.len().max(1),
            output: &mut output,
            outcome: Ok(()),
        });
        let mut visit = |url: &str, _: UrlFacts| queue.borrow_mut().push(url, None);
        let mut see_request = |request: &Request<'_>| {
            if request.is_from_search {
                queue.borrow_mut().push(request.url.unredacted(), Some(request.url.to_string()));
            }
        };
        args.paths.iter().for_each(|url| visit(url, UrlFacts::default()));
        for origin in known_urls::named(cx, &args.urls)? {
            let traffic = TrafficReading { counts_clicks: false, agents: &agents, visit: &mut see_request };
            let summary = known_urls::read_traffic(cx, &origin, traffic, &mut remarks, &mut visit)?;
            if summary.is_log {
                remarks.push(format!("{} is a log, so only its visits from search are tested; `robotslint crawlers` counts crawlers' requests", origin.name()));
            }
        }
        queue.into_inner().finish()
    })?;
    let (asked, blocked) = (output.asked, output.blocked);
    output.finish(closing)?;
    remarks.iter().for_each(|remark| cx.console.warn(remark));
    if args.format == PlainFormat::Text {
        cx.console.tell(&format!(
            "{}: {} allowed, {} blocked.\n",
            count(asked, "verdict"),
            number(asked - blocked),
            number(blocked)
        ));
    }
    Ok(blocked)
}

/// Hands URLs to the workers in batches, and their answers to the output.
struct Queue<'a> {
    pipeline: Pipeline<Batch, Vec<BatchVerdicts>>,
    batch: Batch,
    /// The size of one crawler's rows at which a batch goes.
    full: usize,
    output: &'a mut Output,
    /// A reader cannot be stopped, so a failure to write waits here.
    outcome: Result<()>,
}

impl Queue<'_> {
    fn push(&mut self, url: &str, redacted: Option<String>) {
        let batch = &mut self.batch;
        if let Some(redacted) = redacted {
            batch.redacted.insert(batch.ends.len(), redacted);
        }
        batch.text.push_str(url);
        batch.ends.push(batch.text.len());
        if batch.size_of_rows() >= self.full {
            self.send();
        }
    }

    fn send(&mut self) {
        if let Some(answers) = self.pipeline.push(std::mem::take(&mut self.batch))
            && self.outcome.is_ok()
        {
            self.outcome = self.output.take(answers);
        }
    }

    fn finish(mut self) -> Result<()> {
        self.send();
        self.outcome?;
        while let Some(answers) = self.pipeline.pop() {
            self.output.take(answers)?;
        }
        Ok(())
    }
}

/// URLs end to end.
#[derive(Default)]
struct Batch {
    text: String,
    ends: Vec<usize>,
    /// By position, what to show for a URL from a log.
    redacted: HashMap<usize, String>,
}

/// One crawler's verdicts on a batch.
struct BatchVerdicts {
    rows: Vec<u8>,
    asked: usize,
    blocked: usize,
}

impl Batch {
    fn size_of_rows(&self) -> usize {
        self.text.len() + self.ends.len() * ROW
    }

    fn answer(&self, policy: &Policy, rows: &mut Rows<'_>) -> BatchVerdicts {
        let mut answer = BatchVerdicts {
            rows: Vec::with_capacity(self.size_of_rows()),
            asked: self.ends.len(),
            blocked: 0,
        };
        let mut start = 0;
        for (position, &end) in self.ends.iter().enumerate() {
            let url = &self.text[std::mem::replace(&mut start, end)..end];
            let winner = policy.decide(&policy.dialect().path(url));
            answer.blocked += usize::from(!allows(winner));
            rows.push(self.redacted.get(&position).map_or(url, String::as_str), winner, &mut answer.rows);
        }
        answer
    }
}

/// Results go crawler by crawler, but the URLs pass by only once, so all but the first crawler's are set aside.
struct Output {
    console: Console,
    /// Printed with the first rows, in place of their first comma.
    opening: Option<String>,
    spools: Vec<SpooledTempFile>,
    asked: usize,
    blocked: usize,
}

impl Output {
    fn take(&mut self, answers: Vec<BatchVerdicts>) -> Result<()> {
        self.spools.resize_with(answers.len().saturating_sub(1), || SpooledTempFile::new(PIECE));
        for (at, BatchVerdicts { rows, asked, blocked }) in answers.into_iter().enumerate() {
            (self.asked, self.blocked) = (self.asked + asked, self.blocked + blocked);
            match (at.checked_sub(1), self.opening.take()) {
                (Some(spool), _) => {
                    self.spools[spool].write_all(&rows).context("cannot write a temporary file")?
                }
                (None, Some(opening)) => {
                    self.console.print([opening.as_bytes(), rows.trim_prefix(b",")].concat())?
                }
                (None, None) => self.console.print(rows)?,
            }
        }
        Ok(())
    }

    fn finish(self, closing: &str) -> Result<()> {
        for mut spool in self.spools {
            spool.rewind()?;
            let mut spool = BufReader::with_capacity(PIECE, spool);
            while let length @ 1.. = spool.fill_buf()?.len() {
                self.console.print(spool.buffer())?;
                spool.consume(length);
            }
        }
        self.console.print(closing)
    }
}
