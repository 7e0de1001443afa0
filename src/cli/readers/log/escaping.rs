//! The ways in which servers escape the values that they log.

use std::borrow::Cow;

use crate::robots::pattern::all_bytes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escaping {
    #[default]
    None,
    /// nginx writes `\x22`; Apache writes `\"` and `\\` too.
    Backslash,
    /// CloudFront escapes `%` as well, so one decoding gives what was sent.
    Percent,
    /// IIS writes `+` for a space. In a URL that cannot be told from a real one.
    Plus,
}

impl Escaping {
    #[inline]
    pub fn url(self, logged: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Backslash if !all_bytes(logged, |byte| byte != b'\\') => without_backslashes(logged).into(),
            Self::Percent => percent_encoding::percent_decode(logged).into(),
            _ => logged.into(),
        }
    }

    pub fn header(self, logged: &[u8]) -> String {
        let header = String::from_utf8_lossy(&self.url(logged)).into_owned();
        if self == Self::Plus { header.replace('+', " ") } else { header }
    }
}

fn without_backslashes(mut logged: &[u8]) -> Vec<u8> {
    let hex =
        |high: u8, low: u8| Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8);
    let mut sent = Vec::with_capacity(logged.len());
    loop {
        let (byte, rest) = match logged {
            [] => return sent,
            [b'\\', b'x', high, low, rest @ ..] if let Some(byte) = hex(*high, *low) => (byte, rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', byte @ (b'"' | b'\\'), rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        sent.push(byte);
        logged = rest;
    }
}
