//! XML sitemaps, sitemap indexes, and RSS, Atom or shopping feeds.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::Sink;
use crate::site::pages::{Document, ReferenceKind};

const MOST_SITEMAPS: usize = 50_000;
const DEEPEST: usize = 64;

/// Passes on the pages, and returns the sitemaps that an index lists.
pub fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<Vec<String>> {
    let mut xml = quick_xml::Reader::from_reader(text);
    xml.config_mut().allow_dangling_amp = true;
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut state) = (Vec::new(), SitemapParser::default());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).context("it is not well-formed XML in UTF-8")? {
            Event::Start(tag) => state.start(&tag, sink)?,
            Event::Text(text) => state.text.push_str(&text),
            Event::CData(text) => state.text.push_str(&text),
            Event::GeneralRef(entity) => {
                match (entity.resolve_char_ref()?, resolve_predefined_entity(&entity)) {
                    (Some(character), _) => state.text.push(character),
                    (None, Some(text)) => state.text.push_str(text),
                    (None, None) => state.text.extend(["&", &*entity, ";"]),
                }
            }
            Event::End(_) => state.end(sink)?,
            Event::Eof if state.open.is_empty() => return Ok(state.sitemaps),
            Event::Eof => bail!("it is cut short"),
            _ => {}
        }
    }
}

#[derive(Default)]
struct SitemapParser {
    open: Vec<Element>,
    /// Since the last start tag.
    text: String,
    entry: SitemapEntry,
    sitemaps: Vec<String>,
}

/// What is known of the page or sitemap that is being read. Its URL may come after its images.
#[derive(Default)]
struct SitemapEntry {
    /// Whether it has an element for its URL, readable or not.
    has_location: bool,
    url: String,
    needs: Vec<(ReferenceKind, String)>,
}

impl SitemapParser {
    fn start(&mut self, tag: &BytesStart<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let element = Element::of(tag, self.open.last().copied());
        ensure!(self.open.len() < DEEPEST, "it nests deeper than any sitemap");
        let alternate =
            || attribute(tag, "href").filter(|_| attribute(tag, "rel").is_none_or(|rel| rel == "alternate"));
        match element {
            Element::WebPage => bail!("it is a web page, not a sitemap"),
            Element::AtomLink if let Some(href) = alternate() => self.entry.locate(&href, sink),
            Element::Alternate if sink.reading.is_some() && attribute(tag, "hreflang").is_some() => {
                self.entry.needs.extend(alternate().map(|href| (ReferenceKind::Translation, href)));
            }
            _ => {}
        }
        // An XML file submits what it lists, and so do the text files of an index.
        sink.is_submitted = true;
        self.open.push(element);
        self.text.clear();
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let Some(element) = self.open.pop() else { return Ok(()) };
        match element {
            Element::PageUrl => self.entry.locate(&self.text, sink),
            Element::SitemapUrl => {
                ensure!(self.sitemaps.len() < MOST_SITEMAPS, "it lists more than 50,000 sitemaps");
                self.entry.has_location = true;
                self.sitemaps.push(self.text.trim().to_owned());
            }
            Element::MediaUrl(kind) if sink.reading.is_some() => {
                self.entry.needs.push((kind, self.text.clone()))
            }
            Element::Page | Element::Sitemap if !self.entry.has_location && self.open.len() == 1 => {
                sink.unreadable("an entry with no `<loc>`".into());
                self.entry.finish(sink);
            }
            Element::Page | Element::Sitemap | Element::RssItem | Element::AtomEntry => {
                self.entry.finish(sink)
            }
            _ => {}
        }
        Ok(())
    }
}

impl SitemapEntry {
    fn locate(&mut self, text: &str, sink: &mut Sink<'_>) {
        self.has_location = true;
        // A product may give one URL as both `link` and `g:link`.
        if let Some(url) = sink.url_in(text.as_bytes()).filter(|url| *url != self.url) {
            url.clone_into(&mut self.url);
            sink.url(url);
        }
    }

    /// Passes on what the page needs, and makes room for the next.
    fn finish(&mut self, sink: &mut Sink<'_>) {
        if !self.needs.is_empty() && !self.url.is_empty() {
            let mut page = Document::new(&self.url);
            self.needs.iter().for_each(|(kind, url)| page.refer(*kind, url.as_bytes()));
            sink.needs(&self.url, page);
        }
        self.has_location = false;
        self.url.clear();
        self.needs.clear();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Page,
    Sitemap,
    RssItem,
    AtomEntry,
    Image,
    Video,
    PageUrl,
    SitemapUrl,
    MediaUrl(ReferenceKind),
    /// It has its URL in an attribute, as has `Alternate`.
    AtomLink,
    Alternate,
    WebPage,
    Other,
}

impl Element {
    /// The parent tells a page's `loc` from that of its image.
    fn of(tag: &BytesStart<'_>, parent: Option<Self>) -> Self {
        let name = tag.local_name();
        let is = |wanted: &str| name.as_ref().eq_ignore_ascii_case(wanted);
        let is_shopping = |wanted: &str| tag.name().as_ref().strip_prefix("g:") == Some(wanted);
        match parent {
            Some(Self::Page) if is("loc") => Self::PageUrl,
            Some(Self::Page) if is("link") => Self::Alternate,
            Some(Self::Page) if is("image") => Self::Image,
            Some(Self::Page) if is("video") => Self::Video,
            Some(Self::Image) if is("loc") => Self::MediaUrl(ReferenceKind::Image),
            Some(Self::Video) if is("thumbnail_loc") => Self::MediaUrl(ReferenceKind::Image),
            Some(Self::Video) if is("content_loc") || is("player_loc") => {
                Self::MediaUrl(ReferenceKind::Video)
            }
            Some(Self::Sitemap) if is("loc") => Self::SitemapUrl,
            Some(Self::RssItem | Self::AtomEntry) if is_shopping("link") => Self::PageUrl,
            Some(Self::RssItem | Self::AtomEntry) if is_shopping("image_link") => {
                Self::MediaUrl(ReferenceKind::Image)
            }
            Some(Self::RssItem) if is("link") && tag.name().prefix().is_none() => Self::PageUrl,
            Some(Self::AtomEntry) if is("link") => Self::AtomLink,
            None if is("html") => Self::WebPage,
            _ if is("url") => Self::Page,
            _ if is("sitemap") => Self::Sitemap,
            _ if is("item") => Self::RssItem,
            _ if is("entry") => Self::AtomEntry,
            _ => Self::Other,
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.value;
    Some(unescape(&value).unwrap_or(value.as_ref().into()).into_owned())
}
