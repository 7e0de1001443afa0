//! XML sitemaps, sitemap indexes, and RSS or Atom feeds.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::Sink;

/// Passes on the pages, and returns the sitemaps that an index lists.
pub fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<Vec<String>> {
    const MOST_SITEMAPS: usize = 50_000;
    const DEEPEST: usize = 64;
    let mut xml = quick_xml::Reader::from_reader(text);
    xml.config_mut().allow_dangling_amp = true;
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut open, mut value, mut sitemaps) = (Vec::new(), Vec::new(), String::new(), Vec::new());
    let mut has_url = false;
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).context("it is not well-formed XML in UTF-8")? {
            Event::Start(tag) => {
                let element = Element::of(&tag, open.last().copied());
                ensure!(element != Element::WebPage, "it is a web page, not a sitemap");
                ensure!(open.len() < DEEPEST, "it nests deeper than any sitemap");
                atom_link(&tag, open.last().copied(), sink);
                has_url = match element {
                    Element::Page | Element::Sitemap => false,
                    Element::PageUrl | Element::SitemapUrl => true,
                    _ => has_url,
                };
                open.push(element);
                value.clear();
            }
            Event::Text(text) => value.push_str(&text),
            Event::CData(text) => value.push_str(&text),
            Event::GeneralRef(entity) => {
                match (entity.resolve_char_ref()?, resolve_predefined_entity(&entity)) {
                    (Some(character), _) => value.push(character),
                    (None, Some(text)) => value.push_str(text),
                    (None, None) => value.extend(["&", &*entity, ";"]),
                }
            }
            Event::End(_) => match open.pop() {
                Some(Element::PageUrl) => sink.cell(value.as_bytes()),
                Some(Element::Page | Element::Sitemap) if !has_url && open.len() == 1 => {
                    sink.unreadable("an entry with no `<loc>`".into())
                }
                Some(Element::SitemapUrl) if sitemaps.len() == MOST_SITEMAPS => {
                    bail!("it lists more than 50,000 sitemaps")
                }
                Some(Element::SitemapUrl) => sitemaps.push(value.trim().to_owned()),
                _ => {}
            },
            Event::Eof if open.is_empty() => return Ok(sitemaps),
            Event::Eof => bail!("it is cut short"),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Page,
    Sitemap,
    RssItem,
    AtomEntry,
    PageUrl,
    SitemapUrl,
    WebPage,
    Other,
}

impl Element {
    /// The parent tells a page's `loc` from that of its image.
    fn of(tag: &BytesStart<'_>, parent: Option<Self>) -> Self {
        let name = tag.local_name();
        let is = |wanted: &str| name.as_ref().eq_ignore_ascii_case(wanted);
        match parent {
            Some(Self::Page) if is("loc") => Self::PageUrl,
            Some(Self::Sitemap) if is("loc") => Self::SitemapUrl,
            Some(Self::RssItem) if is("link") && tag.name().prefix().is_none() => Self::PageUrl,
            None if is("html") => Self::WebPage,
            _ if is("url") => Self::Page,
            _ if is("sitemap") => Self::Sitemap,
            _ if is("item") => Self::RssItem,
            _ if is("entry") => Self::AtomEntry,
            _ => Self::Other,
        }
    }
}

fn atom_link(tag: &BytesStart<'_>, parent: Option<Element>, sink: &mut Sink<'_>) {
    if parent != Some(Element::AtomEntry) || tag.local_name().as_ref() != "link" {
        return;
    }
    let attribute = |name| tag.try_get_attribute(name).ok().flatten().map(|attribute| attribute.value);
    if let Some(href) = attribute("href").filter(|_| attribute("rel").is_none_or(|rel| rel == "alternate")) {
        sink.cell(unescape(&href).unwrap_or(href.as_ref().into()).as_bytes());
    }
}
