//! The command line. Its doc comments are the `--help` text.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgGroup, Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::common::words;
use crate::edit::fix::FixSelection;
use crate::finding::{Check, Level, Safety};
use crate::report::Format;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Lint robots.txt, and prove what a change to it does to every URL.
#[derive(Debug, Parser)]
#[command(name = "robotslint", version, max_term_width = 100)]
#[command(override_usage = "robotslint [OPTIONS] [SOURCE]...\n       robotslint COMMAND [OPTIONS]")]
#[command(after_help = "\
With no command, runs `check`. A SOURCE is a file, `-`, a URL, or `git:REV:PATH`.
Exit codes: 0 clean, 1 findings, 2 could not check.

Examples:
  robotslint init      Write expectations for today's file
  robotslint           Check every site below this folder")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: CheckArgs,
    #[command(flatten)]
    global: Global,
}

pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<(Command, Global), clap::Error> {
    let mut grammar = super::help::grouped(Cli::command());
    let matches = grammar.try_get_matches_from_mut(arguments)?;
    let Cli { command, check, global } = Cli::from_arg_matches(&matches)?;
    let is_given = |flag: &&Arg| {
        !flag.is_global_set()
            && matches.try_contains_id(flag.get_id().as_str()).is_ok()
            && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let mistake = match (&command, check.sources.first()) {
        (Some(_), _) => {
            grammar.get_arguments().find(is_given).map(|flag| format!("`{flag}` must come after the command"))
        }
        (None, source) => {
            let word = source
                .filter(|source| !source.exists())
                .and_then(|source| source.to_str())
                .filter(|word| word.len() > 2);
            let meant = word.and_then(|word| {
                words::closest(word, grammar.get_subcommands().map(clap::Command::get_name), 2)
            });
            meant.map(|meant| format!("there is no such command or file; did you mean `{meant}`?"))
        }
    };
    match mistake {
        Some(message) => Err(grammar.error(ErrorKind::InvalidSubcommand, message)),
        None => Ok((command.unwrap_or(Command::Check(check)), global)),
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Show notes, and fold nothing
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// A header such as `Authorization: Bearer X`, sent only to URLs on the command line
    #[arg(long = "header", global = true, value_name = "HEADER")]
    pub headers: Vec<String>,
    /// The time limit of each attempt to fetch
    #[arg(long, global = true, value_name = "TIME", default_value = "10s", value_parser = duration)]
    pub timeout: Duration,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Lint, prove the expectations, and judge the changes against each baseline
    #[command(after_help = "\
Examples:
  robotslint check
  robotslint check --offline --base origin/main
  robotslint check dist/robots.txt --against https://www.example.com")]
    Check(CheckArgs),
    /// Show what changes for which crawlers
    #[command(after_help = "\
Examples:
  robotslint diff https://www.example.com public/robots.txt
  robotslint diff git:HEAD robots.txt --crawler Googlebot --urls sitemap.xml")]
    Diff(DiffArgs),
    /// Show whether a crawler may fetch some URLs, and why
    #[command(after_help = "\
Examples:
  robotslint test robots.txt --crawler Googlebot /admin/users
  robotslint test robots.txt --crawler GPTBot --urls sitemap.xml")]
    Test(TestArgs),
    /// After a deploy, prove that the served file behaves as the repository's does
    #[command(after_help = "\
Examples:
  robotslint verify --wait 5m
  robotslint verify https://preview.example.com --source dist/robots.txt")]
    Verify(VerifyArgs),
    /// Declare today's changes in the expectations file
    #[command(after_help = "\
Without --base or --against, compares with HEAD and with `live`. Among several sites, a hosted one is accepted only when --config names it.

Examples:
  robotslint accept --reason \"Variant pages should be indexed.\"
  robotslint accept --only \"Disallow: /tmp/\" --reason \"Scratch pages.\"
  robotslint accept --prune --base origin/main")]
    Accept(AcceptArgs),
    /// Block paths for crawlers, with an edit that is proved to do nothing else
    Block(BlockArgs),
    /// Shorten a file, and prove that it says the same
    Tidy(TidyArgs),
    /// Find what takes up crawlers' requests, and what blocking it would cost
    #[command(after_help = "Example:\n  robotslint suggest --urls access.log --urls sitemap.xml")]
    Suggest(SuggestArgs),
    /// Write the committed copy of a generated or hosted robots.txt
    #[command(after_help = "Example:\n  npm run build && robotslint snapshot")]
    Snapshot(SnapshotArgs),
    /// Write expectations that today's file meets
    #[command(after_help = "\
Examples:
  robotslint init
  robotslint init https://www.example.com https://shop.example.com
  robotslint init staging/robots.txt --config robotslint.staging.yaml")]
    Init(InitArgs),
    /// List the known crawlers, or what a file lets each of them fetch
    #[command(after_help = "Example:\n  robotslint crawlers public/robots.txt")]
    Crawlers(CrawlersArgs),
    /// Print a check's page, or the list of checks
    #[command(after_help = "Example:\n  robotslint explain overbroad-prefix")]
    Explain {
        /// The check's name
        check: Option<String>,
        /// Print every page, as Markdown
        #[arg(long, conflicts_with = "check")]
        all: bool,
    },
    /// Print the JSON Schema of the expectations file
    #[command(after_help = "Example:\n  robotslint schema > robotslint.schema.json")]
    Schema,
    /// Print shell completions
    #[command(after_help = "Example:\n  source <(robotslint completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The arguments that may be URLs.
    pub fn sources(&self) -> Vec<PathBuf> {
        match self {
            Self::Check(args) => {
                [&args.sources, &args.baselines.against, &args.urls, args.crawl.as_slice()].concat()
            }
            Self::Diff(args) => [&[args.old.clone(), args.new.clone()], args.urls.as_slice()].concat(),
            Self::Test(args) => [std::slice::from_ref(&args.source), &args.urls].concat(),
            Self::Verify(args) => [&args.urls, args.source.as_slice()].concat(),
            Self::Accept(args) => [args.sources.as_slice(), &args.baselines.against].concat(),
            Self::Block(args) => args.urls.clone(),
            Self::Suggest(args) => [&args.urls, args.crawl.as_slice()].concat(),
            Self::Snapshot(args) => args.sources.clone(),
            Self::Init(args) => args.sources.clone(),
            Self::Crawlers(args) => [args.source.as_slice(), &args.urls].concat(),
            Self::Tidy(_) | Self::Explain { .. } | Self::Schema | Self::Completions { .. } => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Args)]
pub struct SiteArgs {
    /// The expectations file [default: each one found]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use no expectations file, and only lint
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// Leave these paths out of the search
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Baselines")]
pub struct BaselineArgs {
    /// Compare with this in place of `live`; `git:REV` is the same file at a revision
    #[arg(long, value_name = "SOURCE")]
    pub against: Vec<PathBuf>,
    /// Compare with the commit where HEAD parted from this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Fetch nothing
    #[arg(long)]
    pub offline: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How to print the findings
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Also write a report, as in `sarif=robots.sarif`
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = report)]
    pub reports: Vec<ReportFile>,
    /// The lowest level that fails the run
    #[arg(long, value_name = "LEVEL", default_value = "error")]
    pub fail_on: Level,
}

#[derive(Clone, Debug)]
pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("fixing").args(["fix", "unsafe_fixes"]).multiple(true))]
pub struct CheckArgs {
    /// What to check [default: every site below this folder]
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    #[command(flatten)]
    pub sites: SiteArgs,
    /// Known pages: a sitemap, a list, an export, an access log or a build folder
    #[arg(long, value_name = "FILE")]
    pub urls: Vec<PathBuf>,
    /// Follow the links of a served site from this URL, in place of `crawl`
    #[arg(long, value_name = "URL")]
    pub crawl: Option<PathBuf>,
    /// Check what the next commit changes, offline and against HEAD; print nothing if that is no site
    #[arg(long, conflicts_with = "base")]
    pub staged: bool,
    /// Only warn of undeclared changes and an unreachable live file, as for a rollback
    #[arg(long)]
    pub allow_changes: bool,
    /// Apply the fixes that are proved to change no verdict for Google
    #[arg(long)]
    pub fix: bool,
    /// Also apply the fixes that change verdicts, and print those changes
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Apply only this check's fixes; can be repeated
    #[arg(long, value_name = "CHECK", requires = "fixing", value_parser = Check::named)]
    pub only: Vec<Check>,
    /// Set today's errors aside with `ignore` entries, then report what is left
    #[arg(long, conflicts_with_all = ["staged", "no_config"])]
    pub add_ignores: bool,
    #[command(flatten)]
    pub baselines: BaselineArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl CheckArgs {
    pub fn fixes(&self) -> Option<FixSelection<'_>> {
        let up_to = if self.unsafe_fixes { Safety::Unsafe } else { self.fix.then_some(Safety::Safe)? };
        Some(FixSelection { up_to, only: &self.only })
    }
}

