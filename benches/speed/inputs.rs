//! Real files from `BENCH_DATA`, and seeded stand-ins.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;

const WORDS: [&str; 16] = [
    "shop", "news", "blog", "user", "help", "tags", "cart", "docs", "product", "search", "archive", "media",
    "en", "de", "sale", "video",
];

fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

/// The names and bytes of the files in one folder of the data set.
pub fn files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let Some(data) = std::env::var_os("BENCH_DATA") else {
        let counts: &[usize] = if folder == "real" { &[50, 200, 1000, 20_000] } else { &[50, 200, 1000] };
        return counts
            .iter()
            .map(|&count| (format!("{count} generated rules"), robots(&rules(count, 1)).into()))
            .collect();
    };
    let entries = Path::new(&data).join(folder).read_dir().unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries
        .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()))
        .collect();
    files.sort();
    files
}

/// A fifth have wildcards, and a tenth allow. Short, so that 20,000 fit in what crawlers read.
pub fn rules(count: usize, seed: u64) -> Vec<String> {
    let rng = &mut Rng::with_seed(seed);
    let rule = |n| {
        let (key, folder, name) =
            (if n % 10 == 3 { "Allow" } else { "Disallow" }, &word(rng)[..2], rng.u32(..1 << 20));
        match rng.u8(..20) {
            0 => format!("{key}: /*?{name:x}="),
            1 => format!("{key}: /*/{name:x}/"),
            2 => format!("{key}: /{folder}/*.{name:x}$"),
            3 => format!("{key}: /{folder}/{name:x}/*/e"),
            _ => format!("{key}: /{folder}/{name:x}/"),
        }
    };
    (0..count).map(rule).collect()
}

/// The distinct rules of all the real files, in a seeded order, as keys and values.
fn real_rules() -> Vec<(&'static str, String)> {
    let mut found = BTreeSet::new();
    for (_, bytes) in files("real") {
        for line in String::from_utf8_lossy(&bytes).lines() {
            let Some((key, value)) = line.split_once(':') else { continue };
            let (key, value) = (["Allow", "Disallow"].into_iter().find(|&known| known == key), value.trim());
            let is_tidy =
                value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/*?&=._-$".contains(&byte));
            // A rule with no word in it would close the site, and leave nothing to prove.
            if let Some(key) = key
                && is_tidy
                && value.starts_with('/')
                && value.bytes().filter(u8::is_ascii_alphabetic).count() > 2
            {
                found.insert((key, value.to_owned()));
            }
        }
    }
    let mut rules = Vec::from_iter(found);
    Rng::with_seed(3).shuffle(&mut rules);
    rules
}

/// Real rules that hold a wildcard before their end, as keys and values.
pub fn wildcard_rules() -> Vec<(&'static str, String)> {
    let mut rules = real_rules();
    rules.retain(|(_, value)| value.trim_end_matches('*').contains('*'));
    rules
}

pub fn robots(rules: &[String]) -> String {
    format!("User-agent: *\n{}\n", rules.join("\n"))
}

pub const ORIGIN: &str = "https://www.example.com";

pub fn paths(urls: &[String]) -> Vec<String> {
    urls.iter().map(|url| url[ORIGIN.len()..].to_owned()).collect()
}

/// Full URLs. Half are built on a rule of `robots`, and half are ordinary pages.
pub fn urls(robots: &[u8], count: usize) -> Vec<String> {
    let (rng, text) = (&mut Rng::with_seed(2), String::from_utf8_lossy(robots));
    let values = text.lines().filter_map(|line| Some(line.split('#').next()?.split_once("llow:")?.1.trim()));
    let values: Vec<&str> = values.filter(|value| value.starts_with('/')).collect();
    let url = |n| {
        let page = format!("{}/{}-{}-{n}", word(rng), word(rng), word(rng));
        let path = match rng.choice(&values).filter(|_| rng.bool()) {
            Some(value) => value
                .strip_suffix('$')
                .map_or_else(|| format!("{value}{n}"), String::from)
                .replace('*', word(rng)),
            None if rng.u8(..4) == 0 => format!("/{page}?{}={}", word(rng), word(rng)),
            None => format!("/{page}"),
        };
        format!("{ORIGIN}{path}")
    };
    (0..count).map(url).collect()
}

pub fn sitemap(urls: &[String]) -> String {
    let entry = |url: &String| {
        format!("<url><loc>{}</loc><lastmod>2026-01-01</lastmod></url>\n", url.replace('&', "&amp;"))
    };
    format!("<urlset>\n{}</urlset>\n", urls.iter().map(entry).collect::<String>())
}
