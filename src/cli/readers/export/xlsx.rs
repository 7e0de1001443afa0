//! The cells of an Excel workbook, as text. A formula gives the value that was saved with it.

use std::io::{BufReader, Read, Take};

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;
use foldhash::HashMap;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::archive::{Archive, Member, TOO_LARGE, UNPACKED_LIMIT};
use super::{Row, Rows};

const WORKBOOK: &str = "xl/workbook.xml";
const RELATIONSHIPS: &str = "xl/_rels/workbook.xml.rels";
const SHARED_STRINGS: &str = "xl/sharedStrings.xml";

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

/// Far above any real row or tag.
const LONGEST: usize = 1 << 20;

/// Shared strings stay in memory.
const SHARED_STRINGS_LIMIT: usize = 64 << 20;

pub fn is_workbook(archive: &Archive) -> bool {
    archive.has(WORKBOOK)
}

/// A part of the workbook, as a stream of opening tags.
struct Xml<R> {
    reader: quick_xml::Reader<BufReader<Take<R>>>,
    buffer: Vec<u8>,
    depth: usize,
}

impl<R: Read> Xml<R> {
    fn new(text: R) -> Self {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(text.take(0)));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    fn event(&mut self) -> Result<Event<'_>> {
        self.buffer.clear();
        self.reader.get_mut().get_mut().set_limit(LONGEST as u64);
        let event = self.reader.read_event_into(&mut self.buffer);
        ensure!(self.reader.get_ref().get_ref().limit() > 0, "a cell is longer than the limit of 1 MiB");
        let event = event?;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => bail!("it is cut short"),
            _ => {}
        }
        ensure!(self.depth < 64, "it nests deeper than any workbook");
        Ok(event)
    }

    /// The next tag with this name, before the end of the element that was opened at `depth`, or 0 for anywhere.
    fn find(&mut self, name: &str, depth: usize) -> Result<Option<BytesStart<'static>>> {
        while self.depth >= depth {
            match self.event()? {
                Event::Start(tag) if tag.local_name().as_ref() == name => return Ok(Some(tag.into_owned())),
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// The value of the cell or shared string that was just opened, without its formula or reading aid.
    fn value(&mut self) -> Result<String> {
        let (depth, mut value) = (self.depth, String::new());
        let (mut is_value, mut is_reading_aid) = (false, false);
        while self.depth >= depth {
            match self.event()? {
                Event::Start(tag) => {
                    is_reading_aid |= tag.local_name().as_ref() == "rPh";
                    is_value = !is_reading_aid && matches!(tag.local_name().as_ref(), "v" | "t");
                }
                Event::End(_) => is_value = false,
                Event::Text(text) if is_value => value.push_str(&text),
                Event::CData(text) if is_value => value.push_str(&text),
                Event::GeneralRef(entity) if is_value => match entity.resolve_char_ref()? {
                    Some(character) => value.push(character),
                    None => value
                        .push_str(resolve_predefined_entity(&entity).context("it has an unknown entity")?),
                },
                _ => {}
            }
            ensure!(value.len() <= LONGEST, "a cell is longer than the limit of 1 MiB");
        }
        Ok(value)
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let found =
        attributes.with_checks(false).flatten().find(|found| found.key.local_name().as_ref() == name)?;
    unescape(&found.value).ok().map(String::from)
}

/// The sheets, in the order of their tabs.
pub fn sheets(archive: &mut Archive) -> Result<Vec<Member>> {
    let mut paths = HashMap::default();
    {
        let mut xml = Xml::new(archive.text(RELATIONSHIPS)?.take(LONGEST as u64));
        while let Some(tag) = xml.find("Relationship", 0)? {
            paths.insert(attribute(&tag, "Id"), attribute(&tag, "Target").unwrap_or_default());
        }
    }
    let (mut xml, mut sheets) = (Xml::new(archive.text(WORKBOOK)?), Vec::new());
    while let Some(tag) = xml.find("sheet", 0)? {
        let target = paths.remove(&attribute(&tag, "id")).context("it lacks one of its sheets")?;
        let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), String::from);
        sheets.push(Member { name: attribute(&tag, "name").unwrap_or_default(), path });
    }
    Ok(sheets)
}

/// The texts that cells refer to by number.
#[derive(Default)]
pub struct SharedStrings(ByteRecord);

impl SharedStrings {
    pub(super) fn read(archive: &mut Archive) -> Result<Self> {
        let mut strings = ByteRecord::new();
        if archive.has(SHARED_STRINGS) {
            let mut xml = Xml::new(archive.text(SHARED_STRINGS)?);
            while xml.find("si", 0)?.is_some() {
                strings.push_field(xml.value()?.as_bytes());
                let size = strings.as_slice().len() + strings.len() * size_of::<usize>();
                ensure!(
                    size <= SHARED_STRINGS_LIMIT,
                    "it holds more text than the limit of 64 MiB; export it as CSV"
                );
            }
        }
        Ok(Self(strings))
    }

    fn get(&self, number: &str) -> Result<&[u8]> {
        number.trim().parse().ok().and_then(|number| self.0.get(number)).context("a cell's text is missing")
    }
}

pub fn rows<'a>(text: impl Read + 'a, strings: &'a SharedStrings) -> Rows<'a> {
    let mut sheet = Sheet { xml: Xml::new(text), strings, number: 0, size: 0 };
    Box::new(std::iter::from_fn(move || sheet.next_row().transpose()))
}

struct Sheet<'a, R> {
    xml: Xml<R>,
    strings: &'a SharedStrings,
    number: usize,
    size: usize,
}

impl<R: Read> Sheet<'_, R> {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(tag) = self.xml.find("row", 0)? else { return Ok(None) };
        let stated = attribute(&tag, "r").and_then(|number| number.parse::<u32>().ok());
        self.number = stated.map_or(self.number + 1, |number| number as usize);
        let (depth, mut cells) = (self.xml.depth, ByteRecord::new());
        while let Some(tag) = self.xml.find("c", depth)? {
            // Empty cells are left out.
            let column =
                attribute(&tag, "r").and_then(|reference| column_of(&reference)).unwrap_or(cells.len());
            ensure!(column < MOST_COLUMNS, "row {} has more columns than Excel allows", self.number);
            (cells.len()..column).for_each(|_| cells.push_field(b""));
            let value = self.xml.value()?;
            match attribute(&tag, "t").as_deref() {
                Some("s") if !value.is_empty() => cells.push_field(self.strings.get(&value)?.trim_ascii()),
                None | Some("n") => cells.push_field(plain_number(value).as_bytes()),
                _ => cells.push_field(value.trim().as_bytes()),
            }
            ensure!(
                cells.as_slice().len() <= LONGEST,
                "row {} is longer than the limit of 1 MiB",
                self.number
            );
        }
        // A short reference can stand for a long string, or for many empty cells.
        self.size += cells.as_slice().len() + cells.len();
        ensure!(self.size as u64 <= UNPACKED_LIMIT, TOO_LARGE);
        Ok(Some(Row { number: self.number, cells }))
    }
}

/// `A7` is in column 0, and `AA7` in column 26.
fn column_of(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}

/// A stored number has one meaning, so it is written with no exponent, and never with three decimals.
fn plain_number(stored: String) -> String {
    match stored.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 => number.to_string(),
        Ok(number) => format!("{number:.4}"),
        Err(_) => stored,
    }
}
