//! The table of checks, and the one type that carries a finding.

mod cure;
mod diagnostic;
mod story;

pub use cure::{AcceptCommand, Cure, Fix, Safety, YamlEdit, YamlFix};
pub use diagnostic::{Age, CostNote, Diagnostic, Identity};
pub use story::{shown_in_full, stories};

/// How much a finding weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Advice.
    Note,
    /// Probably wrong.
    Warning,
    /// There is evidence that the file does not do what its author meant.
    Error,
}

impl Level {
    pub(crate) const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What sets a check apart, besides its level and its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckFlag {
    /// It says that nothing was proved, so silencing it would be a false pass.
    Mandatory,
    /// A hazard that changes what is blocked, and so can explain an [`CheckFlag::Effect`].
    Cause,
    /// It reports what a line does to a URL.
    Effect,
    /// Its fix changes how a line is read, so it is applied before the others.
    Spelling,
    /// It cannot fire without a baseline, so an `ignore` entry for it is not unused in a run that has none.
    NeedsBaseline,
    /// It finds something blocked that pages need.
    HarmsPages,
    /// `--allow-changes` lowers it to a warning.
    HoldsUpRollback,
    /// `--add-ignores` leaves it: a closed site, a failed expectation, a change or a failed fetch.
    NeverSetAside,
}

macro_rules! checks {
    ($($variant:ident $name:literal $level:ident $summary:literal [$($flag:ident),*])*) => {
        /// In order of weight: at one level, reports lead with the first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Check { $($variant),* }

        impl Check {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The usual level. Evidence can raise or lower it for one finding.
            pub fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level),* }
            }

#[cfg(feature = "cli")]
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            pub fn has(self, wanted: CheckFlag) -> bool {
                let flags: &[CheckFlag] = match self { $(Self::$variant => &[$(CheckFlag::$flag),*]),* };
                flags.contains(&wanted)
            }

            /// Its manual page, in Markdown.
#[cfg(feature = "cli")]
            pub fn page(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!("pages/", $name, ".md"))),* }
            }
        }
    };
}

