//! Logs with a JSON object for each request.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fields::{Escaping, Fields, Parsed};
use super::names::{NAMES, is_cloudfronts};

/// Whether a line starts an array of objects, or an object that is spread over lines.
pub fn opens_objects(line: &[u8]) -> bool {
    let mut visible = line.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!([visible.next(), visible.next()], [Some(b'['), Some(b'{')] | [Some(b'[' | b'{'), None])
}

/// The fields borrow from text that is made here, so they are passed to `take`.
pub fn parse(record: &[u8], take: impl FnOnce(Parsed<'_>)) {
    // nginx leaves bytes that are not UTF-8 as they came, which JSON forbids.
    let text: Cow<'_, str> = match str::from_utf8(record) {
        Ok(text) => text.into(),
        Err(_) => percent_encoding::percent_encode(record, &percent_encoding::AsciiSet::EMPTY).into(),
    };
    let (mut values, mut json) = (Values::default(), serde_json::Deserializer::from_str(&text));
    let outcome =
        Collector { key: &ROOT, values: &mut values }.deserialize(&mut json).and_then(|()| json.end());
    let mut fields = Fields { escaping: values.escaping, ..Fields::default() };
    for ((field, _), value) in NAMES.iter().zip(&values.by_row) {
        if let Some(value) = value {
            fields.set(*field, value.text.as_bytes());
        }
    }
    take(if outcome.is_err() || fields.url.is_empty() {
        Parsed::Unreadable
    } else {
        Parsed::Request(fields)
    });
}

/// [`NAMES`] as a tree, so that a record is read in one pass and the rest of it is skipped.
#[derive(Default)]
struct JsonKey {
    place: Option<NamePlace>,
    children: HashMap<&'static str, JsonKey>,
}

/// Where a key stands in [`NAMES`].
#[derive(Clone, Copy)]
struct NamePlace {
    row: usize,
    rank: usize,
}

static ROOT: LazyLock<JsonKey> = LazyLock::new(|| {
    let mut root = JsonKey::default();
    for (row, (_, paths)) in NAMES.iter().enumerate() {
        for (rank, path) in paths.iter().enumerate() {
            let key =
                path.split('.').fold(&mut root, |parent, name| parent.children.entry(name).or_default());
            key.place = Some(NamePlace { row, rank });
        }
    }
    root
});

struct RankedValue<'a> {
    rank: usize,
    text: Cow<'a, str>,
}

/// What a record has for each row of [`NAMES`].
#[derive(Default)]
struct Values<'a> {
    by_row: [Option<RankedValue<'a>>; NAMES.len()],
    escaping: Escaping,
}

/// Takes in the value of one key. Of a list, the first item counts.
struct Collector<'v, 'a> {
    key: &'static JsonKey,
    values: &'v mut Values<'a>,
}

impl<'a> Collector<'_, 'a> {
    fn keep<E>(self, text: Cow<'a, str>) -> Result<(), E> {
        if let Some(NamePlace { row, rank }) = self.key.place
            && self.values.by_row[row].as_ref().is_none_or(|held| rank < held.rank)
        {
            self.values.by_row[row] = Some(RankedValue { rank, text });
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
            if is_cloudfronts(&name) {
                self.values.escaping = Escaping::Percent;
            }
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
