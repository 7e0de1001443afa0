//! One line of robots.txt, as a dialect reads it.

use crate::common::file::Span;
use crate::robots::pattern::Dialect;

/// Like Sitemap, these directives speak to every crawler, wherever they stand.
pub const FILE_WIDE: [&str; 3] = ["host", "clean-param", "license"];

/// Google's parser drops the rest of a longer line.
pub const GOOGLE_LINE_LIMIT: usize = 16_663;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    UserAgent,
    Allow,
    Disallow,
    Sitemap,
    /// A key and a value that bear on no verdict.
    Other,
    /// Text with no key.
    Invalid,
}

/// The first of each is the RFC's. Google takes any key that starts with one of them.
const SPELLINGS: [(Key, &[&str]); 4] = [
    (Key::Disallow, &["Disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]),
    (Key::Allow, &["Allow"]),
    (Key::UserAgent, &["User-agent", "useragent", "user agent"]),
    (Key::Sitemap, &["Sitemap", "site-map"]),
];

impl Key {
    fn of(name: &[u8], dialect: Dialect) -> Self {
        let is = |name: &[u8], spelling: &str| name.eq_ignore_ascii_case(spelling.as_bytes());
        let found = SPELLINGS.iter().find(|(_, spellings)| match dialect {
            Dialect::Google => {
                spellings.iter().any(|word| name.get(..word.len()).is_some_and(|start| is(start, word)))
            }
            _ => is(name, spellings[0]),
        });
        found.map_or(Self::Other, |(key, _)| *key)
    }

    /// The standard spelling.
    pub fn name(self) -> &'static str {
        SPELLINGS.iter().find(|(key, _)| *key == self).map_or("", |(_, spellings)| spellings[0])
    }

    pub fn is_rule(self) -> bool {
        matches!(self, Self::Allow | Self::Disallow)
    }
}

/// A line that holds more than a comment.
#[derive(Clone, Debug)]
pub struct Line {
    pub key: Key,
    /// The key as written; for an invalid line, all of its text.
    pub name: Span,
    pub value: Span,
    pub has_colon: bool,
}

impl Line {
    pub fn read(bytes: &[u8], mut span: Span, dialect: Dialect) -> Option<Self> {
        let google = dialect == Dialect::Google;
        span.end = comment_start(bytes, span.clone(), dialect);
        if google {
            span.end = span.end.min(span.start + GOOGLE_LINE_LIMIT);
        }
        let is_blank = |byte: u8| byte == b' ' || byte == b'\t' || (google && matches!(byte, 0x0B | 0x0C));
        let trim = |Span { mut start, mut end }| {
            while start < end && is_blank(bytes[start]) {
                start += 1;
            }
            while start < end && is_blank(bytes[end - 1]) {
                end -= 1;
            }
            start..end
        };
        let span = trim(span);
        let text = Some(&bytes[span.clone()]).filter(|text| !text.is_empty())?;
        let colon = text.iter().position(|&byte| byte == b':');
        let separator = colon.or_else(|| if google { gap_between_two_words(text) } else { None });
        Some(match separator.filter(|&at| at > 0) {
            Some(at) => {
                let (name, value) = (trim(span.start..span.start + at), trim(span.start + at + 1..span.end));
                Self { key: Key::of(&bytes[name.clone()], dialect), name, value, has_colon: colon.is_some() }
            }
            None => Self { key: Key::Invalid, value: span.end..span.end, name: span, has_colon: false },
        })
    }

    /// The directive without its comment.
    pub fn span(&self) -> Span {
        self.name.start..self.value.end
    }
}

/// Where the first comment in `span` starts, or else its end. For Google a NUL starts one too.
fn comment_start(bytes: &[u8], span: Span, dialect: Dialect) -> usize {
    let other = if dialect == Dialect::Google { 0 } else { b'#' };
    memchr::memchr2(b'#', other, &bytes[span.clone()]).map_or(span.end, |at| span.start + at)
}

fn gap_between_two_words(text: &[u8]) -> Option<usize> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
    let gap = text.iter().position(is_gap)?;
    text[gap..].iter().skip_while(|byte| is_gap(byte)).all(|byte| !is_gap(byte)).then_some(gap)
}
