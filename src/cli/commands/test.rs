//! `robotslint test`.

use anyhow::{Result, ensure};

use super::crawlers;
use super::exit::Exit;
use super::test_stream::list;
use crate::cli::args::{PlainFormat, TestArgs};
use crate::cli::context::Context;
use crate::cli::io::Source;
use crate::cli::readers;
use crate::common::words::code;
use crate::report::verdicts;
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};

/// More verdicts than this get one line each.
const MOST_EXPLAINED: usize = 10;

pub fn run(cx: &Context, args: &TestArgs) -> Result<Exit> {
    for path in &args.paths {
        ensure!(
            readers::is_url(path),
            "{} is no path or full URL\nhelp: write {}; for a file of URLs, use --urls",
            code(path),
            code(format!("/{path}"))
        );
    }
    let robots = cx.load_and_warn(&Source::parse(&args.source)?)?;
    let crawlers =
        crawlers::chosen(cx, &args.crawlers, &[&robots], || Ok(vec![Crawler::named(MAIN_SEARCH[0])]))?;
    let is_few =
        args.urls.is_empty() && args.paths.len() * crawlers.len() <= cx.console.options.most(MOST_EXPLAINED);
    let blocked = if is_few && args.format == PlainFormat::Text {
        explain(cx, args, &robots, &crawlers)?
    } else {
        list(cx, args, &robots, &crawlers)?
    };
    Ok(Exit::failing_if(blocked > 0))
}

fn explain(cx: &Context, args: &TestArgs, robots: &Robots, crawlers: &[Crawler]) -> Result<usize> {
    let questions = || {
        crawlers
            .iter()
            .flat_map(|crawler| args.paths.iter().map(move |url| (crawler, robots.policy(crawler), url)))
    };
    let answers = questions()
        .map(|(crawler, policy, url)| verdicts::explained(robots, crawler, &policy, url, cx.console.options));
    cx.console.print(answers.collect::<Vec<_>>().join("\n"))?;
    Ok(questions().filter(|(_, policy, url)| !policy.allows(url)).count())
}
