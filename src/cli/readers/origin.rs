//! Where known URLs come from.

use std::path::PathBuf;

use url::Url;

use super::layout;
use crate::cli::io::shown;

#[derive(Clone, Debug)]
pub enum Origin {
    /// What it is called, and where it really is.
    Path(PathBuf, PathBuf),
    Stdin,
    Url(Url),
    /// `FILE#Column`: an export, and the column or table to read.
    Picked {
        name: PathBuf,
        real: PathBuf,
        pick: String,
    },
}

impl Origin {
    pub fn name(&self) -> String {
        match self {
            Self::Path(name, _) | Self::Picked { name, .. } => name.display().to_string(),
            Self::Stdin => "standard input".into(),
            Self::Url(url) => shown(url),
        }
    }

    /// The file called `name`, which is at `real`.
    pub fn file(name: PathBuf, real: PathBuf, pick: Option<&str>) -> Self {
        match pick {
            Some(pick) => Self::Picked { name, real, pick: pick.to_owned() },
            None => Self::Path(name, real),
        }
    }

    pub fn pick(&self) -> Option<&str> {
        if let Self::Picked { pick, .. } = self { Some(pick) } else { None }
    }

    pub fn is_html_file(&self) -> bool {
        matches!(self, Self::Path(name, _) if layout::is_html_file(name))
    }

    /// The last part of its path, in lower case.
    pub(super) fn file_name(&self) -> String {
        let name = match self {
            Self::Path(name, _) | Self::Picked { name, .. } => {
                name.file_name().and_then(|name| name.to_str())
            }
            Self::Stdin => None,
            Self::Url(url) => url.path().trim_end_matches('/').rsplit('/').next(),
        };
        name.unwrap_or_default().to_ascii_lowercase()
    }

    /// A web page under such a name is a sign-in form or an error page, and must not pass for the list.
    pub fn is_named_as_list(&self) -> bool {
        let name = self.file_name();
        ["sitemap", "feed", ".xml", ".rss", ".atom", ".txt", ".csv", ".tsv", ".gz"]
            .iter()
            .any(|mark| name.contains(mark))
    }
}
