//! The form in which URLs and rules are compared.

use std::borrow::Cow;

use super::Dialect;
use crate::common::address::split_url;

/// As `Iterator::all`, but a block at a time. `test` must be free of branches, so that it vectorises.
#[inline]
pub fn all_bytes(text: &[u8], test: impl Fn(u8) -> bool) -> bool {
    #[inline(always)]
    fn in_blocks<const N: usize>(text: &[u8], test: impl Fn(u8) -> bool) -> Option<bool> {
        let all = |block: &[u8; N]| block.iter().fold(true, |all, &byte| all & test(byte));
        Some(all(text.last_chunk()?) && text.as_chunks().0.iter().all(all))
    }
    in_blocks::<16>(text, &test)
        .or_else(|| in_blocks::<8>(text, &test))
        .unwrap_or_else(|| text.iter().all(|&byte| test(byte)))
}

/// Whether no dialect rewrites this byte of a rule.
fn is_plain(byte: u8) -> bool {
    byte.wrapping_sub(b'&') <= b'~' - b'&'
}

/// Whether `text` is a path with no star that every dialect takes as it is, as a URL or as a rule.
#[inline]
fn is_plain_path(text: &[u8]) -> bool {
    text.starts_with(b"/") && all_bytes(text, |byte| is_plain(byte) & (byte != b'*'))
}

impl Dialect {
    /// The path and query of `url` as this dialect compares them.
    #[inline]
    pub(crate) fn path(self, url: &str) -> Cow<'_, str> {
        let path = split_url(url).1;
        if is_plain_path(path.as_bytes()) { path.into() } else { self.rewritten(path).into() }
    }

    /// A byte or an escape of `url` that [`Self::path`] rewrites, and so never leaves in a path.
    pub(crate) fn abnormal_part(self, url: &str) -> Option<&str> {
        let mut parts = (0..url.len()).map(|at| {
            let length = if escaped_byte(&url.as_bytes()[at..]).is_some() { 3 } else { 1 };
            &url[at..at + length]
        });
        parts.find(|part| !self.rewritten(part).ends_with(part))
    }

    fn rewritten(self, path: &str) -> String {
        let path = path.split('#').next().unwrap_or_default();
        let mut encoding = String::with_capacity(path.len() + 1);
        if !path.starts_with('/') {
            encoding.push('/');
        }
        self.encode(path.as_bytes(), &mut encoding);
        // The RFC has a rule spell a literal star as `%2A`.
        if self != Self::Google && encoding.contains('*') { encoding.replace('*', "%2A") } else { encoding }
    }

    /// Appends `text` with its escapes in this dialect's normal form. Stars stay as they are.
    pub(crate) fn encode(self, text: &[u8], out: &mut String) {
        if all_bytes(text, is_plain)
            && let Ok(text) = str::from_utf8(text)
        {
            return out.push_str(text);
        }
        let mut rest = text;
        while let [byte, tail @ ..] = rest {
            let escaped = escaped_byte(rest);
            rest = if escaped.is_some() { &rest[3..] } else { tail };
            let stays_literal = match (escaped, self) {
                (None, Self::Google) => byte.is_ascii_graphic(),
                (None, _) => byte.is_ascii_graphic() && *byte != b'$',
                (Some(_), Self::Google) => false,
                (Some(byte), _) => byte.is_ascii_alphanumeric() || b"-._~".contains(&byte),
            };
            let byte = escaped.unwrap_or(*byte);
            if stays_literal {
                out.push(char::from(byte));
            } else {
                out.push_str(percent_encoding::percent_encode_byte(byte));
            }
        }
    }

    pub(crate) fn encoded(self, text: &[u8]) -> String {
        let mut out = String::with_capacity(text.len());
        self.encode(text, &mut out);
        out
    }
}

fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = text else { return None };
    u8::try_from(char::from(*high).to_digit(16)? * 16 + char::from(*low).to_digit(16)?).ok()
}

#[cfg(test)]
mod tests {
    use super::Dialect::{Google, Rfc9309};

    #[test]
    fn a_url_is_compared_as_sent() {
        assert_eq!(Google.path("HTTPS://example.com?q=é b#top"), "/?q=%C3%A9%20b");
        assert_eq!(Google.path("/%7ejo/%2f*$%zz"), "/%7Ejo/%2F*$%zz");
        assert_eq!(Rfc9309.path("/%7ejo/%2f*$%zz"), "/~jo/%2F%2A%24%zz");
        assert_eq!(Google.path("http://example.com"), "/");
    }
}
