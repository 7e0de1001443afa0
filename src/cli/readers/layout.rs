//! Which URL each file of a build is served at.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use serde_json::Value;

use crate::cli::io::{Workspace, slashed};

/// These mean something in a URL that they do not in a file name.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'%').add(b'\\');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MountKind {
    /// Pages and other files, each under its own name.
    Static,
    /// What Next.js exported: `de.html` for `/de`, and other files under their own names.
    Exported,
    /// What Next.js rendered: `de.html` for `/de`, `robots.txt.body` for `/robots.txt`, and its own code.
    Rendered { has_trailing_slash: bool },
    /// Files under their own names. Its HTML is not among the pages that were asked for.
    Assets,
}

/// A folder, and the URL that it is served under.
#[derive(Debug)]
pub struct Mount {
    pub folder: PathBuf,
    /// Below the site's base path. It starts and ends with a slash.
    pub prefix: &'static str,
    pub content: MountKind,
}

/// What a file is to the site.
#[derive(Debug, PartialEq, Eq)]
pub enum ServedAs {
    /// With its URL path.
    Page(String),
    /// With its URL path, unescaped.
    File(String),
    Nothing,
}

/// The folders that make up a build.
pub struct Layout {
    pub mounts: Vec<Mount>,
    /// If the build's own settings state it.
    pub base_path: Option<String>,
}

impl Layout {
    pub fn of(workspace: &Workspace, folder: &Path) -> Self {
        let Some(project) = next_project(folder) else {
            let content =
                if folder.join("_next/static").is_dir() { MountKind::Exported } else { MountKind::Static };
            return Self {
                mounts: vec![Mount { folder: folder.to_owned(), prefix: "/", content }],
                base_path: None,
            };
        };
        let file = workspace.confine(&project.join(".next/required-server-files.json")).ok();
        let json = file.filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok());
        let settings: Value = json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        let mut layout = Self::of_next(project, folder, &settings["config"]);
        layout.mounts.retain(|mount| mount.folder.is_dir() && workspace.confine(&mount.folder).is_ok());
        layout
    }

    fn of_next(project: &Path, folder: &Path, config: &Value) -> Self {
        let mount = |inner, prefix, content| Mount { folder: project.join(inner), prefix, content };
        let rendered = MountKind::Rendered { has_trailing_slash: config["trailingSlash"] == true };
        let mut mounts = Vec::from(NEXT_ROUTERS.map(|router| mount(router, "/", rendered)));
        mounts.retain(|router| router.folder.starts_with(folder));
        mounts.push(mount(".next/static", "/_next/static/", MountKind::Assets));
        mounts.push(mount("public", "/", MountKind::Assets));
        let base_path = config["basePath"].as_str().filter(|path| path.is_empty() || path.starts_with('/'));
        Self { mounts, base_path: base_path.map(String::from) }
    }

    /// Not if a server answers more URLs than there are files.
    pub fn is_whole_site(&self) -> bool {
        matches!(self.mounts[..], [Mount { content: MountKind::Static | MountKind::Exported, .. }])
    }
}

const NEXT_ROUTERS: [&str; 2] = [".next/server/app", ".next/server/pages"];

/// The project whose Next.js build `folder` is, or is a router of.
fn next_project(folder: &Path) -> Option<&Path> {
    let is_next =
        [".next", ".next/server"].iter().chain(&NEXT_ROUTERS).any(|ending| folder.ends_with(ending));
    folder.ancestors().find(|ancestor| is_next && ancestor.ends_with(".next"))?.parent()
}

/// The URL path of a file's unescaped one.
pub fn escaped(path: &str) -> String {
    percent_encode(path.as_bytes(), ESCAPED).to_string()
}

/// Whether static hosts serve the page at this URL path for an error: `/404.html`, `/404/` or `/de/404.html`.
pub fn is_error_page(url: &str) -> bool {
    let name = url.trim_suffix(".html").trim_suffix('/');
    let Some((folder, "404" | "500")) = name.rsplit_once('/') else { return false };
    folder.is_empty() || folder.len() == "/de".len()
}

pub fn is_html_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)))
}

