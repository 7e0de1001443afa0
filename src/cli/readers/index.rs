//! Finds the sitemaps that an index lists.

use std::path::PathBuf;

use anyhow::{Context, Result};
use foldhash::HashSet;
use url::Url;

use super::Origin;
use crate::cli::io::Workspace;
use crate::common::address;
use crate::common::words::code;

struct Child {
    url: Url,
    file: Option<LocalFile>,
}

struct LocalFile {
    name: PathBuf,
    real: PathBuf,
}

/// Where each sitemap of an index is, once however often it is listed.
pub fn locate(workspace: &Workspace, index: &Origin, listed: &[String]) -> Result<Vec<Origin>> {
    let (mut seen, mut children) = (HashSet::default(), Vec::new());
    for text in listed.iter().filter(|&text| seen.insert(text)) {
        let url = Url::parse(text).ok().filter(|_| address::is_absolute_url(text));
        let url = url.with_context(|| format!("{} is no full URL", code(text)))?;
        children.push(Child { file: beside(workspace, index, &url), url });
    }
    // `/blog/pages.xml` is not the file `pages.xml` if `/pages.xml` is.
    let mut nearest_first: Vec<&mut Child> = children.iter_mut().collect();
    nearest_first.sort_by_key(|child| child.url.path().matches('/').count());
    let mut taken = HashSet::default();
    for child in nearest_first {
        child.file.take_if(|file| !taken.insert(file.real.clone()));
    }
    let origin = |child: Child| match child.file {
        Some(file) => Origin::Path(file.name, file.real),
        None => Origin::Url(child.url),
    };
    Ok(children.into_iter().map(origin).collect())
}

/// A local index usually has its sitemaps beside it, not yet deployed.
fn beside(workspace: &Workspace, index: &Origin, child: &Url) -> Option<LocalFile> {
    const MOST_FOLDERS: usize = 16;
    let (Origin::Path(index_name, index_real), None) = (index, child.query()) else { return None };
    let decoded = percent_encoding::percent_decode_str(child.path()).decode_utf8_lossy();
    let workspace = workspace.of(index_real);
    decoded.match_indices('/').take(MOST_FOLDERS).find_map(|(slash, _)| {
        let name = index_name.with_file_name(&decoded[slash + 1..]);
        let real = workspace.confine(&name).ok().filter(|real| real.is_file() && real != index_real)?;
        Some(LocalFile { name, real })
    })
}
