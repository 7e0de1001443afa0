//! One request of a crawl. It runs on a worker's thread, so a page is parsed and its text dropped here.

use anyhow::Result;
use url::Url;

use super::frontier::{CrawlRequest, Resource};
use crate::cli::io::http::{HttpAnswer, OriginClient};
use crate::cli::readers::{PAGE_LIMIT, SITEMAP_LIMIT, page_text};
use crate::common::address::with_path;
use crate::site::pages::{Document, UrlKind, is_html};

pub enum Reply {
    Page(Document),
    Stylesheet(Document),
    Sitemap(Vec<u8>),
    /// Its body was not read.
    Other(UrlKind),
    Redirect {
        is_permanent: bool,
        to: Url,
    },
}

/// Asks the origin of `site`.
pub fn fetch(client: &OriginClient, site: &Url, request: &CrawlRequest) -> Result<Reply> {
    let mut answer = match client.get(&with_path(site, &request.path)?)? {
        HttpAnswer::Success(answer) => answer,
        HttpAnswer::Redirect { status, to } => {
            return Ok(Reply::Redirect { is_permanent: matches!(status, 301 | 308), to });
        }
    };
    let media_type = answer.content_type.as_deref().unwrap_or_default().to_ascii_lowercase();
    let is_untyped = media_type.is_empty();
    match request.resource {
        Resource::Sitemap => Ok(Reply::Sitemap(answer.read_body(SITEMAP_LIMIT)?)),
        Resource::Stylesheet => {
            let body = answer.read_body(PAGE_LIMIT)?;
            Ok(Reply::Stylesheet(Document::from_css(&request.path, &page_text(&body)?)))
        }
        Resource::Page if is_untyped || media_type.contains("html") => {
            let body = answer.read_body(PAGE_LIMIT)?;
            if is_untyped && !is_html(&body) {
                return Ok(Reply::Other(UrlKind::File));
            }
            let mut page = Document::from_html(&request.path, &page_text(&body)?);
            answer.robots_tags.iter().for_each(|value| page.read_robots_header(value));
            Ok(Reply::Page(page))
        }
        Resource::Page if media_type.starts_with("image/") => Ok(Reply::Other(UrlKind::Image)),
        Resource::Page => Ok(Reply::Other(UrlKind::of_file(&request.path))),
    }
}
