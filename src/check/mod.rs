//! The table of checks, and the one type that carries a finding.

mod diagnostic;

pub use diagnostic::{Diagnostic, Fix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! checks {
    ($($variant:ident $name:literal $level:ident $summary:literal)*) => {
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

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            /// Its manual page, in Markdown.
            pub fn page(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!("pages/", $name, ".md"))),* }
            }
        }
    };
}

checks! {
    InvalidConfig        "invalid-config"         Error   "The expectations file has a mistake"
    NotRobotsTxt         "not-robots-txt"         Error   "The file is a web page or another format"
    UnrenderedTemplate   "unrendered-template"    Error   "The file is a template, not its output"
    MergeConflict        "merge-conflict"         Error   "The file holds conflict markers"
    BadEncoding          "bad-encoding"           Error   "The file is not UTF-8"
    SiteBlocked          "site-blocked"           Error   "Search engines are shut out of the site"
    LiveUnreachable      "live-unreachable"       Error   "The live file could not be read"
    LiveMismatch         "live-mismatch"          Error   "The served file behaves differently"
    ExpectationFailed    "expectation-failed"     Error   "A URL breaks must-allow or must-block"
    Undecided            "undecided"              Error   "A proof ran out of budget"
    KnownUrlBlocked      "known-url-blocked"      Warning "Known pages are blocked for search"
    UndeclaredChange     "undeclared-change"      Error   "A verdict changes and nothing declares it"
    MergedGroups         "merged-groups"          Error   "Two groups are read as one"
    FileTooLarge         "file-too-large"         Error   "Directives lie past the first 500 KiB"
    RuleOutsideGroup     "rule-outside-group"     Error   "A rule has no User-agent line above it"
    GluedLines           "glued-lines"            Error   "Several directives share one line"
    InvisibleCharacter   "invisible-character"    Error   "A look-alike character spoils a line"
    MisspeltDirective    "misspelt-directive"     Error   "A directive's name is misspelt"
    MissingColon         "missing-colon"          Error   "A directive lacks its colon"
    RuleNeverMatches     "rule-never-matches"     Error   "No URL can match a rule"
    SitemapBlocked       "sitemap-blocked"        Error   "The file blocks its own sitemap"
    SitemapInvalid       "sitemap-invalid"        Error   "Crawlers cannot fetch a Sitemap URL"
    MisplacedFile        "misplaced-file"         Warning "Crawlers will not find the file"
    LiveDrift            "live-drift"             Warning "A deploy would undo a live difference"
    LiveDelivery         "live-delivery"          Warning "The live file is served oddly"
    ExpectationOverridden "expectation-overridden" Warning "A must-allow entry checks nothing"
    HashInPath           "hash-in-path"           Warning "A `#` cuts a rule short"
    AssetsBlocked        "assets-blocked"         Warning "Scripts, styles or the icon are blocked"
    GroupDropsRules      "group-drops-rules"      Warning "A named group loses the `*` rules"
    ConflictingRules     "conflicting-rules"      Warning "One pattern is allowed and disallowed"
    OverriddenRule       "overridden-rule"        Warning "A rule always loses to an opposite one"
    NoindexBlocked       "noindex-blocked"        Warning "A block hides a page's noindex tag"
    SitemapRemoved       "sitemap-removed"        Warning "A Sitemap line is gone"
    RegexSyntax          "regex-syntax"           Warning "A rule is written as a regular expression"
    OverbroadPrefix      "overbroad-prefix"       Warning "A rule also blocks longer names"
    OverbroadWildcard    "overbroad-wildcard"     Note    "A wildcard rule matches inside words"
    SensitivePath        "sensitive-path"         Warning "The file advertises a secret"
    IgnoredDirective     "ignored-directive"      Warning "Its crawlers ignore a directive"
    UnknownCrawler       "unknown-crawler"        Warning "A crawler's name is misspelt or retired"
    InvalidUserAgent     "invalid-user-agent"     Warning "A User-agent value is no product token"
    InvalidValue         "invalid-value"          Warning "A directive's value is malformed"
    InvalidLine          "invalid-line"           Warning "A line is no directive"
    QueryParameterGap    "query-parameter-gap"    Note    "A parameter is blocked only in first place"
    RedundantRule        "redundant-rule"         Note    "Removing a rule would change nothing"
    CrawlerIgnoresRobots "crawler-ignores-robots" Note    "A blocked fetcher may not obey"
    UnknownDirective     "unknown-directive"      Note    "No known crawler uses a directive"
    ByteOrderMark        "byte-order-mark"        Note    "The file starts with a byte order mark"
    UnusedIgnore         "unused-ignore"          Note    "An ignore or accept entry matched nothing"
}

impl Check {
    /// The check with this name, or help that names the likeliest.
    pub fn named(name: &str) -> Result<Self, String> {
        let wanted = name.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|check| check.name() == wanted).ok_or_else(|| {
            match crate::words::closest(&wanted, Self::ALL.iter().map(|check| check.name()), 3) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`robotslint explain` lists the checks".into(),
            }
        })
    }

    /// These say that nothing was proved, so silencing one would be a false pass.
    pub fn is_mandatory(self) -> bool {
        matches!(self, Self::Undecided | Self::InvalidConfig)
    }
}
