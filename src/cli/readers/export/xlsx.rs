//! The cells of an Excel workbook, as text. A formula gives the value that was saved with it.

use std::borrow::Cow;
use std::io::Cursor;

use anyhow::{Result, ensure};
use calamine::{DataRef, Reader, SheetType, Xlsx};
use csv::ByteRecord;

use super::table::{Row, Table};
use crate::cli::readers::LONGEST_ROW;

pub type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Excel's own limit.
const MOST_COLUMNS: usize = 16_384;

/// The sheets that have cells, in the order of their tabs.
pub fn sheet_names(workbook: &Workbook<'_>) -> Vec<String> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets.map(|sheet| sheet.name.clone()).collect()
}

/// A short reference can stand for a long string, or for many empty cells, so `limit` bounds what they come to.
pub fn sheet<'a>(workbook: &'a mut Workbook<'_>, name: &str, limit: u64) -> Result<Table<'a>> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let (mut next, mut size) = (reader.next_cell()?, 0);
    Table::open(move || {
        let Some((row, _)) = next.as_ref().map(|cell| cell.get_position()) else { return Ok(None) };
        let (number, mut cells) = (row as usize + 1, ByteRecord::new());
        while let Some(cell) = next.take_if(|cell| cell.get_position().0 == row) {
            let column = (cell.get_position().1 as usize).max(cells.len());
            ensure!(column < MOST_COLUMNS, "row {number} has more columns than Excel allows");
            // Empty cells are left out.
            (cells.len()..column).for_each(|_| cells.push_field(b""));
            cells.push_field(text(cell.get_value()).trim().as_bytes());
            ensure!(cells.as_slice().len() <= LONGEST_ROW, "row {number} is longer than the limit of 1 MiB");
            next = reader.next_cell()?;
        }
        size += (cells.as_slice().len() + cells.len()) as u64;
        ensure!(size <= limit, "it is larger than the limit of {} MiB unpacked", limit >> 20);
        Ok(Some(Row { number, cells }))
    })
}

fn text<'a>(value: &'a DataRef<'_>) -> Cow<'a, str> {
    match value {
        DataRef::SharedString(text) => (*text).into(),
        // A stored number has one meaning, so it never gets three decimals, which could pass for thousands.
        DataRef::Float(number) if number.fract() != 0.0 => format!("{number:.4}").into(),
        other => calamine::Data::from(other.clone()).to_string().into(),
    }
}
