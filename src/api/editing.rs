//! The library's edits.

use super::input::{Input, named};
use super::results::{Edited, Error, Fixed};
use crate::edit;
use crate::edit::block::BlockRequest;

/// Blocks `paths` for `crawlers`, and adds the expectation that declares it. Both are written as in the
/// expectations file, and no crawlers stands for `all`.
///
/// It is proved that nothing else changes, but for those URLs with a query string and for crawlers that fall
/// back to a named one.
///
/// ```
/// let input = robotslint::Input::new("User-agent: *\nDisallow:\n");
/// let edited = robotslint::block(&input, &["/drafts/"], &[], Some("Not ready"))?;
/// assert_eq!(edited.robots, b"User-agent: *\nDisallow: /drafts/\n");
/// # Ok::<(), robotslint::Error>(())
/// ```
///
/// # Errors
/// As [`check`](crate::check); and if robots.txt cannot say it, or an expectation forbids it.
pub fn block(
    input: &Input,
    paths: &[&str],
    crawlers: &[&str],
    reason: Option<&str>,
) -> Result<Edited, Error> {
    let [paths, crawlers] =
        [paths, crawlers].map(|texts| Vec::from_iter(texts.iter().map(ToString::to_string)));
    let lists = |path: &str| input.list_text(path);
    let request =
        BlockRequest { paths: &paths, crawlers: &crawlers, reason, heading: "", lists: Some(&lists) };
    let config = input.config()?;
    let blocked = edit::block::block(&config, &input.robots, &request).map_err(Error::refused)?;
    let expectations = blocked.config.unwrap_or(config).file.map_or_default(|file| file.bytes.clone());
    Ok(Edited { robots: blocked.robots.bytes.clone(), expectations })
}

/// The file without rules that decide nothing, and with equal groups merged. It is proved to say the same to
/// every crawler in every dialect.
///
/// ```
/// let tidied = robotslint::tidy("User-agent: *\nDisallow: /a/\nDisallow: /a/b\n")?;
/// assert_eq!(tidied.text, b"User-agent: *\nDisallow: /a/\n");
/// # Ok::<(), robotslint::Error>(())
/// ```
///
/// # Errors
/// If the text is not plainly a robots.txt, is past a limit, or a proof runs out of budget.
pub fn tidy(robots: impl Into<Vec<u8>>) -> Result<Fixed, Error> {
    let tidied = edit::tidy::tidy(&named("robots.txt", robots)).map_err(Error::refused)?;
    Ok(Fixed { text: tidied.file.bytes.clone(), edits: tidied.dropped_rules + tidied.merged_groups })
}
