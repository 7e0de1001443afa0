//! One page, from a file or from a server.

use std::io::Read;

use anyhow::{Result, ensure};
use url::Url;

use super::{Sink, UrlFacts};
use crate::cli::io::{Fetched, shown};
use crate::site::pages::{Document, ReferenceKind};

/// Google reads no more of a file than this.
pub const PAGE_LIMIT: u64 = 15 << 20;

/// Reads a page or a stylesheet into `text`, as UTF-8 if it has a byte order mark.
pub fn load(bytes: impl Read, text: &mut Vec<u8>) -> Result<()> {
    text.clear();
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(bytes).take(PAGE_LIMIT + 1).read_to_end(text)?;
    ensure!(text.len() as u64 <= PAGE_LIMIT, "it is larger than the limit of 15 MiB");
    ensure!(!text.iter().take(4).any(|&byte| byte == 0), "it is binary, or UTF-16 with no BOM");
    Ok(())
}

/// Reads the answer to a request for `start`.
pub fn read_served(start: &Url, fetched: &Fetched, sink: &mut Sink<'_>) -> Result<()> {
    let end = fetched.redirects.last().unwrap_or(start);
    let bare_host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    ensure!(bare_host(start) == bare_host(end), "it redirects to {}, on another host", shown(end));
    let mut documents = served_documents(start, fetched)?;
    if let Some(page) = documents.pop() {
        sink.page(&shown(start), UrlFacts { kind: page.kind(), ..UrlFacts::default() }, page);
    }
    for redirect in documents {
        sink.needs(&shown(start), redirect);
    }
    Ok(())
}

/// One for each redirect, and then the page. The user named `start`, so they are the site's whatever their host.
pub fn served_documents(start: &Url, fetched: &Fetched) -> Result<Vec<Document>> {
    let (mut documents, mut from) = (Vec::new(), start);
    for to in &fetched.redirects {
        let mut hop = Document::new(from.as_str());
        hop.refer(ReferenceKind::Redirect, to.as_str().as_bytes());
        documents.push(hop);
        from = to;
    }
    let mut html = Vec::new();
    load(&fetched.body[..], &mut html)?;
    let mut page = Document::from_html(from.as_str(), &html);
    fetched.robots_tags.iter().for_each(|value| page.read_robots_header(value));
    documents.push(page);
    documents.iter_mut().for_each(Document::adopt);
    Ok(documents)
}
