//! Access logs.

use anyhow::Result;

use super::log::RequestFilter;
use super::{Sink, UrlFacts};
use crate::site::traffic::UserAgents;

/// `feed` gives the log's records to a filter.
pub fn read(sink: &mut Sink<'_>, feed: impl FnOnce(&mut RequestFilter<'_>) -> Result<()>) -> Result<()> {
    let run = |mut filter: RequestFilter<'_>| feed(&mut filter).and_then(|()| filter.finish());
    let summary = match &mut sink.traffic {
        Some(traffic) => run(RequestFilter::new(traffic.agents, traffic.visit))?,
        // Plain URLs may end up anywhere, so only those with nothing to hide are given.
        None => run(RequestFilter::new(&UserAgents::new(&[]), &mut |request| {
            if let Some(url) = request.url.public().filter(|_| request.is_from_search) {
                sink.known(url, UrlFacts::default());
            }
        }))?,
    };
    sink.summary.is_log = true;
    if let Some(line) = summary.first_unreadable_line {
        sink.unreadable(format!("line {line}"));
        sink.summary.unreadable += summary.unreadable - 1;
    }
    Ok(())
}
