//! The library's edits.

use super::{Error, Fixed, named};
use crate::edit;

/// The file without rules that decide nothing, and with equal groups merged. It is proved to say the same to
/// every crawler in every dialect.
///
/// # Errors
/// If the text is not plainly a robots.txt, is past a limit, or a proof runs out of budget.
pub fn tidy(robots: impl Into<Vec<u8>>) -> Result<Fixed, Error> {
    let tidied = edit::tidy::tidy(&named("robots.txt", robots)).map_err(Error::refused)?;
    Ok(Fixed { text: tidied.file.bytes.clone(), edits: tidied.dropped_rules + tidied.merged_groups })
}
