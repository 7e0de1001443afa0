//! Which URL each file of a build is served at.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

/// These mean something in a URL that they do not in a file name.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'%').add(b'\\');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Pages and other files, each under its own name.
    Static,
    /// What Next.js rendered: `de.html` for `/de`, `robots.txt.body` for `/robots.txt`, and its own code.
    Rendered,
    /// Files under their own names. Its HTML is not among the pages that were asked for.
    Assets,
}

/// A folder, and the URL that it is served under.
#[derive(Debug)]
pub struct Mount {
    pub folder: PathBuf,
    /// It starts and ends with a slash.
    pub prefix: &'static str,
    pub content: Content,
}

/// What a file is to the site.
#[derive(Debug, PartialEq, Eq)]
pub enum Served {
    /// With its URL path.
    Page(String),
    /// With its URL path, unescaped.
    File(String),
    Nothing,
}

/// The folders that make up the build at `folder`.
pub fn mounts(folder: &Path) -> Vec<Mount> {
    let mount = |folder: PathBuf, prefix, content| Mount { folder, prefix, content };
    let routers = [".next/server/app", ".next/server/pages"];
    let is_next = [".next", ".next/server"].iter().chain(&routers).any(|ending| folder.ends_with(ending));
    let project = folder.ancestors().find(|ancestor| ancestor.ends_with(".next")).and_then(Path::parent);
    let Some(project) = project.filter(|_| is_next) else {
        return vec![mount(folder.to_owned(), "/", Content::Static)];
    };
    let asked_for =
        routers.into_iter().map(|router| project.join(router)).filter(|router| router.starts_with(folder));
    let mut mounts: Vec<Mount> = asked_for.map(|router| mount(router, "/", Content::Rendered)).collect();
    mounts.push(mount(project.join(".next/static"), "/_next/static/", Content::Assets));
    mounts.push(mount(project.join("public"), "/", Content::Assets));
    mounts
}

pub fn is_html_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)))
}

impl Mount {
    /// `inner` counts from the folder.
    pub fn serves(&self, inner: &Path) -> Served {
        match self.content {
            Content::Static if is_html_file(inner) => Served::Page(self.page_url(inner)),
            Content::Rendered if is_html_file(inner) && !is_next_internal(inner) => {
                Served::Page(self.page_url(&inner.with_extension("")))
            }
            Content::Rendered if inner.extension() == Some(OsStr::new("body")) => {
                Served::File(self.file_url(&inner.with_extension("")))
            }
            Content::Rendered => Served::Nothing,
            Content::Static | Content::Assets => Served::File(self.file_url(inner)),
        }
    }

    /// A URL of the route, if `inner` is the code of a Next.js page, such as `(shop)/products/[slug]/page.js`.
    pub fn route_of(&self, inner: &Path) -> Option<String> {
        if self.content != Content::Rendered {
            return None;
        }
        let path = format!("/{}", crate::cli::io::slashed(inner));
        let route = if self.folder.ends_with("app") {
            path.strip_suffix("/page.js")?
        } else {
            path.strip_suffix(".js").filter(|route| !route.starts_with("/api/"))?
        };
        let mut url = String::new();
        // Groups and slots are no part of the URL.
        for segment in route.split('/').skip(1).filter(|segment| !segment.starts_with(['(', '@'])) {
            url.push('/');
            url.push_str(if segment.starts_with('[') { "example" } else { segment });
        }
        (!url.is_empty() && !url.starts_with("/_")).then_some(url)
    }

    /// The file for an unescaped URL path, if this folder would hold it.
    pub fn file_for(&self, path: &str) -> Option<PathBuf> {
        let inner = path.strip_prefix(self.prefix).filter(|_| self.content != Content::Rendered)?;
        Some(self.folder.join(inner.trim_start_matches('/')))
    }

    fn page_url(&self, inner: &Path) -> String {
        let mut url = String::from(self.prefix);
        for part in inner.parent().into_iter().flatten() {
            url.extend(percent_encode(part.as_encoded_bytes(), ESCAPED));
            url.push('/');
        }
        let name = inner.file_name().unwrap_or_default();
        let stem = if self.content == Content::Rendered { Some(name) } else { inner.file_stem() };
        if stem != Some(OsStr::new("index")) {
            url.extend(percent_encode(name.as_encoded_bytes(), ESCAPED));
        }
        url
    }

    fn file_url(&self, inner: &Path) -> String {
        format!("{}{}", self.prefix, crate::cli::io::slashed(inner))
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

    fn served(folder: &str, inner: &str) -> Served {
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
            assert_eq!(served(app, file), Served::Page(url.into()));
        }
        for file in ["_not-found.html", "de/404.html", "blog/[slug].html", "de.rsc", "page.js"] {
            assert_eq!(served(app, file), Served::Nothing, "{file}");
        }
        assert_eq!(served(app, "robots.txt.body"), Served::File("/robots.txt".into()));
        let stylesheet =
            mounts(Path::new(app)).iter().find_map(|mount| mount.file_for("/_next/static/a.css"));
        assert_eq!(stylesheet, Some("/web/.next/static/a.css".into()));
    }

    #[test]
    fn the_code_of_a_page_shows_its_route() {
        for (router, file, url) in [
            ("app", "(shop)/products/[slug]/page.js", Some("/products/example")),
            ("app", "api/og/route.js", None),
            ("app", "_not-found/page.js", None),
            ("pages", "posts/[...path].js", Some("/posts/example")),
            ("pages", "api/user.js", None),
            ("pages", "_app.js", None),
        ] {
            let mount = &mounts(&Path::new("/web/.next/server").join(router))[0];
            assert_eq!(mount.route_of(Path::new(file)).as_deref(), url, "{file}");
        }
    }

    #[test]
    fn all_of_next_takes_in_both_routers() {
        let routers = |folder| {
            mounts(Path::new(folder)).iter().filter(|mount| mount.content == Content::Rendered).count()
        };
        assert_eq!([routers("/.next"), routers("/.next/server/pages"), routers("/.next/out")], [2, 1, 0]);
    }

    #[test]
    fn a_static_build_has_the_urls_of_its_files() {
        assert_eq!(served("/dist", "de.html"), Served::Page("/de.html".into()));
        assert_eq!(served("/dist", "a #1/index.HTM"), Served::Page("/a %231/".into()));
        assert_eq!(served("/dist", "a #1/ads.txt"), Served::File("/a #1/ads.txt".into()));
    }
}
