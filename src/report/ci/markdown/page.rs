//! A page that stays within the size of a comment.

use crate::common::words::count;
use crate::report::safe;

/// Where each part must end, in bytes. A comment may hold 65,536 characters.
pub const CHANGES_END: usize = 25_000;
pub const FINDINGS_END: usize = 50_000;
pub const PAGE_END: usize = 62_000;

const MOST_ROWS: usize = 50;

#[derive(Default)]
pub struct MarkdownPage {
    text: String,
    is_cut: bool,
}

impl MarkdownPage {
    /// Adds `block` if it fits before `end`.
    pub fn add(&mut self, end: usize, block: &str) -> bool {
        let fits = self.text.len() + block.len() <= end;
        if fits {
            self.text += block;
        }
        self.is_cut |= !fits;
        fits
    }

    /// Adds the first rows of a table or list, and counts the rest.
    pub fn add_rows(&mut self, rows: impl ExactSizeIterator<Item = String>, noun: &str) {
        let total = rows.len();
        let shown = rows.take(MOST_ROWS).take_while(|row| self.add(CHANGES_END, row)).count();
        if shown < total {
            self.add(FINDINGS_END, &format!("\n… and {}.\n", count(total - shown, noun)));
        }
    }

    pub fn finish(mut self) -> String {
        if self.is_cut {
            self.text += "\n_This summary is cut to fit. The JSON report holds everything._\n";
        }
        safe::log(self.text)
    }
}

/// Leaves out the columns that have no heading.
pub struct MarkdownTable<const N: usize>(pub [Option<&'static str>; N]);

impl<const N: usize> MarkdownTable<N> {
    pub fn head(&self) -> String {
        format!("\n{}{}", self.row(self.0.map(Option::unwrap_or_default)), self.row(["---"; N]))
    }

    pub fn row(&self, cells: [&str; N]) -> String {
        let shown = cells.into_iter().zip(self.0).filter(|(_, heading)| heading.is_some());
        format!("| {} |\n", shown.map(|(cell, _)| cell).collect::<Vec<_>>().join(" | "))
    }
}
