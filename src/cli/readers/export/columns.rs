//! Finds a table's header, its column of pages and its column of clicks.

use anyhow::{Context, Result, bail};

use super::table::{Row, is_url};
use crate::common::words::{code, list};

/// How far down a header may stand.
pub const MOST_HEADINGS: usize = 50;

/// Names of the column that holds the page, where a row has several URLs.
const PAGE_NAMES: [&str; 7] = ["address", "url", "page", "top pages", "landing page", "page url", "loc"];

/// An export that has a column of other URLs beside that of the site's pages.
struct KnownLayout {
    pages: &'static str,
    other: &'static str,
}

const KNOWN_LAYOUTS: [KnownLayout; 4] = [
    // Ahrefs, for keywords and for backlinks.
    KnownLayout { pages: "current url", other: "previous url" },
    KnownLayout { pages: "target url", other: "referring page url" },
    // Semrush, for backlinks.
    KnownLayout { pages: "target url", other: "source url" },
    // Screaming Frog, for inlinks.
    KnownLayout { pages: "destination", other: "source" },
];

/// "Clicks" in the languages of Search Console. Model-labelled, like the next list.
#[rustfmt::skip]
const CLICKS: &[&str] = &[
    "clicks", "klicks", "clics", "clic", "cliques", "klikken", "kliks", "aantal klikken", "klick", "klik",
    "klikk", "klikkaukset", "kliknięcia", "kliknutí", "prokliky", "kliknutia", "kattintások", "clicuri",
    "klikovi", "tıklamalar", "tıklama sayısı", "κλικ", "клики", "кліки", "кликвания", "クリック数", "클릭수",
    "点击次数", "點擊次數", "點擊", "lượt nhấp", "số lần nhấp", "การคลิก", "क्लिक", "النقرات", "קליקים",
];

#[rustfmt::skip]
const SESSIONS: &[&str] = &[
    "sessions", "sitzungen", "sesiones", "sessões", "sessioni", "sessies", "sessioner", "økter", "istunnot",
    "sesje", "návštěvy", "munkamenetek", "oturumlar", "oturum sayısı", "сеансы", "сеанси", "セッション", "세션수",
    "会话数", "工作階段", "sesi",
];

/// A header's cell, in the form that names are compared in.
fn name(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell).to_lowercase();
    text.split(|c: char| c.is_whitespace() || c == '_')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn names_page(cell: &[u8]) -> bool {
    PAGE_NAMES.contains(&name(cell).as_str())
}

/// Clicks come before sessions, and `Clicks` before `Last 28 days Clicks`. Of equals, the first is the latest period.
fn clicks_column(header: &Row) -> Option<usize> {
    let names: Vec<String> = header.cells.iter().map(name).collect();
    [CLICKS, SESSIONS].into_iter().find_map(|words| {
        let is_qualified = |name: &String| {
            let without_note = name.split(" (").next().unwrap_or_default();
            let last_word = without_note.rsplit(' ').next().unwrap_or_default();
            let is_ratio = name.contains('%') || name.contains(" / ") || name.contains(" per ");
            words.contains(&last_word) && !is_ratio
        };
        names
            .iter()
            .position(|name| words.contains(&name.as_str()))
            .or_else(|| names.iter().position(is_qualified))
    })
}

/// Where the titles and the header end.
pub struct Header<'a> {
    pub row: Option<&'a Row>,
    /// The position of the first row below it.
    pub end: usize,
    /// Whether it has a name that we know. Otherwise it may be a row whose URL lacks its start.
    pub is_known: bool,
}

impl<'a> Header<'a> {
    /// `None` if no row holds a URL.
    pub fn find(rows: &'a [Row]) -> Option<Self> {
        let first_url = rows.iter().position(Row::holds_url)?;
        // A title may hold a URL too, so known names count wherever they stand.
        let known = |is_header: &dyn Fn(usize, &Row) -> bool| {
            let mut top = rows.iter().take(MOST_HEADINGS).enumerate();
            let (at, row) =
                top.find(|&(at, row)| row.cells.len() > 1 && !row.holds_url() && is_header(at, row))?;
            Some(Self { row: Some(row), end: at + 1, is_known: true })
        };
        let has_pages_below = |at: usize, row: &Row| {
            let holds_urls =
                |column| rows[at + 1..].iter().take(MOST_HEADINGS).any(|below| is_url(below.cell(column)));
            row.cells.iter().enumerate().any(|(column, cell)| names_page(cell) && holds_urls(column))
        };
        let starts_the_clicks = |at: usize, row: &Row| {
            let Some(column) = clicks_column(row) else { return false };
            let is_data =
                |row: &Row| row.holds_url() && row.cell(column).first().is_some_and(u8::is_ascii_digit);
            rows.iter().position(is_data).is_some_and(|first| first > at)
                && rows[at + 1..]
                    .iter()
                    .take_while(|below| !below.holds_url())
                    .all(|below| clicks_column(below).is_none())
        };
        known(&has_pages_below).or_else(|| known(&starts_the_clicks)).or_else(|| {
            let row = rows[..first_url].iter().rfind(|row| row.filled() > 0 && !row.is_comment());
            Some(Self { row, end: first_url, is_known: false })
        })
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.row.map_or(&[], |row| row.cell(column))
    }