#[derive(Debug, Args)]
pub struct CrawlerArgs {
    /// A product token, a user agent, `all:PURPOSE`, `*` or `all` [default: `all` for diff, Googlebot for test]
    #[arg(long = "crawler", value_name = "NAME")]
    pub names: Vec<String>,
    /// Read the file this way [default: each crawler's own]
    #[arg(long)]
    pub dialect: Option<Dialect>,
}

impl CrawlerArgs {
    pub fn with_dialect(&self, crawler: Crawler) -> Crawler {
        match self.dialect {
            Some(dialect) => crawler.with_dialect(dialect),
            None => crawler,
        }
    }
}

#[derive(Debug, Args)]
pub struct DiffArgs {
    /// The SOURCE before the change; `git:REV` is NEW at a revision
    pub old: PathBuf,
    /// The SOURCE after it
    pub new: PathBuf,
    #[command(flatten)]
    pub crawlers: CrawlerArgs,
    /// Known pages, clicks or an access log, to show what each change costs and saves [default: the site's `urls`]
    #[arg(long, value_name = "FILE")]
    pub urls: Vec<PathBuf>,
    #[command(flatten)]
    pub sites: SiteArgs,
    /// Skip the sitemaps and pages that would have to be fetched
    #[arg(long)]
    pub offline: bool,
    /// How to print the changes
    #[arg(long, default_value = "text")]
    pub format: DiffFormat,
}

