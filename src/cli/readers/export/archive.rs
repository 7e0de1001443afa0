//! Zip files that hold several tables: Search Console's download, and Excel workbooks.

use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use calamine::Reader;
use zip::ZipArchive;

use super::columns::{Columns, ways_to_pick};
use super::delimited::Delimiter;
use super::table::Table;
use super::xlsx::{self, Workbook};
use crate::common::words::{code, list};

/// A zip file's index is at its end, so it is held in memory.
const PACKED_LIMIT: u64 = 50 << 20;

/// A sheet is some ten times the size of the same CSV.
const UNPACKED_LIMIT: u64 = 256 << 20;

const MOST_TABLES: usize = 100;

const DAMAGED: &str = "it is a damaged zip or Excel file; download it again, or export it as CSV";

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

/// Calls `read` with the table of pages, and the column that is picked.
///
/// `pick` names a table, a column, or both as `Table#Column`.
pub fn with_table_of_pages(
    file: impl Read,
    pick: Option<&str>,
    read: impl FnOnce(Table<'_>, Option<&str>) -> Result<()>,
) -> Result<()> {
    let mut bytes = Vec::new();
    file.take(PACKED_LIMIT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= PACKED_LIMIT, "it is larger than the limit of 50 MiB; export it as CSV");
    let mut archive = Archive::open(&bytes)?;
    let names = archive.table_names();
    ensure!(names.len() <= MOST_TABLES, "it holds more tables than the limit of {MOST_TABLES}");

    let mut parts = pick.unwrap_or_default().splitn(2, '#');
    let (table, column) = (parts.next().unwrap_or_default(), parts.next());
    let (name, column) = match (names.iter().find(|name| name.eq_ignore_ascii_case(table)), &names[..]) {
        (Some(name), _) => (name, column),
        (None, [only]) => (only, pick),
        (None, _) => (archive.table_of_pages(&names, pick)?, pick),
    };
    archive.table(name).and_then(|table| read(table, column)).with_context(|| format!("in {}", code(name)))
}

enum Archive<'a> {
    CsvFiles(Zip<'a>),
    Workbook(Box<Workbook<'a>>),
}

impl<'a> Archive<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?;
        ensure!(is_within_limit(&mut zip), "it is larger than the limit of 256 MiB unpacked");
        Ok(match zip.index_for_name("xl/workbook.xml") {
            Some(_) => Self::Workbook(Box::new(Workbook::new(Cursor::new(bytes)).context(DAMAGED)?)),
            None => Self::CsvFiles(zip),
        })
    }

    fn table_names(&self) -> Vec<String> {
        let is_table = |path: &String| {
            let path = path.to_ascii_lowercase();
            (path.ends_with(".csv") || path.ends_with(".tsv")) && !path.starts_with("__macosx/")
        };
        match self {
            Self::CsvFiles(zip) => zip.file_names().flatten().map(String::from).filter(is_table).collect(),
            Self::Workbook(workbook) => xlsx::sheet_names(workbook),
        }
    }

    fn table(&mut self, name: &str) -> Result<Table<'_>> {
        let file = match self {
            Self::CsvFiles(zip) => zip.by_name(name).context("it cannot be unpacked")?,
            Self::Workbook(workbook) => return xlsx::sheet(workbook, name, UNPACKED_LIMIT),
        };
        let mut text =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let mut start = Vec::new();
        text.by_ref().take(64 << 10).read_to_end(&mut start)?;
        Delimiter::of(&start, name).unwrap_or(Delimiter::TAB).table(Cursor::new(start).chain(text))
    }

    /// The one table that lists pages. The others list queries, countries, dates or the filters that were set.
    fn table_of_pages<'n>(&mut self, names: &'n [String], pick: Option<&str>) -> Result<&'n String> {
        let (mut mostly_urls, mut some_urls) = (Vec::new(), Vec::new());
        for name in names {
            let rows = self.table(name).with_context(|| format!("in {}", code(name)))?.head;
            let urls = rows.iter().filter(|row| row.holds_url()).count();
            if urls == 0 || pick.is_some() && Columns::choose(&rows, pick).is_err() {
                continue;
            }
            // One row may be the header.
            let filled = rows.iter().filter(|row| row.filled() > 0).count() - 1;
            if urls * 2 > filled { mostly_urls.push(name) } else { some_urls.push(name) }
        }
        let candidates = if mostly_urls.is_empty() { some_urls } else { mostly_urls };
        match (&candidates[..], pick) {
            ([only], _) => Ok(only),
            ([], None) => bail!("it holds no sheet or CSV file with URLs"),
            ([], Some(pick)) => {
                bail!("it has no table {}, and no column of that name that holds URLs", code(pick))
            }
            _ => bail!(
                "{} each list URLs; pick one by adding its name to the file's: {}",
                list(&candidates.iter().map(code).collect::<Vec<_>>(), 10),
                ways_to_pick(&candidates)
            ),
        }
    }
}

/// The sizes that an archive states may be false, and calamine has no limit, so all is unpacked once to measure it.
fn is_within_limit(zip: &mut Zip<'_>) -> bool {
    if zip.decompressed_size().is_some_and(|size| size > UNPACKED_LIMIT.into()) {
        return false;
    }
    let mut room = UNPACKED_LIMIT + 1;
    for index in 0..zip.len() {
        // A fault is reported by whoever reads that file, if anyone does.
        if let Ok(file) = zip.by_index(index) {
            let mut file = file.take(room);
            _ = io::copy(&mut file, &mut io::sink());
            room = file.limit();
        }
    }
    room > 0
}
