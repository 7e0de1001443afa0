//! Takes blocks of a log through the reader of its format.

use super::fields::Parsed;
use super::records::{self, Objects, Record};
use super::sieve::{Found, Sieve};
use super::{Format, json, quoted, w3c};
use crate::site::traffic::UserAgents;

/// A block on its way to a parser, and what was found in it on the way back. Its memory is used again.
#[derive(Default)]
pub struct Batch {
    /// Empty at the end of the log.
    pub block: Vec<u8>,
    /// How many lines end before the block.
    pub lines_before: usize,
    pub found: Found,
}

pub struct Parser<'a> {
    format: Format,
    objects: Objects,
    columns: w3c::Columns,
    sieve: Sieve<'a>,
}

impl<'a> Parser<'a> {
    pub fn new(format: Format, agents: &'a UserAgents<'a>) -> Self {
        Self {
            format,
            objects: Objects::default(),
            columns: w3c::Columns::default(),
            sieve: Sieve::new(agents),
        }
    }

    pub fn parse(&mut self, Batch { block, lines_before, found }: &mut Batch) {
        let Self { format, objects, columns, sieve } = self;
        found.clear();
        let each = |Record { line, text }: Record<'_>| match (text, *format) {
            (None, _) => sieve.take(line, &Parsed::Unreadable, found),
            (Some(text), Format::Quoted) => sieve.take(line, &quoted::parse(text), found),
            (Some(text), Format::W3c) => sieve.take(line, &columns.parse(text), found),
            (Some(text), Format::JsonLines | Format::JsonObjects) => {
                let text = json::text(text);
                let values = json::Values::of(&text);
                sieve.take(line, &values.as_ref().map_or(Parsed::Unreadable, json::Values::parsed), found);
            }
        };
        if *format == Format::JsonObjects {
            objects.split(block, *lines_before, each);
        } else {
            records::lines(block, *lines_before, each);
        }
    }
}
