//! The `ignore` entry for one finding.

use crate::common::file::Place;
use crate::common::yaml::Item;
use crate::config;
use crate::finding::{CheckFlag, Diagnostic};
use crate::site::Site;

/// The entry that waives `finding` at the line of `cause`, if that is a line of the site's robots.txt.
pub fn item(site: &Site<'_>, finding: &Diagnostic, cause: &Place, reason: &str) -> Option<Item> {
    let is_own = cause.file.name == site.robots.file().name && !finding.check.has(CheckFlag::Mandatory);
    let line = cause.line_text().filter(|line| is_own && !line.bytes().all(|byte| byte.is_ascii_digit()))?;
    Some(config::ignore_item(finding.check, line, finding.hits, reason))
}
