//! The kinds of URL that a page needs, and the crawlers that follow each.

use super::UrlKind;
use crate::robots::crawlers::Crawler;

/// Why a URL is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ReferenceKind {
    Stylesheet,
    Script,
    Preload,
    /// The file of an `<object>`, or of SVG's `<use>`.
    Embed,
    /// A font or an image in CSS, which a page loads only if it uses that style.
    StyleFile,
    /// In the page or its JSON-LD, or an icon.
    Image,
    Video,
    /// `ads.txt`, `app-ads.txt` or `assetlinks.json`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    PlatformFile,
    /// `apple-app-site-association`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    AppleAppLinks,
    OpenGraphImage,
    TwitterImage,
    Canonical,
    Translation,
    Redirect,
    /// `rel=next`.
    NextPage,
    /// An RSS or Atom feed that the page advertises.
    Feed,
}

impl ReferenceKind {
    pub fn is_followed_by(self, crawler: &Crawler) -> bool {
        match self {
            Self::Stylesheet | Self::Script | Self::Preload | Self::Embed | Self::StyleFile => {
                crawler.is_main_search()
            }
            Self::Image => crawler.token() == "Googlebot-Image",
            Self::Video => crawler.token() == "Googlebot-Video",
            Self::PlatformFile => crawler.token() == "Googlebot",
            Self::AppleAppLinks => crawler.token() == "Applebot",
            Self::OpenGraphImage => crawler
                .facts()
                .is_some_and(|facts| facts.purpose == Some("social") && facts.obeys != Some("no")),
            Self::TwitterImage => crawler.token() == "Twitterbot",
            Self::Canonical | Self::Translation | Self::Redirect | Self::NextPage | Self::Feed => {
                crawler.purpose() == Some("search")
            }
        }
    }

    /// Whether the crawler that follows it learns of it only from Googlebot's visit to the page.
    pub(super) fn is_found_by_googlebot(self) -> bool {
        matches!(self, Self::Image | Self::Video)
    }

    /// What the URL is, as far as the reference tells.
    pub fn url_kind(self, url: &str) -> UrlKind {
        match self {
            Self::Stylesheet => UrlKind::Stylesheet,
            Self::Script => UrlKind::Script,
            Self::Image | Self::OpenGraphImage | Self::TwitterImage => UrlKind::Image,
            Self::Canonical | Self::Translation | Self::Redirect | Self::NextPage => UrlKind::UnreadLink,
            _ => UrlKind::of_file(url),
        }
    }

    pub fn role(self) -> ReferenceRole {
        match self {
            Self::OpenGraphImage | Self::TwitterImage => ReferenceRole::Preview,
            Self::Canonical | Self::Translation | Self::Redirect | Self::NextPage | Self::Feed => {
                ReferenceRole::Target
            }
            _ => ReferenceRole::Asset,
        }
    }
}

/// The kinds that one check covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReferenceRole {
    Asset,
    Preview,
    Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference {
    pub kind: ReferenceKind,
    /// A path with its query if it is on the host of the document that names it, and otherwise a full URL.
    pub url: String,
}
