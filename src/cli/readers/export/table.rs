//! The rows of a CSV file or a sheet.

use crate::common::address;
use anyhow::Result;
use csv::ByteRecord;

/// The rows that fit in this many bytes decide what the columns hold and how numbers are written.
pub const HEAD_BYTES: usize = 8 << 20;

/// A table with its first rows in memory, and the rest still to stream.
pub struct Table<'a> {
    pub head: Vec<Row>,
    rest: Box<dyn Iterator<Item = Result<Row>> + 'a>,
}

impl<'a> Table<'a> {
    /// `next_row` gives `None` at the end, and is not called after that.
    pub(super) fn open(mut next_row: impl FnMut() -> Result<Option<Row>> + 'a) -> Result<Self> {
        let mut rest = std::iter::from_fn(move || next_row().transpose()).fuse();
        let (mut head, mut size) = (Vec::new(), 0);
        while size < HEAD_BYTES
            && let Some(row) = rest.next().transpose()?
        {
            size += row.cells.as_slice().len() + row.cells.len() * size_of::<usize>() + 100;
            head.push(row);
        }
        Ok(Self { head, rest: Box::new(rest) })
    }

    pub fn rows(self) -> impl Iterator<Item = Result<Row>> {
        self.head.into_iter().map(Ok).chain(self.rest)
    }
}

pub struct Row {
    /// As a spreadsheet shows it, from 1.
    pub number: usize,
    pub cells: ByteRecord,
}

impl Row {
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub fn is_comment(&self) -> bool {
        self.cells.as_slice().starts_with(b"#") && self.filled() == 1
    }

    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn holds_url(&self) -> bool {
        self.cells.iter().any(is_url) && !self.is_comment()
    }
}

pub fn is_url(cell: &[u8]) -> bool {
    cell.starts_with(b"/") || address::is_absolute_url(&String::from_utf8_lossy(cell))
}
