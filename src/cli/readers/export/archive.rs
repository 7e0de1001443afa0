//! Zip files that hold several tables: Search Console's download, and Excel workbooks.

use std::cell::Cell;
use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::columns::Columns;
use super::{Delimiter, Options, Row, Table, Visit, xlsx};
use crate::common::words::{code, list};

/// A zip file's index is at its end, so it is held in memory.
const PACKED_LIMIT: u64 = 50 << 20;

/// For all that is unpacked, however often. A sheet is some ten times the size of the same CSV.
pub(super) const UNPACKED_LIMIT: u64 = 256 << 20;

pub(super) const TOO_LARGE: &str = "it is larger than the limit of 256 MiB unpacked";

const MOST_TABLES: usize = 100;

pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04")
}

pub(super) struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// How much more may be unpacked. The sizes that the archive states may be false.
    allowance: Cell<u64>,
}

impl Archive {
    fn open(file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        file.take(PACKED_LIMIT + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= PACKED_LIMIT,
            "it is larger than the limit of 50 MiB; export it as CSV"
        );
        let zip = ZipArchive::new(Cursor::new(bytes))
            .context("it is a damaged zip or Excel file; download it again, or export it as CSV")?;
        ensure!(zip.decompressed_size().is_none_or(|size| size <= UNPACKED_LIMIT.into()), TOO_LARGE);
        Ok(Self { zip, allowance: Cell::new(UNPACKED_LIMIT) })
    }

    pub fn has(&self, path: &str) -> bool {
        self.zip.index_for_name(path).is_some()
    }

    /// The text of one member.
    pub fn text(&mut self, path: &str) -> Result<impl Read + use<'_>> {
        let member = self.zip.by_name(path).with_context(|| format!("cannot unpack {}", code(path)))?;
        let bytes = Metered { member, allowance: &self.allowance };
        Ok(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
    }

    fn csv_files(&self) -> Vec<Member> {
        let is_table = |path: &String| {
            let path = path.to_ascii_lowercase();
            (path.ends_with(".csv") || path.ends_with(".tsv")) && !path.starts_with("__macosx/")
        };
        let paths = self.zip.file_names().flatten().map(String::from).filter(is_table);
        paths.map(|path| Member { name: path.clone(), path }).collect()
    }
}

struct Metered<'a, R> {
    member: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.member.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other(TOO_LARGE))?);
        Ok(length)
    }
}

/// A CSV file or a sheet.
pub(super) struct Member {
    /// What the user knows it as.
    pub name: String,
    pub path: String,
}

/// An archive, and how its tables are stored.
struct Tables {
    archive: Archive,
    /// `None` unless it is a workbook.
    shared_strings: Option<xlsx::SharedStrings>,
}

impl Tables {
    fn open(&mut self, member: &Member) -> Result<Table<'_>> {
        let mut text = self.archive.text(&member.path)?;
        if let Some(strings) = &self.shared_strings {
            return Table::open(xlsx::rows(text, strings));
        }
        let mut start = Vec::new();
        text.by_ref().take(64 << 10).read_to_end(&mut start)?;
        let delimiter = Delimiter::of(&start, &member.path).unwrap_or(Delimiter::TAB);
        Table::open(delimiter.rows(Cursor::new(start).chain(text)))
    }

    /// The one table that lists pages. The others list queries, countries, dates or the filters that were set.
    fn of_pages<'a>(&mut self, members: &'a [Member], pick: Option<&str>) -> Result<&'a Member> {
        let (mut mostly_urls, mut some_urls) = (Vec::new(), Vec::new());
        for member in members {
            let rows = self.open(member).with_context(|| format!("in {}", code(&member.name)))?.head;
            let urls = rows.iter().filter(|row| row.holds_url()).count();
            if urls == 0 || pick.is_some() && Columns::choose(&rows, pick).is_err() {
                continue;
            }
            // One row may be the header.
            let filled = rows.iter().map(Row::filled).filter(|&cells| cells > 0).count() - 1;
            if urls * 2 > filled { mostly_urls.push(member) } else { some_urls.push(member) }
        }
        let candidates = if mostly_urls.is_empty() { some_urls } else { mostly_urls };
        let names: Vec<String> = candidates.iter().map(|member| code(&member.name)).collect();
        match (&candidates[..], pick) {
            ([only], _) => Ok(only),
            ([], None) => bail!("it holds no sheet or CSV file with URLs"),
            ([], Some(pick)) => {
                bail!("it has no table {}, and no column of that name that holds URLs", code(pick))
            }
            ([first, ..], _) => bail!(
                "{} each list URLs; pick one by adding its name to the file's, as in {}",
                list(&names, 10),
                code(format!("FILE#{}", first.name))
            ),
        }
    }
}

/// Reads the table of pages. `options.pick` names a table, a column, or both as `Table#Column`.
pub fn read(file: impl Read, mut options: Options<'_>, visit: Visit<'_>) -> Result<()> {
    let mut archive = Archive::open(file)?;
    let (members, shared_strings) = if xlsx::is_workbook(&archive) {
        (xlsx::sheets(&mut archive)?, Some(xlsx::SharedStrings::read(&mut archive)?))
    } else {
        (archive.csv_files(), None)
    };
    ensure!(members.len() <= MOST_TABLES, "it holds more tables than the limit of {MOST_TABLES}");
    let mut tables = Tables { archive, shared_strings };
    let pick = options.pick.unwrap_or_default();
    let (table, column) = pick.split_once('#').map_or((pick, None), |(table, column)| (table, Some(column)));
    let member = match (members.iter().find(|member| member.name.eq_ignore_ascii_case(table)), &members[..]) {
        (Some(member), _) => {
            options.pick = column;
            member
        }
        (None, [only]) => only,
        (None, _) => tables.of_pages(&members, options.pick)?,
    };
    let outcome = tables.open(member).and_then(|table| table.read(options, visit));
    outcome.with_context(|| format!("in {}", code(&member.name)))
}