checks! {
    InvalidConfig         "invalid-config"         Error   "The expectations file has a mistake"         [Mandatory]
    NotRobotsTxt          "not-robots-txt"         Error   "The file is a web page or another format"    []
    UnrenderedTemplate    "unrendered-template"    Error   "The file is a template, not its output"      []
    MergeConflict         "merge-conflict"         Error   "The file holds conflict markers"             []
    BadEncoding           "bad-encoding"           Error   "The file is not UTF-8"                       []
    SiteBlocked           "site-blocked"           Error   "Search engines are shut out of the site"     [Effect, NeverSetAside]
    LiveUnreachable       "live-unreachable"       Error   "The live file could not be read"             [NeedsBaseline, HoldsUpRollback, NeverSetAside]
    LiveMismatch          "live-mismatch"          Error   "The served file behaves differently"         [NeedsBaseline, NeverSetAside]
    NoBaseline            "no-baseline"            Error   "There is nothing to compare the file with"   [NeedsBaseline]
    BuildMismatch         "build-mismatch"         Error   "The build ships another robots.txt"          []
    NoindexPage           "noindex-page"           Warning "A page that should be found says noindex"    []
    ExpectationFailed     "expectation-failed"     Error   "The file breaks an expectation"                    [Effect, NeverSetAside]
    Undecided             "undecided"              Error   "A proof ran out of budget"                   [Mandatory]
    KnownUrlBlocked       "known-url-blocked"      Warning "Known pages are blocked for search"          [Effect]
    AssetsBlocked         "assets-blocked"         Warning "Files that pages load are blocked"           [HarmsPages]
    PreviewBlocked        "preview-blocked"        Warning "The image for link previews is blocked"      [HarmsPages]
    TargetBlocked         "target-blocked"         Warning "A page points crawlers at a blocked URL"     [HarmsPages]
    UndeclaredChange      "undeclared-change"      Error   "A verdict changes and nothing declares it"   [Effect, NeedsBaseline, HoldsUpRollback, NeverSetAside]
    SnapshotStale         "snapshot-stale"         Error   "The file no longer behaves as its snapshot"  [NeverSetAside]
    MergedGroups          "merged-groups"          Error   "Two groups are read as one"                  [Cause]
    FileTooLarge          "file-too-large"         Error   "Directives lie past the first 500 KiB"       []
    RuleOutsideGroup      "rule-outside-group"     Error   "A rule has no User-agent line above it"      [Cause]
    GluedLines            "glued-lines"            Error   "A line break is missing"                     [Cause, Spelling]
    InvisibleCharacter    "invisible-character"    Error   "A look-alike character spoils a line"        [Cause, Spelling]
    MisspeltDirective     "misspelt-directive"     Error   "A directive's name is misspelt"              [Cause, Spelling]
    MissingColon          "missing-colon"          Error   "A directive lacks its colon"                 [Cause, Spelling]
    RuleNeverMatches      "rule-never-matches"     Error   "No URL can match a rule"                     [Cause, Spelling]
    SitemapBlocked        "sitemap-blocked"        Error   "The file blocks its own sitemap"             []
    SitemapInvalid        "sitemap-invalid"        Error   "Crawlers cannot fetch a Sitemap URL"         []
    MisplacedFile         "misplaced-file"         Warning "Crawlers will not find the file"             []
    LiveDrift             "live-drift"             Warning "A deploy would undo a live difference"       [NeedsBaseline, NeverSetAside]
    LiveDelivery          "live-delivery"          Warning "The live file is served oddly"               [NeedsBaseline]
    ExpectationRemoved    "expectation-removed"    Warning "An expectation is gone or weaker"            [NeedsBaseline]
    ExpectationOverridden "expectation-overridden" Warning "A must-allow entry checks nothing"           []
    HashInPath            "hash-in-path"           Warning "A `#` cuts a rule short"                     [Cause]
    SitemapUnreachable    "sitemap-unreachable"    Warning "A sitemap is missing, or for another host"   []
    CrawlerRefused        "crawler-refused"        Warning "The server turns a welcome crawler away"     [NeedsBaseline]
    GroupDropsRules       "group-drops-rules"      Warning "A named crawler skips the `*` rules"         [Cause]
    ConflictingRules      "conflicting-rules"      Warning "One pattern is allowed and disallowed"       [Cause]
    OverriddenRule        "overridden-rule"        Warning "A rule always loses to an opposite one"      [Cause]
    NoindexBlocked        "noindex-blocked"        Warning "A block hides a page's noindex tag"          [HarmsPages]
    SitemapRemoved        "sitemap-removed"        Warning "A Sitemap line is gone"                      [NeedsBaseline]
    CrawlDelayHigh        "crawl-delay-high"       Warning "A Crawl-delay slows search to a trickle"     []
    StraySyntax           "stray-syntax"           Warning "A path holds a placeholder or a comma"       [Cause]
    RegexSyntax           "regex-syntax"           Warning "A rule is written as a regular expression"   [Cause]
    OverbroadPrefix       "overbroad-prefix"       Warning "A rule also blocks longer names"             [Cause]
    OverbroadWildcard     "overbroad-wildcard"     Note    "A wildcard rule matches inside words"        [Cause]
    SensitivePath         "sensitive-path"         Warning "The file advertises a secret"                []
    IgnoredDirective      "ignored-directive"      Warning "Its crawlers ignore a directive"             []
    UnknownCrawler        "unknown-crawler"        Warning "A crawler's name is misspelt or retired"     []
    InvalidUserAgent      "invalid-user-agent"     Warning "A User-agent line is not just one name"      []
    InvalidValue          "invalid-value"          Warning "A directive's value is malformed"            []
    InvalidLine           "invalid-line"           Warning "A line is not a directive"                   []
    QueryParameterGap     "query-parameter-gap"    Note    "A parameter is blocked only in first place"  []
    RedundantRule         "redundant-rule"         Note    "Removing a rule would change nothing"        []
    CrawlerIgnoresRobots  "crawler-ignores-robots" Note    "A blocked fetcher may not obey"              []
    UnknownDirective      "unknown-directive"      Note    "No known crawler uses a directive"           []
    ByteOrderMark         "byte-order-mark"        Note    "The file starts with a byte order mark"      []
    UnusedIgnore          "unused-ignore"          Note    "An ignore or accept entry matched nothing"   []
}

impl Check {
    /// The check with this name, or help that names the likeliest.
    pub fn named(name: &str) -> Result<Self, String> {
        let wanted = name.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|check| check.name() == wanted).ok_or_else(|| {
            match crate::common::words::closest(&wanted, Self::ALL.iter().map(|check| check.name()), 3) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`robotslint explain` lists the checks".into(),
            }
        })
    }
}