    /// What a user types after the `#`.
    fn label(&self, column: usize) -> String {
        match self.cell(column) {
            b"" => (column + 1).to_string(),
            cell => String::from_utf8_lossy(cell).into_owned(),
        }
    }
}

/// The columns where most cells are URLs or, failing that, the one with the most.
fn url_columns(rows: &[Row]) -> Vec<usize> {
    #[derive(Clone, Default)]
    struct Cells {
        urls: usize,
        filled: usize,
    }
    let mut columns = vec![Cells::default(); rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
    for row in rows.iter().filter(|row| !row.is_comment()) {
        for (cell, column) in row.cells.iter().zip(&mut columns) {
            column.urls += usize::from(is_url(cell));
            column.filled += usize::from(!cell.is_empty());
        }
    }
    let most = columns.iter().map(|cells| cells.urls).max().unwrap_or(0);
    let counts = |cells: &Cells| cells.urls > 0 && (cells.urls == most || cells.urls * 2 > cells.filled);
    (0..columns.len()).filter(|&column| counts(&columns[column])).collect()
}

pub struct Columns {
    pub url: usize,
    pub clicks: Option<usize>,
    /// How many cells the header has.
    pub width: usize,
    /// How many rows are titles and header.
    pub headings: usize,
    pub is_header_known: bool,
}

impl Columns {
    /// `None` if no row holds a URL.
    pub(super) fn choose(rows: &[Row], pick: Option<&str>) -> Result<Option<Self>> {
        let Some(header) = Header::find(rows) else { return Ok(None) };
        let candidates = url_columns(&rows[header.end..]);
        let names: Vec<String> = candidates.iter().map(|&column| header.label(column)).collect();
        let labels: Vec<String> = names.iter().map(code).collect();
        let holds_url = |&column: &usize| rows[header.end..].iter().any(|row| is_url(row.cell(column)));
        let url = match (pick, &candidates[..]) {
            (Some(pick), _) => picked_column(header.row, pick).filter(holds_url).with_context(|| {
                format!("it has no column {} that holds URLs; these do: {}", code(pick), list(&labels, 10))
            })?,
            (None, [only]) => *only,
            (None, _) => match by_layout(&header, &candidates) {
                Some(column) => column,
                None => bail!(
                    "the columns {} each hold URLs; pick the site's pages by adding a name to the file's: {}",
                    list(&labels, 10),
                    ways_to_pick(&names)
                ),
            },
        };
        Ok(Some(Self {
            url,
            clicks: header.row.and_then(clicks_column),
            width: header.row.map_or(0, |row| row.cells.len()),
            headings: header.end,
            is_header_known: header.is_known,
        }))
    }
}

/// The column with this name or, failing that, this number.
pub fn picked_column(header: Option<&Row>, pick: &str) -> Option<usize> {
    let wanted = name(pick.as_bytes());
    let by_name = header.and_then(|row| row.cells.iter().position(|cell| name(cell) == wanted));
    by_name.or_else(|| usize::from(pick.parse::<u16>().ok()?).checked_sub(1))
}

/// Offers every name, since nothing tells which is right.
pub fn ways_to_pick(names: &[impl AsRef<str>]) -> String {
    let ways: Vec<String> =
        names.iter().take(10).map(|name| code(format!("FILE#{}", name.as_ref()))).collect();
    ways.join(" or ")
}

fn by_layout(header: &Header<'_>, candidates: &[usize]) -> Option<usize> {
    let named = |wanted: &str| candidates.iter().copied().find(|&column| name(header.cell(column)) == wanted);
    let known = KNOWN_LAYOUTS.iter().find_map(|layout| named(layout.other).and(named(layout.pages)));
    let mut pages = candidates.iter().copied().filter(|&column| names_page(header.cell(column)));
    known.or_else(|| pages.next().filter(|_| pages.next().is_none()))
}