#[derive(Debug, Args)]
pub struct TestArgs {
    /// The robots.txt
    pub source: PathBuf,
    /// Paths or full URLs
    #[arg(value_name = "PATH", required_unless_present = "urls")]
    pub paths: Vec<String>,
    #[command(flatten)]
    pub crawlers: CrawlerArgs,
    /// More URLs: a sitemap, a list, an export, an access log, a build folder or `-`
    #[arg(long, value_name = "FILE")]
    pub urls: Vec<PathBuf>,
    /// How to print the verdicts
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

#[derive(Debug, Args)]
pub struct VerifyArgs {
    /// What to fetch, or a folder whose sites to verify [default: each `live` below this folder]
    #[arg(value_name = "URL|FOLDER")]
    pub urls: Vec<PathBuf>,
    /// The file that was deployed, in place of `robots`
    #[arg(long)]
    pub source: Option<PathBuf>,
    #[command(flatten)]
    pub sites: SiteArgs,
    /// Also ask for the home page with the user agent of each crawler that must be allowed
    #[arg(long)]
    pub as_crawlers: bool,
    /// Keep trying for this long while a cache serves the old file
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub wait: Option<Duration>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
pub struct AcceptArgs {
    /// Whose changes to accept [default: every site below this folder]
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// Why the changes are meant
    #[arg(long, value_name = "TEXT", required_unless_present = "prune", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub reason: Option<String>,
    /// Accept just this line, as in `Disallow: /tmp/`; can be repeated
    #[arg(long, value_name = "RULE", requires = "reason")]
    pub only: Vec<String>,
    /// Drop the entries that no baseline needs
    #[arg(long)]
    pub prune: bool,
    #[command(flatten)]
    pub sites: SiteArgs,
    #[command(flatten)]
    pub baselines: BaselineArgs,
}

#[derive(Debug, Args)]
pub struct BlockArgs {
    /// As under `must-block`: `/drafts/` is that folder, and `/admin` that page alone
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<String>,
    /// A product token, `all:PURPOSE`, `list:FILE`, `*` or `all` [default: all]
    #[arg(long = "crawler", value_name = "NAME", value_delimiter = ',')]
    pub crawlers: Vec<String>,
    /// Why, for the next reader
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Show the edit and its cost, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Known pages, clicks or an access log, besides the site's `urls`, to show what it costs and saves
    #[arg(long, value_name = "FILE")]
    pub urls: Vec<PathBuf>,
    /// Skip the sitemaps and pages that would have to be fetched
    #[arg(long)]
    pub offline: bool,
    #[command(flatten)]
    pub sites: SiteArgs,
}

#[derive(Debug, Args)]
pub struct TidyArgs {
    /// A robots.txt [default: each one found]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if a file would change
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub sites: SiteArgs,
}

#[derive(Debug, Args)]
pub struct SuggestArgs {
    /// An access log, or known pages and clicks, besides the site's `urls`
    #[arg(long, value_name = "FILE")]
    pub urls: Vec<PathBuf>,
    /// Follow the links of a served site from this URL, in place of `crawl`
    #[arg(long, value_name = "URL")]
    pub crawl: Option<PathBuf>,
    /// Fetch nothing
    #[arg(long)]
    pub offline: bool,
    /// How to print the suggestions
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
    #[command(flatten)]
    pub sites: SiteArgs,
}

#[derive(Debug, Args)]
pub struct SnapshotArgs {
    /// What to copy [default: each site's `robots`]
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    #[command(flatten)]
    pub sites: SiteArgs,
}

#[derive(Debug, Args)]
pub struct InitArgs {
    /// The robots.txt, or several hosted sites [default: the file below this folder]
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// The file to write [default: robotslint.yaml, or robotslint.HOST.yaml for each of several URLs]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Fetch nothing
    #[arg(long)]
    pub offline: bool,
}

#[derive(Debug, Args)]
pub struct CrawlersArgs {
    /// A robots.txt
    pub source: Option<PathBuf>,
    /// An access log, to show what each crawler asks for
    #[arg(long, value_name = "LOG", requires = "source")]
    pub urls: Vec<PathBuf>,
    /// How to print the table
    #[arg(long, default_value = "text")]
    pub format: PlainFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DiffFormat {
    Text,
    Concise,
    Json,
    Markdown,
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    Text,
    Concise,
    Json,
}

impl ValueEnum for Level {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Error, Self::Warning]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

impl ValueEnum for Dialect {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

/// A bare number counts seconds.
fn duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_hours(24);
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    duration
        .filter(|&duration| duration <= LONGEST)
        .ok_or_else(|| "write a time of up to a day, such as `30s` or `5m`".into())
}

fn report(text: &str) -> Result<ReportFile, String> {
    let (format, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write it as in `sarif=robots.sarif`")?;
    let format = Format::from_str(format, true).map_err(|_| "the formats are those of `--format`")?;
    Ok(ReportFile { format, path: path.into() })
}
