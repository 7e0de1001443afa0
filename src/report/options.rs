//! Colour, width and how much to show.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::safe;
use crate::finding::Level;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::BrightGreen.on_default().bold();

#[derive(Clone, Copy, Debug, Default)]
pub struct TextOptions {
    pub has_colour: bool,
    /// `None` for a file or a pipe.
    pub width: Option<usize>,
    pub is_verbose: bool,
}

impl TextOptions {
    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn paint_level(self, level: Level, text: impl Display) -> String {
        let style = match level {
            Level::Error => ERROR,
            Level::Warning => WARNING,
            Level::Note => NOTE,
        };
        self.paint(style, text)
    }

    /// A user's text, broken between words to fit after `indent` columns. A log gets 80 columns.
    pub fn wrap(self, text: &str, indent: usize) -> String {
        const NARROWEST: usize = 30;
        super::wrap::fill(&safe::line(text), self.columns().saturating_sub(indent).max(NARROWEST))
    }

    pub fn columns(self) -> usize {
        self.width.unwrap_or(80)
    }

    /// How many items of a list to show.
    pub fn most(self, usually: usize) -> usize {
        if self.is_verbose { usize::MAX } else { usually }
    }
}

/// Rows of cells in aligned columns. A cell wider than `widest` pushes only its own row.
pub fn columns(rows: &[Vec<String>], widest: usize) -> Vec<String> {
    let width = |column: usize| {
        let lengths = rows.iter().filter_map(|row| Some(row.get(column)?.chars().count()));
        lengths.filter(|&length| length <= widest).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}
