//! Where each framework's build puts robots.txt and the pages.

use std::path::{Path, PathBuf};

use crate::cli::io::{Workspace, tidy};

pub struct Framework {
    pub name: &'static str,
    /// Files that show a folder to be the root of such a project. A final `.*` stands for any script's ending.
    markers: &'static [&'static str],
    /// Makes a production build.
    pub command: Option<&'static str>,
    /// Where the build may put robots.txt. The first that exists counts, and the last is the usual one.
    outputs: &'static [&'static str],
    /// Whether it can also make the file at each request, which leaves none in the build.
    pub has_server: bool,
}

const SCRIPT_ENDINGS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "tsx"];

const STATIC_FOLDERS: [&str; 4] = ["", "public", "static", "src"];

const NEXT_OUTPUT: &str = ".next/server/app/robots.txt.body";

const HUGO: Framework = Framework {
    name: "Hugo",
    markers: &["hugo.toml", "hugo.yaml", "hugo.json", ".hugo_build.lock", "layouts/robots.txt"],
    command: Some("hugo"),
    outputs: &["public/robots.txt"],
    has_server: false,
};

/// The first whose marker is found counts, so a plugin comes before its framework.
const FRAMEWORKS: [Framework; 9] = [
    Framework {
        name: "next-sitemap",
        markers: &["next-sitemap.config.*"],
        command: Some("npx next build && npx next-sitemap"),
        outputs: &["out/robots.txt", NEXT_OUTPUT, "public/robots.txt"],
        has_server: false,
    },
    Framework {
        name: "Next.js",
        markers: &["next.config.*", "next-env.d.ts", ".next", "app/robots.*", "src/app/robots.*"],
        command: Some("npx next build"),
        outputs: &["out/robots.txt", NEXT_OUTPUT],
        has_server: true,
    },
    Framework {
        name: "Nuxt",
        markers: &["nuxt.config.*"],
        command: Some("npx nuxi generate"),
        outputs: &[".output/public/robots.txt"],
        has_server: true,
    },
    Framework {
        name: "Astro",
        markers: &["astro.config.*", "src/pages/robots.txt.*"],
        command: Some("npx astro build"),
        outputs: &["dist/client/robots.txt", "dist/robots.txt"],
        has_server: true,
    },
    Framework {
        name: "Gatsby",
        markers: &["gatsby-config.*"],
        command: Some("npx gatsby build"),
        outputs: &["public/robots.txt"],
        has_server: false,
    },
    Framework {
        name: "Docusaurus",
        markers: &["docusaurus.config.*"],
        command: Some("npx docusaurus build"),
        outputs: &["build/robots.txt"],
        has_server: false,
    },
    Framework {
        name: "Eleventy",
        markers: &["eleventy.config.*", ".eleventy.*", "node_modules/@11ty/eleventy"],
        command: Some("npx @11ty/eleventy"),
        outputs: &["dist/robots.txt", "_site/robots.txt"],
        has_server: false,
    },
    HUGO,
    Framework {
        name: "Jekyll",
        markers: &["_config.yml"],
        command: Some("JEKYLL_ENV=production bundle exec jekyll build"),
        outputs: &["_site/robots.txt"],
        has_server: false,
    },
];

/// For a project with no marker: the folders that builds commonly write.
const UNKNOWN: Framework = Framework {
    name: "The build",
    markers: &[],
    command: None,
    outputs: &["_site/robots.txt", "out/robots.txt", "build/robots.txt", "dist/robots.txt"],
    has_server: true,
};

impl Framework {
    fn is_at(&self, root: &Path) -> bool {
        self.markers.iter().any(|marker| match marker.strip_suffix('*') {
            Some(stem) => SCRIPT_ENDINGS.iter().any(|ending| root.join(format!("{stem}{ending}")).exists()),
            None => root.join(marker).exists(),
        })
    }
}

/// A theme has a configuration, templates and an example site of its own, but the site around it is built.
fn is_in_hugo_theme(folder: &Path, top: &Path) -> bool {
    let sites = folder.ancestors().filter(|folder| folder.ends_with("themes")).filter_map(Path::parent);
    sites.filter(|site| site.starts_with(top)).any(|site| HUGO.is_at(site))
}

/// A site's source, with the framework that builds it.
#[derive(Clone)]
pub struct Project {
    pub framework: &'static Framework,
    /// From the current folder.
    pub root: PathBuf,
}

impl Project {
    /// The project that `folder` is part of. If nothing at or above it shows a root, that is `fallback`.
    pub fn around(workspace: &Workspace, folder: &Path, fallback: &Path) -> Self {
        let absolute = workspace.absolute(folder);
        for root in absolute.ancestors().take_while(|root| root.starts_with(&workspace.root)) {
            // These hold a marker or a package.json of the project above them.
            if root != workspace.root && (root.ends_with("src") || root.ends_with(".next")) {
                continue;
            }
            if is_in_hugo_theme(root, &workspace.root) {
                continue;
            }
            let known = FRAMEWORKS.iter().find(|framework| framework.is_at(root));
            if known.is_some() || root.join("package.json").exists() {
                return Self { framework: known.unwrap_or(&UNKNOWN), root: tidy(&workspace.shortest(root)) };
            }
        }
        Self { framework: &UNKNOWN, root: tidy(fallback) }
    }

    pub fn is_known(&self) -> bool {
        self.framework.command.is_some()
    }

    fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        self.framework.outputs.iter().map(|output| self.root.join(output))
    }

    /// Whether a build writes `path`.
    pub fn writes(&self, path: &Path) -> bool {
        self.outputs().any(|output| output == tidy(path))
    }

    /// Whether `path` lies where builds take static files from. A file elsewhere may be another site's.
    pub fn copies(&self, path: &Path) -> bool {
        let path = tidy(path);
        STATIC_FOLDERS.iter().any(|folder| self.root.join(folder).join("robots.txt") == path)
            || path.starts_with(self.root.join("themes")) && path.ends_with("static/robots.txt")
    }

    /// The robots.txt of the last build.
    pub fn built_robots(&self) -> Option<PathBuf> {
        self.outputs().find(|output| output.is_file())
    }

    pub fn usual_output(&self) -> PathBuf {
        self.outputs().last().unwrap_or_default()
    }

    /// The folder with the pages of the last build.
    pub fn built_pages(&self) -> Option<PathBuf> {
        // Next.js leaves a static robots.txt in `public`, so its build need not hold one.
        let is_built = |output: &PathBuf| {
            output.is_file() || output.ends_with(NEXT_OUTPUT) && output.parent().is_some_and(Path::is_dir)
        };
        Some(self.outputs().find(is_built)?.parent()?.to_owned())
    }
}
