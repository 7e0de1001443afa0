//! What a known URL is.

/// In the order in which a report lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UrlKind {
    /// Listed as a page, or HTML that answers 200 and is neither of the next two.
    Page,
    /// Its canonical link names another URL.
    Duplicate,
    /// It tells a main search crawler not to index it, in a tag or a header.
    Noindex,
    Image,
    Script,
    Stylesheet,
    File,
    Redirect,
    /// It answers with an error, or is a build's error page.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Error,
    /// A page links to it, and no more is known.
    UnreadLink,
}

impl UrlKind {
    /// What a file that is no page is, by the end of its path.
    pub fn of_file(url: &str) -> Self {
        let path = url.split_once('?').map_or(url, |(path, _)| path);
        match &*path.rsplit_once('.').map_or_default(|(_, extension)| extension.to_ascii_lowercase()) {
            "avif" | "gif" | "ico" | "jpeg" | "jpg" | "png" | "svg" | "webp" => Self::Image,
            "js" | "mjs" => Self::Script,
            "css" => Self::Stylesheet,
            _ => Self::File,
        }
    }

    /// The kind of a URL that two sources tell of. What was seen in an answer beats what a list or a link implies.
    pub fn merge(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |kind| kind.certainty())
    }

    fn certainty(self) -> u8 {
        match self {
            Self::UnreadLink => 0,
            Self::File => 1,
            Self::Image => 2,
            Self::Script => 3,
            Self::Stylesheet => 4,
            Self::Page => 5,
            Self::Error => 6,
            Self::Redirect => 7,
            Self::Duplicate => 8,
            Self::Noindex => 9,
        }
    }

    /// What to call one of them. The plural adds an `s`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Page => "page",
            Self::Duplicate => "duplicate",
            Self::Noindex => "noindex page",
            Self::Image => "image",
            Self::Script => "script",
            Self::Stylesheet => "stylesheet",
            Self::File => "file",
            Self::Redirect => "redirect",
            Self::Error => "error page",
            Self::UnreadLink => "unread link",
        }
    }
}
