//! Finds the robots.txt that a new expectations file is for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use url::Url;

use super::frameworks::Project;
use crate::checks;
use crate::cli::context::Context;
use crate::cli::io::{Excluded, Git, Live, Source, tidy};
use crate::cli::settings::quoted;
use crate::cli::sites::{self, ConfigFile, Listing, Presence, Target, nothing_found};
use crate::common::words::list;
use crate::prover::access;
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};

/// Where `check` will get the file.
pub enum Home {
    /// A file that git holds, or will.
    Repository(PathBuf),
    /// A file that a build writes and git does not hold.
    Build(PathBuf),
    Server(Url),
    /// It came from standard input or a revision.
    Unsaved,
}

impl Home {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Repository(path) | Self::Build(path) => Some(path),
            Self::Server(_) | Self::Unsaved => None,
        }
    }
}

pub struct FoundSite {
    pub robots: Arc<Robots>,
    pub home: Home,
    /// Set for a file on disk.
    pub project: Option<Project>,
    /// The files for other environments that the search met.
    pub variants: Vec<PathBuf>,
}

/// The site that `argument` names or, with none, the one below the current folder.
pub fn site(cx: &Context, argument: Option<&Path>) -> Result<FoundSite> {
    let Some(argument) = argument else { return below(cx, Path::new("")) };
    let source = Source::parse(argument)?;
    match (&source, source.local_file()) {
        (Source::Path(folder), Some(file)) if folder.is_dir() && !file.exists() => below(cx, folder),
        (_, Some(file)) if is_generator(cx, &file) => generated(cx, Path::new(""), &[tidy(&file)]),
        (_, Some(file)) => on_disk(cx, Path::new(""), &file),
        _ => off_disk(cx.load(&source)?, Home::Unsaved),
    }
}

/// The site whose host gave `answer`. One with no file yet can be watched too.
pub fn served(cx: &Context, url: &Url, answer: &Live) -> Result<FoundSite> {
    let mut target = Target::hosted(ConfigFile::none(cx.workspace.clone()), url);
    target.receive(answer);
    target.ensure_read()?;
    if let Presence::NotFound(status) = target.presence {
        cx.console
            .warn(&format!("{} does not exist (status {status}), so it counts as empty", target.name()));
    }
    off_disk(target.robots, Home::Server(url.clone()))
}

fn off_disk(robots: Arc<Robots>, home: Home) -> Result<FoundSite> {
    if checks::lints::template(robots.file()).is_some() {
        return Err(nothing_found(std::slice::from_ref(&robots.file().name)));
    }
    Ok(FoundSite { robots, home, project: None, variants: Vec::new() })
}

fn below(cx: &Context, folder: &Path) -> Result<FoundSite> {
    let found = Listing::below(&cx.workspace, folder, &Excluded::default())?;
    let (mut generators, mut files): (Vec<_>, Vec<_>) =
        found.robots.into_iter().partition(|path| is_generator(cx, path));
    generators.extend(found.generators);
    // Where git does not ignore the build, its copy is no second site.
    if !files.iter().all(|path| is_built(cx, &project_of(cx, folder, path), path)) {
        files.retain(|path| !is_built(cx, &project_of(cx, folder, path), path));
    }
    let mut variants = sites::variants(folder)?;
    variants.retain(|path| {
        load(cx, path).is_ok_and(|robots| checks::lints::is_plainly_robots_txt(robots.file()))
    });
    let production: Vec<PathBuf> = variants.iter().filter(|path| is_for_production(path)).cloned().collect();

    let path = match (&files[..], &production[..]) {
        // Such a site is closed by default, and its deploy puts the variant in place.
        ([file], [variant]) if load(cx, file).is_ok_and(|robots| is_shut(&robots)) => {
            variants.push(file.clone());
            variant.clone()
        }
        ([file], _) | ([], [file]) => file.clone(),
        ([], _) if !generators.is_empty() || variants.is_empty() => {
            return generated(cx, folder, &generators);
        }
        ([], _) => only(&variants)?,
        _ => only(&files)?,
    };
    variants.retain(|variant| *variant != path);
    Ok(FoundSite { variants, ..on_disk(cx, folder, &path)? })
}

