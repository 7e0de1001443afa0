//! Where a site serves its file.

use url::Url;

use crate::common::address;
#[cfg(feature = "cli")]
use crate::common::words;
use crate::robots::pattern::ROBOTS_PATH;

/// The URL that `text` stands for: an origin means its `/robots.txt`. The error never repeats a password.
pub fn robots_url(text: &str) -> Result<Url, String> {
    if !address::is_absolute_url(text) {
        return Err("a live URL must start with `https://` or `http://`".into());
    }
    let mut url = Url::parse(text).map_err(|error| format!("this URL is malformed: {error}"))?;
    if url.path() == "/" {
        url.set_path(ROBOTS_PATH);
    }
    url.set_fragment(None);
    Ok(url)
}

/// `robot.txt`, `Robots.txt` and the like.
#[cfg(feature = "cli")]
pub fn is_misnamed(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_slip = lower.strip_suffix(".txt").is_some_and(|stem| {
        stem.starts_with("ro") && words::closest(stem, ["robots"], 1).is_some() && stem != "roots"
    });
    name != "robots.txt" && (is_slip || ["robots.txt.txt", "robots.text"].contains(&lower.as_str()))
}
