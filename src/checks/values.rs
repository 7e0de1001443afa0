//! Values that do not say what they seem to.

use super::{Context, delay, preferences};
use crate::common::words::{self, code};
use crate::finding::{Check, Diagnostic, Safety};
use crate::robots::pattern;
use crate::robots::{Key, Line};
use crate::robots::{StrayKind, stray_syntax_in_rule};

/// A rule that starts wrongly or holds a raw space.
pub fn rule_never_matches(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let bytes = cx.bytes(&line.value);
    let is_rooted = matches!(bytes, [] | [b'/' | b'*', ..]);
    let has_space = memchr::memchr2(b' ', b'\t', bytes).is_some();
    if !line.key.is_rule() || is_rooted && !has_space {
        return None;
    }
    let value = cx.text(&line.value);
    let (why, help) = if pattern::is_absolute_url(&value) {
        ("matches no URL: a rule is compared with the path, not the full URL", "write the path alone")
    } else if is_rooted {
        (
            "matches no URL for Google, since a URL never holds a raw space",
            "write a space as `%20`, and give each path a line of its own",
        )
    } else {
        ("matches no URL, since every path starts with `/`", "start it with `/`")
    };
    let key = line.key.name();
    let finding = cx
        .finding(Check::RuleNeverMatches, &line.value, format!("{} {why}", code(format!("{key}: {value}"))))
        .help(help);
    let paths = meant_paths(&value);
    if paths.is_empty() {
        return Some(finding);
    }
    Some(cx.rewrite(finding, &line.value, paths.join(&format!("\n{key}: ")), Safety::Unsafe))
}

/// None where the guess could close the whole site.
fn meant_paths(value: &str) -> Vec<String> {
    let words: Vec<&str> = value.split_whitespace().collect();
    let is_list = words.len() > 1 && words.iter().all(|word| word.starts_with('/'));
    let paths = if is_list {
        words.iter().map(|word| word.trim_end_matches(',').to_owned()).collect()
    } else {
        vec![words.join("%20")]
    };
    let rooted = paths.iter().map(|path| {
        let path = pattern::split_url(path.trim_matches(['"', '\''])).1.trim_start_matches('^');
        match path.as_bytes() {
            [b'/' | b'*', ..] => path.to_owned(),
            [b'.', b'/', ..] => path[1..].to_owned(),
            [b'\\', ..] => path.replace('\\', "/"),
            [b'?' | b'&' | b'.', ..] => format!("/*{path}"),
            _ => format!("/{path}"),
        }
    });
    let rooted: Vec<String> = rooted.collect();
    if rooted.iter().any(|path| is_whole_site(path)) { Vec::new() } else { rooted }
}

/// A rule with a route's placeholder or a generator's debris in it.
pub fn stray_syntax(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let bytes = cx.bytes(&line.value);
    let is_suspect = |byte: &u8| matches!(byte, b':' | b'[' | b'{' | b'<' | b'(' | b',' | b'"' | b'\'');
    if !line.key.is_rule() || !bytes.iter().any(is_suspect) {
        return None;
    }
    let path = str::from_utf8(bytes).ok()?;
    let stray = stray_syntax_in_rule(path)?;
    if regex_syntax(cx, line).is_some() {
        return None;
    }
    let key = line.key.name();
    let message = format!(
        "{} holds {}, which crawlers take literally",
        code(format!("{key}: {path}")),
        stray.describe()
    );
    let piece = line.value.start + stray.range.start..line.value.start + stray.range.end;
    let meant = stray.meant(path);
    let help = if stray.kind == StrayKind::Placeholder && meant.iter().any(|path| is_whole_site(path)) {
        "write a rule for each value, since `*` here would match the whole site".to_owned()
    } else {
        let rules: Vec<String> = meant.iter().map(|path| code(format!("{key}: {path}"))).collect();
        format!("write {}", words::list(&rules, 4))
    };
    Some(cx.finding(Check::StraySyntax, &piece, message).mark("matches only this very text").help(help))
}

fn is_whole_site(path: &str) -> bool {
    path.trim_matches(['/', '*']).is_empty()
}