fn only(files: &[PathBuf]) -> Result<PathBuf> {
    match files {
        [] => Err(nothing_found(&[])),
        [file] => Ok(file.clone()),
        [first, ..] => bail!(
            "found several files: {}\nhelp: name one, as in `robotslint init {}`",
            list(&names(files), 5),
            quoted(first)
        ),
    }
}

/// The output of `generators`, or of a framework that needs no file of its own to write one.
fn generated(cx: &Context, folder: &Path, generators: &[PathBuf]) -> Result<FoundSite> {
    let mut projects: Vec<Project> = generators.iter().map(|path| project_of(cx, folder, path)).collect();
    if projects.is_empty() {
        projects.push(Project::around(&cx.workspace, folder, folder));
    }
    let mut outputs: Vec<PathBuf> = projects.iter().filter_map(Project::built_robots).collect();
    outputs.sort();
    outputs.dedup();
    if outputs.is_empty() {
        return Err(not_built(&projects, generators));
    }
    on_disk(cx, folder, &only(&outputs)?)
}

fn not_built(projects: &[Project], generators: &[PathBuf]) -> anyhow::Error {
    const SERVED: &str =
        "if a server makes the file, start it and run, for example, `robotslint init http://localhost:3000`";
    let known = projects.iter().find_map(|project| Some((project, project.framework.command?)));
    let Some((project, command)) = known else {
        return anyhow!("{}\nhelp: {SERVED}", nothing_found(&names(generators)));
    };
    let (framework, output) = (project.framework, project.usual_output());
    let found = match generators {
        [] => format!(", only a project that {} builds", framework.name),
        _ => format!(", only a template or code that generates one: {}", list(&names(generators), 4)),
    };
    let place =
        if project.root.is_empty() { String::new() } else { format!(" in {}", project.root.display()) };
    let mut message = format!(
        "found no robots.txt{found}\nhelp: run `{command}`{place} with production settings, then `robotslint init` again; {} should write {}",
        framework.name,
        output.display()
    );
    if framework.has_server {
        message += &format!("\nhelp: {SERVED}");
    }
    anyhow!(message)
}

fn on_disk(cx: &Context, folder: &Path, path: &Path) -> Result<FoundSite> {
    let (robots, project) = (load(cx, path)?, project_of(cx, folder, path));
    let home = if is_built(cx, &project, path) { Home::Build } else { Home::Repository };
    Ok(FoundSite { robots, home: home(path.to_owned()), project: Some(project), variants: Vec::new() })
}

fn is_built(cx: &Context, project: &Project, path: &Path) -> bool {
    cx.ask_git(path, Git::is_ignored) || project.writes(path) && !cx.ask_git(path, Git::is_tracked)
}

/// Whether the file is a template or code, from which a build makes robots.txt.
fn is_generator(cx: &Context, path: &Path) -> bool {
    let Ok(robots) = load(cx, path) else { return false };
    let is_named_so =
        !Listing::among([path.to_owned()].into_iter(), &Excluded::default()).generators.is_empty();
    let has_front_matter =
        robots.bytes().starts_with(b"---") && project_of(cx, Path::new(""), path).is_known();
    checks::lints::template(robots.file()).is_some()
        || has_front_matter
        || is_named_so && !checks::lints::is_plainly_robots_txt(robots.file())
}

fn is_for_production(variant: &Path) -> bool {
    let name = variant.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> = name.split(['.', '-', '_']).collect();
    !words.iter().any(|word| ["pre", "non"].contains(word))
        && words.iter().any(|word| ["production", "prod", "live"].contains(word))
}

fn is_shut(robots: &Robots) -> bool {
    access::is_plainly_shut(&robots.policy(&Crawler::named(MAIN_SEARCH[0])))
}

fn project_of(cx: &Context, searched: &Path, file: &Path) -> Project {
    Project::around(&cx.workspace, file.parent().unwrap_or(file), searched)
}

fn load(cx: &Context, path: &Path) -> Result<Arc<Robots>> {
    cx.load(&Source::Path(path.to_owned()))
}

fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
