//! `robotslint test`.

use std::io::{BufRead, BufReader, Seek, Write};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::console::Console;
use super::{Context, Outcome, crawlers, known_urls};
use crate::cli::{PlainFormat, TestArgs};
use crate::crawlers::{Crawler, MAIN_SEARCH};
use crate::inventory;
use crate::report::verdicts::{self, Rows};
use crate::robots::{Policy, Robots, allows};
use crate::source::Source;
use crate::words::{code, count, number};

/// More verdicts than this get one line each.
const MOST_EXPLAINED: usize = 10;

/// Output is passed on in pieces of this size.
const PIECE: usize = 128 << 10;

pub fn run(cx: &Context, args: &TestArgs) -> Result<Outcome> {
    for path in &args.paths {
        ensure!(
            inventory::is_url(path),
            "{} is no path or full URL\nhelp: write {}; for a file of URLs, use --urls",
            code(path),
            code(format!("/{path}"))
        );
    }
    let robots = cx.load_and_warn(&Source::parse(&args.source)?)?;
    let crawlers =
        crawlers::chosen(cx, &args.crawlers, &[&robots], || Ok(vec![Crawler::named(MAIN_SEARCH[0])]))?;
    let is_few =
        args.urls.is_empty() && args.paths.len() * crawlers.len() <= cx.console.look.most(MOST_EXPLAINED);
    let blocked = if is_few && args.format == PlainFormat::Text {
        explain(cx, args, &robots, &crawlers)?
    } else {
        list(cx, args, &robots, &crawlers)?
    };
    Ok(Outcome::failing_if(blocked > 0))
}

fn explain(cx: &Context, args: &TestArgs, robots: &Robots, crawlers: &[Crawler]) -> Result<usize> {
    let questions = || {
        crawlers
            .iter()
            .flat_map(|crawler| args.paths.iter().map(move |url| (crawler, robots.policy(crawler), url)))
    };
    let answers = questions()
        .map(|(crawler, policy, url)| verdicts::explained(robots, crawler, &policy, url, cx.console.look));
    cx.console.print(answers.collect::<Vec<_>>().join("\n"))?;
    Ok(questions().filter(|(_, policy, url)| !policy.allows(url)).count())
}

/// Returns how many verdicts block.
fn list(cx: &Context, args: &TestArgs, robots: &Robots, crawlers: &[Crawler]) -> Result<usize> {
    let look = (args.format != PlainFormat::Json).then_some(cx.console.look);
    let (opening, closing) = if look.is_some() { (String::new(), "") } else { verdicts::json_frame() };
    let lane = |crawler| Lane {
        policy: robots.policy(crawler),
        rows: Rows::new(robots, crawler, look),
        piece: Vec::new(),
        spool: None,
    };
    let mut lanes: Vec<Lane<'_>> = crawlers.iter().map(lane).collect();
    let mut output = Output { console: cx.console, opening: Some(opening) };
    let (mut asked, mut blocked, mut trouble, mut remarks) = (0, 0, None, Vec::new());
    let mut visit = |url: &str, _: Option<&std::path::Path>| {
        for (at, lane) in lanes.iter_mut().enumerate() {
            let winner = lane.policy.decide(&lane.policy.dialect().path(url));
            (asked, blocked) = (asked + 1, blocked + usize::from(!allows(winner)));
            lane.rows.push(url, winner, &mut lane.piece);
            if lane.piece.len() >= PIECE {
                // Results go crawler by crawler, and the URLs pass by only once.
                let passed = if at == 0 { output.print(&lane.piece) } else { lane.set_aside() };
                trouble = trouble.take().or(passed.err());
                lane.piece.clear();
            }
        }
    };
    args.paths.iter().for_each(|url| visit(url, None));
    for origin in known_urls::named(cx, &args.urls)? {
        known_urls::read(cx, &origin, false, &mut remarks, &mut visit)?;
    }
    trouble.map_or(Ok(()), Err)?;
    lanes.into_iter().try_for_each(|lane| lane.finish(&mut output))?;
    cx.console.print(closing)?;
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

struct Output {
    console: Console,
    /// Printed with the first rows, in place of their first comma.
    opening: Option<String>,
}

impl Output {
    fn print(&mut self, rows: &[u8]) -> Result<()> {
        match self.opening.take() {
            Some(opening) => {
                self.console.print([opening.as_bytes(), rows.strip_prefix(b",").unwrap_or(rows)].concat())
            }
            None => self.console.print(rows),
        }
    }
}

/// One crawler's results.
struct Lane<'a> {
    policy: Arc<Policy>,
    rows: Rows<'a>,
    piece: Vec<u8>,
    spool: Option<std::fs::File>,
}

impl Lane<'_> {
    fn set_aside(&mut self) -> Result<()> {
        let spool = self
            .spool
            .take()
            .map_or_else(tempfile::tempfile, Ok)
            .and_then(|mut spool| spool.write_all(&self.piece).map(|()| spool));
        self.spool = Some(spool.context("cannot write a temporary file")?);
        Ok(())
    }

    fn finish(self, output: &mut Output) -> Result<()> {
        if let Some(mut spool) = self.spool {
            spool.rewind()?;
            let mut spool = BufReader::with_capacity(PIECE, spool);
            while let length @ 1.. = spool.fill_buf()?.len() {
                output.print(spool.buffer())?;
                spool.consume(length);
            }
        }
        output.print(&self.piece)
    }
}