/// A rule with a piece of a regular expression in it.
pub fn regex_syntax(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let is_suspect = |pair: &[u8]| matches!(pair, [b'[' | b'\\' | b'|', _] | b"/^" | b".*");
    if !line.key.is_rule() || !cx.bytes(&line.value).windows(2).any(is_suspect) {
        return None;
    }
    let value = cx.text(&line.value);
    let between = |open: char, close: char, is_regex: fn(&str, &str) -> bool| {
        value.split(open).skip(1).find_map(|rest| {
            let (inside, after) = rest.split_once(close)?;
            is_regex(inside, after).then(|| format!("{open}{inside}{close}"))
        })
    };
    let class = between('[', ']', |inside, after| {
        ["0-9", "a-z", "A-Z", "1-9"].iter().any(|range| inside.contains(range))
            || inside.starts_with('^')
            || !inside.is_empty() && after.starts_with('+')
    });
    // `/index.*`, `/*.*` and `/app.*.js` are fair ways to say "any extension" or "any hash".
    let any_run = value.match_indices(".*").any(|(at, _)| {
        let (before, after) = (&value[..at], &value[at + 2..]);
        let name = before.rsplit('/').next().unwrap_or_default();
        !after.starts_with('.') && !name.contains(['*', '.']) && !["index", "default"].contains(&name)
            || before.ends_with(['/', '=', '?', '-', '_'])
    });
    let piece = class
        .or_else(|| between('(', ')', |inside, _| inside.contains('|')))
        .or_else(|| {
            ["\\d", "\\w", "\\.", "\\?", "\\/"]
                .into_iter()
                .find(|escape| value.contains(escape))
                .map(String::from)
        })
        .or_else(|| value.contains("/^").then(|| "^".into()))
        .or_else(|| any_run.then(|| ".*".into()))?;
    let message = format!(
        "{} is not a regular expression: crawlers take {} literally, but for any `*`",
        code(&value),
        code(piece)
    );
    Some(
        cx.finding(Check::RegexSyntax, &line.value, message)
            .help("only `*` and a final `$` are special; write one rule for each alternative"),
    )
}

/// A `#` straight after a path, which starts a comment.
pub fn hash_in_path(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let is_cut =
        line.key.is_rule() && !line.value.is_empty() && cx.robots.bytes().get(line.value.end) == Some(&b'#');
    if !is_cut {
        return None;
    }
    let message = format!("`#` starts a comment, so this rule is just {}", code(cx.text(&line.span())));
    let comment = line.value.end..cx.robots.file().line_at(line.value.end).end;
    let help = "crawlers never send a fragment, so remove the rule; for a literal `#` write `%23`";
    Some(cx.finding(Check::HashInPath, &comment, message).mark("a comment").help(help))
}

/// A Disallow that names a backup, a key or a token.
pub fn sensitive_path(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    const NAMES: [&str; 12] = [
        ".env",
        ".git",
        ".svn",
        ".hg",
        ".htpasswd",
        ".ssh",
        ".aws",
        "id_rsa",
        "backup",
        "backups",
        "dump",
        "dumps",
    ];
    const ENDINGS: [&str; 8] = [".sql", ".bak", ".dump", ".sqlite", ".pem", ".env", "-backup", "_backup"];
    const ARCHIVES: [&str; 6] = [".zip", ".gz", ".tgz", ".tar", ".7z", ".rar"];
    const SECRET_KEYS: [&str; 4] = ["token", "key", "secret", "password"];
    const SHORTEST_TOKEN: usize = 16;
    let value = cx.value_of(Key::Disallow, line)?;
    let lower = value.to_ascii_lowercase();
    let (path, query) = lower.split_once('?').unwrap_or((&lower, ""));
    // A pattern such as `/*.sql$` shows nobody where to look.
    let mut segments =
        path.trim_end_matches(['$', '*']).split('/').take_while(|segment| !segment.contains('*'));
    let names_secret = segments.any(|segment| {
        NAMES.contains(&segment)
            || segment.starts_with(".env.")
            || ENDINGS.iter().any(|ending| segment.ends_with(ending))
            || ARCHIVES.iter().any(|ending| segment.ends_with(ending))
                && ["backup", "dump", ".sql"].iter().any(|word| segment.contains(word))
    });
    let holds_token = query.split('&').filter_map(|pair| pair.split_once('=')).any(|(name, token)| {
        SECRET_KEYS.iter().any(|key| name.ends_with(key))
            && token.len() >= SHORTEST_TOKEN
            && token.contains(|c: char| c.is_ascii_digit())
    });
    if !names_secret && !holds_token {
        return None;
    }
    let message = format!("this public file points everyone to {}", code(&value));
    let help = "robots.txt protects nothing: take it off the server or put it behind a sign-in, then remove the rule";
    Some(cx.finding(Check::SensitivePath, &line.value, message).help(help))
}

/// An extension's value that is not in its form.
pub fn invalid_value(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::Other, line)?;
    let form = match cx.text(&line.name).to_ascii_lowercase().as_str() {
        "crawl-delay" if delay::seconds(&value).is_none() => "a number of seconds, such as `10`",
        "license" if !is_one_url(&value) => "a full URL, such as `https://www.example.com/license.xml`",
        _ => return preferences::invalid_preference(cx, line),
    };
    let message = format!("{} is malformed, so crawlers may pass over it", code(cx.text(&line.span())));
    Some(cx.finding(Check::InvalidValue, &line.span(), message).help(format!("write {form}")))
}

fn is_one_url(value: &str) -> bool {
    pattern::is_absolute_url(value) && !value.contains([' ', '\t']) && url::Url::parse(value).is_ok()
}