impl Mount {
    /// `inner` counts from the folder.
    pub fn serves(&self, inner: &Path) -> ServedAs {
        let is_html = is_html_file(inner);
        match self.content {
            MountKind::Static if is_html => ServedAs::Page(self.page_url(inner)),
            MountKind::Exported | MountKind::Rendered { .. } if is_html && is_next_internal(inner) => {
                ServedAs::Nothing
            }
            MountKind::Exported | MountKind::Rendered { .. } if is_html => {
                ServedAs::Page(self.page_url(inner))
            }
            MountKind::Rendered { .. } if inner.extension().is_some_and(|extension| extension == "body") => {
                ServedAs::File(self.file_url(&inner.with_extension("")))
            }
            MountKind::Rendered { .. } => ServedAs::Nothing,
            MountKind::Static | MountKind::Exported | MountKind::Assets => {
                ServedAs::File(self.file_url(inner))
            }
        }
    }

    fn is_rendered(&self) -> bool {
        matches!(self.content, MountKind::Rendered { .. })
    }

    /// The file for an unescaped URL path, if this folder would hold it.
    pub fn file_for(&self, path: &str) -> Option<PathBuf> {
        let inner = path.strip_prefix(self.prefix).filter(|_| !self.is_rendered())?;
        Some(self.folder.join(inner.trim_start_matches('/')))
    }

    fn page_url(&self, inner: &Path) -> String {
        let mut url = String::from(self.prefix);
        for part in inner.parent().into_iter().flatten() {
            url.extend(percent_encode(part.as_encoded_bytes(), ESCAPED));
            url.push('/');
        }
        let (name, stem) = (inner.file_name().unwrap_or_default(), inner.file_stem().unwrap_or_default());
        if stem == "index" {
            return url;
        }
        let shown = if self.content == MountKind::Static { name } else { stem }.as_encoded_bytes();
        url.extend(percent_encode(shown, ESCAPED));
        // Next.js adds no slash to what looks like a file.
        if self.content == (MountKind::Rendered { has_trailing_slash: true }) && !shown.contains(&b'.') {
            url.push('/');
        }
        url
    }

    fn file_url(&self, inner: &Path) -> String {
        format!("{}{}", self.prefix, slashed(inner))
    }
}

/// Error pages such as `_not-found.html` and `de/404.html`, and shells such as `[slug].html`.
fn is_next_internal(inner: &Path) -> bool {
    let path = inner.to_string_lossy();
    let is_error_page = inner.file_stem().is_some_and(|stem| stem == "404" || stem == "500");
    is_error_page || path.starts_with('_') || path.contains('[')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mounts(folder: &Path) -> Vec<Mount> {
        match next_project(folder) {
            Some(project) => Layout::of_next(project, folder, &Value::Null).mounts,
            None => vec![Mount { folder: folder.into(), prefix: "/", content: MountKind::Static }],
        }
    }

    fn served(folder: &str, inner: &str) -> ServedAs {
        mounts(Path::new(folder))[0].serves(Path::new(inner))
    }

    #[test]
    fn a_next_build_has_the_urls_of_its_routes() {
        let app = "/web/.next/server/app";
        for (file, url) in [
            ("index.html", "/"),
            ("de.html", "/de"),
            ("docs/v1.2.html", "/docs/v1.2"),
            ("index.md.html", "/index.md"),
        ] {
            assert_eq!(served(app, file), ServedAs::Page(url.into()));
        }
        for file in ["_not-found.html", "de/404.html", "blog/[slug].html", "de.rsc", "page.js"] {
            assert_eq!(served(app, file), ServedAs::Nothing, "{file}");
        }
        assert_eq!(served(app, "robots.txt.body"), ServedAs::File("/robots.txt".into()));
        let stylesheet =
            mounts(Path::new(app)).iter().find_map(|mount| mount.file_for("/_next/static/a.css"));
        assert_eq!(stylesheet, Some("/web/.next/static/a.css".into()));
    }

    #[test]
    fn all_of_next_takes_in_both_routers() {
        let routers = |folder| mounts(Path::new(folder)).iter().filter(|mount| mount.is_rendered()).count();
        assert_eq!([routers("/.next"), routers("/.next/server/pages"), routers("/.next/out")], [2, 1, 0]);
    }

    #[test]
    fn a_static_build_has_the_urls_of_its_files() {
        assert_eq!(served("/dist", "de.html"), ServedAs::Page("/de.html".into()));
        assert_eq!(served("/dist", "a #1/index.HTM"), ServedAs::Page("/a %231/".into()));
        assert_eq!(served("/dist", "a #1/ads.txt"), ServedAs::File("/a #1/ads.txt".into()));
    }
}
