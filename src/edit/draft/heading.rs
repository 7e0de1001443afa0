//! The keys above `expect`, which say where the site's files are.

use url::Url;

use crate::checks::lints::sitemap_lines;
use crate::common::yaml::{Field, scalar};
use crate::robots::Robots;

/// How the site comes by its robots.txt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hosting {
    Static,
    Built,
    /// A server that is started for the check.
    Application,
    Hosted,
}

/// What a source of URLs takes, besides a clone of the repository.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prerequisite {
    Nothing,
    Build,
    Network,
}

pub struct UrlSource {
    pub name: String,
    pub needs: Prerequisite,
}

/// Paths count from the expectations file.
pub struct Locations {
    pub robots: String,
    pub hosting: Hosting,
    pub snapshot: Option<String>,
    pub urls: Vec<UrlSource>,
    pub crawl: Option<String>,
    pub build_command: Option<&'static str>,
}

impl Locations {
    fn urls_need(&self, needs: Prerequisite) -> bool {
        self.urls.iter().any(|source| source.needs == needs)
    }

    /// What must be done before each `check`, as a sentence.
    pub fn precondition(&self) -> Option<String> {
        if self.hosting == Hosting::Application {
            return Some(
                "Start the application with production settings before each check, in CI too.".into(),
            );
        }
        if self.hosting != Hosting::Built && !self.urls_need(Prerequisite::Build) {
            return None;
        }
        let command = self.build_command.map(|command| format!(": `{command}`")).unwrap_or_default();
        Some(format!("Build for production before each check, in CI too{command}."))
    }
}

pub fn sitemap_urls(robots: &Robots) -> Vec<Url> {
    sitemap_lines(robots).into_iter().map(|line| line.url).collect()
}

pub fn write(robots: &Robots, locations: &Locations) -> String {
    let mut yaml =
        "# What must hold for robots.txt. `robotslint check` proves it for every URL.\n".to_owned();
    if let Some(precondition) = locations.precondition() {
        yaml += &format!("# {precondition}\n");
    }
    yaml += &format!("robots: {}\n\n", scalar(&locations.robots));

    if let Some(snapshot) = &locations.snapshot {
        yaml += "# A committed copy to compare changes with. `robotslint snapshot` renews it.\n";
        yaml += &format!("snapshot: {}\n\n", scalar(snapshot));
    }
    if locations.hosting != Hosting::Hosted {
        let guess = sitemap_urls(robots).first().map(|url| url.origin().ascii_serialization());
        yaml += "# The deployed site. Changes against it must be declared below.\n";
        yaml += &format!("# live: {}\n\n", guess.as_deref().unwrap_or("https://www.example.com"));
    }

    yaml += "# Known pages, which show what a rule really hits.\n";
    if locations.hosting == Hosting::Static && locations.urls_need(Prerequisite::Build) {
        yaml += "# A build writes them. To check a clone that has no build, remove them.\n";
    } else if locations.hosting == Hosting::Static && locations.urls_need(Prerequisite::Network) {
        yaml += "# Each check fetches them, and fails if it cannot. `--offline` skips them.\n";
    }
    let names: Vec<String> = locations.urls.iter().map(|source| source.name.clone()).collect();
    yaml += &if names.is_empty() {
        "# urls: [sitemap.xml]\n".into()
    } else {
        Field::Texts(names).block("urls", "")
    };
    yaml += "\n# A running site, whose links show the pages that no list has.\n";
    yaml + &match &locations.crawl {
        Some(url) => format!("crawl: {}\n\n", scalar(url)),
        None if locations.hosting == Hosting::Hosted => format!("# crawl: {}\n\n", scalar(&locations.robots)),
        None => "# crawl: http://localhost:3000\n\n".into(),
    }
}
