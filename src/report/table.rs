//! A table with a heading, for a terminal.

use super::options::{self, BOLD, TextOptions};
use super::safe;

/// A cell with no value shows a dash. Cells past the last heading are left out.
pub fn table<const N: usize>(
    heading: &[&str],
    rows: impl Iterator<Item = [Option<String>; N]>,
    options: TextOptions,
) -> String {
    let cells =
        rows.map(|row| row.map(|cell| safe::line(cell.as_deref().unwrap_or("-")).into_owned()).to_vec());
    let heading = heading.iter().map(ToString::to_string).collect();
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(cells).collect();
    let lines = options::columns(&rows, 30).into_iter().enumerate();
    safe::log(lines.map(|(at, line)| if at == 0 { options.paint(BOLD, line) } else { line } + "\n").collect())
}
