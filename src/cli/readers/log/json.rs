//! Logs with a JSON object for each request.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fields::{Field, Fields, Parsed};

/// Where each field may be. Of two keys in one record, the first wins. Of a list, the first item counts.
///
/// The order is Caddy, Cloudflare, Vercel, Google Cloud, then the names usual with nginx and Fastly.
#[rustfmt::skip]
const KEYS: [(Field, &[&str]); 8] = [
    (Field::Url, &[
        "request.uri", "ClientRequestURI", "proxy.path", "httpRequest.requestUrl",
        "request_uri", "request", "url", "uri",
    ]),
    (Field::Query, &["args", "query_string"]),
    (Field::Agent, &[
        "request.headers.User-Agent", "ClientRequestUserAgent", "proxy.userAgent", "httpRequest.userAgent",
        "http_user_agent", "request_user_agent", "user_agent",
    ]),
    (Field::Referrer, &[
        "request.headers.Referer", "ClientRequestReferer", "proxy.referer", "httpRequest.referer",
        "http_referer", "http_referrer", "request_referer", "referer", "referrer",
    ]),
    (Field::Host, &["request.host", "ClientRequestHost", "proxy.host", "http_host", "host"]),
    (Field::Method, &[
        "request.method", "ClientRequestMethod", "proxy.method", "httpRequest.requestMethod",
        "request_method", "method",
    ]),
    (Field::Status, &["EdgeResponseStatus", "proxy.statusCode", "httpRequest.status", "status", "response_status"]),
    (Field::RequestId, &["requestId"]),
];

/// [`KEYS`] as a tree, so that a record is read in one pass and the rest of it is skipped.
#[derive(Default)]
struct Key {
    place: Option<Place>,
    children: HashMap<&'static str, Key>,
}

/// Where a key stands in [`KEYS`].
#[derive(Clone, Copy)]
struct Place {
    row: usize,
    rank: usize,
}

static ROOT: LazyLock<Key> = LazyLock::new(|| {
    let mut root = Key::default();
    for (row, (_, paths)) in KEYS.iter().enumerate() {
        for (rank, path) in paths.iter().enumerate() {
            let key =
                path.split('.').fold(&mut root, |parent, name| parent.children.entry(name).or_default());
            key.place = Some(Place { row, rank });
        }
    }
    root
});

struct Value<'a> {
    rank: usize,
    text: Cow<'a, str>,
}

/// What a record has for each row of [`KEYS`].
#[derive(Default)]
pub struct Values<'a>([Option<Value<'a>>; KEYS.len()]);

impl<'a> Values<'a> {
    pub fn of(record: &'a str) -> Option<Self> {
        let (mut values, mut json) = (Self::default(), serde_json::Deserializer::from_str(record));
        Collector { key: &ROOT, values: &mut values }.deserialize(&mut json).ok()?;
        json.end().ok()?;
        Some(values)
    }

    pub fn parsed(&self) -> Parsed<'_> {
        let mut fields = Fields::default();
        for ((field, _), value) in KEYS.iter().zip(&self.0) {
            match (field, value) {
                (Field::Url, Some(Value { text, .. })) if !text.starts_with(['/', 'h']) => {
                    fields = Fields::of_request_line(text.as_bytes());
                }
                (_, Some(Value { text, .. })) => fields.set(*field, text.as_bytes()),
                (Field::Url, None) => return Parsed::Unreadable,
                (_, None) => {}
            }
        }
        Parsed::Request(fields)
    }
}

/// The record as text. nginx leaves bytes that are not UTF-8 as they came, which JSON forbids.
pub fn text(record: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(record) {
        Ok(text) => text.into(),
        Err(_) => percent_encoding::percent_encode(record, &percent_encoding::AsciiSet::EMPTY).into(),
    }
}

/// Takes in the value of one key.
struct Collector<'v, 'a> {
    key: &'static Key,
    values: &'v mut Values<'a>,
}

impl<'a> Collector<'_, 'a> {
    fn keep<E>(self, text: Cow<'a, str>) -> Result<(), E> {
        if let Some(Place { row, rank }) = self.key.place
            && self.values.0[row].as_ref().is_none_or(|held| rank < held.rank)
        {
            self.values.0[row] = Some(Value { rank, text });
        }
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Collector<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

#[derive(serde::Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for Collector<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(Name(name)) = map.next_key()? {
            if let Some(key) = self.key.children.get(&*name) {
                map.next_value_seed(Collector { key, values: self.values })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<(), S::Error> {
        if items.next_element_seed(self)?.is_some() {
            while items.next_element::<IgnoredAny>()?.is_some() {}
        }
        Ok(())
    }

    fn visit_borrowed_str<E: Error>(self, text: &'a str) -> Result<(), E> {
        self.keep(text.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.keep(text.to_owned().into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.keep(number.to_string().into())
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }
}
