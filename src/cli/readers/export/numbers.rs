//! Counts as spreadsheets write them: `1,234`, `1.234`, `1 234`, `1'234` or `1234.0`.

use super::table::Row;

/// Separators of thousands that no language uses for decimals. The last is a no-break space in a legacy encoding.
const SPACERS: [char; 7] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’', char::REPLACEMENT_CHARACTER];

/// What tools write for a page that had no clicks.
const BLANKS: [&str; 7] = ["", "-", "--", "–", "—", "n/a", "null"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// The value of `text` if this is the decimal mark, and the other separates thousands.
    fn read(self, text: &str) -> Option<f64> {
        let (decimal, separator) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, "0"));
        let groups: Vec<&str> = whole.split(|c| c == separator || SPACERS.contains(&c)).collect();
        let is_grouped_well = match groups[..] {
            // India writes 12,34,567.
            [first, ref middle @ .., last] => {
                first.len() <= 3
                    && !first.starts_with('0')
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                    && last.len() == 3
            }
            _ => true,
        };
        if !is_grouped_well || !is_digits(fraction) || !groups.iter().all(|group| is_digits(group)) {
            return None;
        }
        format!("{}.{fraction}", groups.concat()).parse().ok()
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The decimal mark, if the cells that can be read only one way agree on it.
fn decimal_mark<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<DecimalMark> {
    let mut shown = None;
    for cell in cells.filter(|cell| cell.first().is_some_and(u8::is_ascii_digit)) {
        let text = String::from_utf8_lossy(cell);
        let text = text.trim_end_matches('%').trim_end_matches(SPACERS);
        let mark = match DecimalMark::BOTH.map(|mark| !is_digits(text) && mark.read(text).is_some()) {
            [true, false] => DecimalMark::Point,
            [false, true] => DecimalMark::Comma,
            _ => continue,
        };
        if *shown.get_or_insert(mark) != mark {
            return None;
        }
    }
    shown
}

/// The decimal mark, if a column has both `40` and `6.000`: a format that pads 6 with zeros would pad 40 too.
fn mark_of_whole_numbers<'a>(mut cells: impl Iterator<Item = &'a [u8]> + Clone) -> Option<DecimalMark> {
    let is_bare = |cell: &[u8]| (1..=3).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit);
    if !cells.clone().any(is_bare) {
        return None;
    }
    cells.find_map(|cell| match cell {
        [b'1'..=b'9', .., b',', _, _, b'0'] if cell.len() <= 7 => Some(DecimalMark::Point),
        [b'1'..=b'9', .., b'.', _, _, b'0'] if cell.len() <= 7 => Some(DecimalMark::Comma),
        _ => None,
    })
}

#[derive(Debug, PartialEq, Eq)]
pub enum Count {
    Is(u64),
    NoNumber,
    /// Its mark may separate thousands or decimals.
    Either {
        grouped: u64,
        decimal: u64,
    },
}

/// What a table shows about how to read `1.234` in its column of clicks.
pub enum NumberStyle {
    /// The column itself shows the decimal mark.
    OfColumn(DecimalMark),
    /// Only the other columns show a decimal mark.
    OfTable(DecimalMark),
    Unknown,
}

impl NumberStyle {
    pub(super) fn of(rows: &[Row], column: usize) -> Self {
        let shown_by = |column: usize| {
            let cells = || rows.iter().map(|row| row.cell(column));
            decimal_mark(cells()).or_else(|| mark_of_whole_numbers(cells()))
        };
        if let Some(mark) = shown_by(column) {
            return Self::OfColumn(mark);
        }
        // Other counts come first: a spreadsheet may leave `7.8%` as text while it rewrites the numbers.
        const MOST_COLUMNS: usize = 32;
        let of_counts =
            (0..MOST_COLUMNS).find_map(|other| mark_of_whole_numbers(rows.iter().map(|row| row.cell(other))));
        of_counts
            .or_else(|| decimal_mark(rows.iter().flat_map(|row| &row.cells)))
            .map_or(Self::Unknown, Self::OfTable)
    }

    pub fn count(&self, text: &str) -> Count {
        if let Ok(count) = text.parse::<u32>() {
            return Count::Is(count.into());
        }
        if BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank)) {
            return Count::Is(0);
        }
        // No page has this many clicks, and sums of smaller numbers cannot overflow.
        let read = |mark: DecimalMark| mark.read(text).filter(|&value| value < 1e12);
        let rounded = |value: f64| value.round() as u64;
        let (grouped, decimal) = match DecimalMark::BOTH.map(read) {
            [None, None] => return Count::NoNumber,
            [Some(a), Some(b)] if a != b => (a.max(b), a.min(b)),
            [Some(value), _] | [_, Some(value)] => return Count::Is(rounded(value)),
        };
        let value = match self {
            Self::OfColumn(mark) => read(*mark),

            // A fraction of a click is too odd to take on the word of another column.
            Self::OfTable(mark) => read(*mark).filter(|value| value.fract() == 0.0),
            Self::Unknown => None,
        };
        match value {
            Some(value) => Count::Is(rounded(value)),
            None => Count::Either { grouped: rounded(grouped), decimal: rounded(decimal) },
        }
    }
}
