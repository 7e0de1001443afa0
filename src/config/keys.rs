//! The keys of the expectations file. The reader and the JSON Schema both work from these lists.

pub struct KeySpec {
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub shape: Shape,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub about: &'static str,
}

/// What a key takes. Wherever a list is taken, so is one item alone.
pub enum Shape {
    Text,
    Texts,
    Paths,
    Crawlers,
    CheckName,
    Levels,
    Signals,
    /// A URL, or a map with the keys of [`CRAWL`].
    Crawl,
    /// Maps with these keys. Each needs one key from every list of `needs`.
    Items {
        #[cfg_attr(not(feature = "cli"), expect(dead_code))]
        keys: &'static [KeySpec],
        #[cfg_attr(not(feature = "cli"), expect(dead_code))]
        needs: &'static [&'static [&'static str]],
    },
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> KeySpec {
    KeySpec { name, shape, about }
}

const CRAWLERS: KeySpec = key("crawlers", Shape::Crawlers, "Product tokens, `all:PURPOSE`, `*` or `all`");
const REASON: KeySpec = key("reason", Shape::Text, "Why, for the next reader");

pub const ROOT: [KeySpec; 9] = [
    key("robots", Shape::Text, "The robots.txt to check: a path from this file, or a URL"),
    key("snapshot", Shape::Text, "A committed copy of a generated or hosted robots.txt"),
    key("live", Shape::Texts, "The origins that serve it"),
    key("urls", Shape::Texts, "Known pages: sitemaps, URL lists, exports, logs or a build folder"),
    key("crawl", Shape::Crawl, "A served site whose links to follow: a URL, or `{from: URL, limit: N}`"),
    key(
        "expect",
        Shape::Items {
            keys: &EXPECT,
            needs: &[&["crawlers"], &["must-allow", "must-block", "signals", "same-as"]],
        },
        "What must hold",
    ),
    key(
        "accept",
        Shape::Items { keys: &ACCEPT, needs: &[&["added", "removed"]] },
        "Intended changes; these assert nothing",
    ),
    key("rules", Shape::Levels, "A level for each check"),
    key("ignore", Shape::Items { keys: &IGNORE, needs: &[&["rule"]] }, "Findings to leave out"),
];

pub const CRAWL: [KeySpec; 2] =
    [key("from", Shape::Text, "The URL to start at"), key("limit", Shape::Text, "The most requests to send")];

pub const EXPECT: [KeySpec; 7] = [
    key("crawlers", Shape::Crawlers, "Product tokens, `all:PURPOSE`, `list:FILE`, `*` or `all`"),
    key("must-allow", Shape::Paths, "Paths and patterns that these crawlers must be able to fetch"),
    key(
        "must-block",
        Shape::Paths,
        "Paths and patterns that they must not fetch; a final `/` takes in all below",
    ),
    key(
        "signals",
        Shape::Signals,
        "Preferences that must hold wherever they may fetch, such as `ai-train: no`",
    ),
    key("same-as", Shape::Text, "The crawler whose verdict they must get on every URL"),
    key("except", Shape::Paths, "Paths and patterns that this item says nothing about"),
    REASON,
];

pub const ACCEPT: [KeySpec; 4] = [
    key("added", Shape::Texts, "Lines of robots.txt that these crawlers gain"),
    key("removed", Shape::Texts, "Lines of robots.txt that they lose"),
    CRAWLERS,
    REASON,
];

pub const IGNORE: [KeySpec; 4] = [
    key("rule", Shape::CheckName, "The check's name"),
    key("line", Shape::Text, "The text of the robots.txt line that causes the finding, not its number"),
    key("up-to", Shape::Text, "The entry lapses when the finding hits more URLs than this"),
    REASON,
];

/// The form in which keys are compared: lower case, with dashes.
pub fn standard(key: &str) -> String {
    key.trim().to_ascii_lowercase().replace('_', "-")
}

/// A regular expression for the spellings whose [`standard`] form is `name`.
#[cfg(feature = "cli")]
pub fn spellings(name: &str) -> String {
    let class = |c: char| match c {
        '-' => "[-_]".to_owned(),
        _ => format!("[{c}{}]", c.to_ascii_uppercase()),
    };
    format!("^\\s*{}\\s*$", name.chars().map(class).collect::<String>())
}
