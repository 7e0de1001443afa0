//! Where a site serves its file.

use url::Url;

use crate::pattern::{self, ROBOTS_PATH};

/// The URL that `text` stands for: an origin means its `/robots.txt`. The error never repeats a password.
pub fn robots_url(text: &str) -> Result<Url, String> {
    if !pattern::is_absolute_url(text) {
        return Err("a live URL must start with `https://` or `http://`".into());
    }
    let mut url = Url::parse(text).map_err(|error| format!("this URL is malformed: {error}"))?;
    if url.path() == "/" {
        url.set_path(ROBOTS_PATH);
    }
    url.set_fragment(None);
    Ok(url)
}
