//! The ways in which crawlers read robots.txt, as settings of the one parser and matcher.

/// How a crawler reads robots.txt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dialect {
    /// Google's open-source parser, quirk for quirk.
    Google,
    /// RFC 9309, for every crawler that is not known to depart from it.
    Rfc9309,
    /// The RFC, except that any other directive ends a run of User-agent lines.
    Bing,
    /// The RFC, except in where groups end, which rule is longest, and what an empty Disallow does.
    Yandex,
}

/// What parts two User-agent lines into two groups. Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupBreak {
    Rule,
    /// Such as Crawl-delay or Sitemap.
    OtherDirective,
    /// Or a line that holds only a comment.
    BlankLine,
}

impl Dialect {
    pub(crate) const ALL: [Self; 4] = [Self::Google, Self::Rfc9309, Self::Bing, Self::Yandex];

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Google => "google",
            Self::Rfc9309 => "rfc9309",
            Self::Bing => "bing",
            Self::Yandex => "yandex",
        }
    }

    /// The dialect, Google's or the RFC's, whose lines, escapes and form of URLs this one has.
    #[inline]
    pub(crate) fn syntax(self) -> Self {
        if self == Self::Google { self } else { Self::Rfc9309 }
    }

    /// Whether `/robots.txt` is allowed whatever the rules say.
    #[inline]
    pub(crate) fn exempts_robots_txt(self) -> bool {
        self != Self::Google
    }

    pub(crate) fn weakest_group_break(self) -> GroupBreak {
        match self {
            Self::Google | Self::Rfc9309 => GroupBreak::Rule,
            Self::Bing => GroupBreak::OtherDirective,
            Self::Yandex => GroupBreak::BlankLine,
        }
    }

    /// Whether `Disallow:` with no value acts as `Allow: /`, where others pass over it.
    pub(crate) fn empty_disallow_allows(self) -> bool {
        self == Self::Yandex
    }

    /// The length by which a pattern in normal form competes.
    #[inline]
    pub(crate) fn rule_length(self, pattern: &str) -> usize {
        match self {
            // It is read as `/*`.
            Self::Yandex if pattern == "*" => 1,
            Self::Yandex => pattern.trim_suffix('$').bytes().filter(|&byte| byte != b'*').count(),
            _ => pattern.len(),
        }
    }
}
