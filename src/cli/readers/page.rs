//! One page, from a file or from a server.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Result, ensure};
use url::Url;

use super::{Sink, UrlFacts};
use crate::cli::io::{Fetched, shown};
use crate::site::pages::{Document, ReferenceKind};

/// Google reads no more of a file than this.
pub const PAGE_LIMIT: u64 = 15 << 20;

/// The bytes of a page or a stylesheet, as UTF-8 if they have a byte order mark.
pub fn page_text(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    ensure!(bytes.len() as u64 <= PAGE_LIMIT, "it is larger than the limit of 15 MiB");
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = bytes {
        let mut text = Vec::new();
        encoding_rs_io::DecodeReaderBytes::new(bytes).read_to_end(&mut text)?;
        return Ok(text.into());
    }
    ensure!(!bytes.iter().take(4).any(|&byte| byte == 0), "it is binary, or UTF-16 with no BOM");
    Ok(bytes.trim_prefix("\u{FEFF}".as_bytes()).into())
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
    let mut page = Document::from_html(from.as_str(), &page_text(&fetched.body)?);
    fetched.robots_tags.iter().for_each(|value| page.read_robots_header(value));
    documents.push(page);
    documents.iter_mut().for_each(Document::adopt);
    Ok(documents)
}
