//! Values that do not say what they seem to.

use super::{LintContext, delay, is_whole_site, preferences};
use crate::common::address;
use crate::common::file::Edit;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::{Key, Line, StrayKind, stray_syntax_in_rule};

/// A rule with a route's placeholder or a generator's debris in it.
pub fn stray_syntax(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let path = str::from_utf8(cx.bytes(&line.value)).ok().filter(|_| line.key.is_rule())?;
    let stray = stray_syntax_in_rule(path)?;
    if regex_piece(path).is_some() {
        return None;
    }
    let rule = code(format!("{}: {path}", line.key.name()));
    let message = format!("{rule} holds {}, which crawlers take literally", stray.describe());
    let piece = line.value.start + stray.range.start..line.value.start + stray.range.end;
    let finding = cx.finding(Check::StraySyntax, &piece, message).mark("matches only this very text");
    let meant = stray.meant(path);
    Some(if meant.iter().any(|path| is_whole_site(path)) {
        finding.help("write out each path that you mean, on a line of its own")
    } else {
        cx.rewrite_paths(finding, line.key, &line.value, &meant)
    })
}

/// A piece of a regular expression in a path.
fn regex_piece(value: &str) -> Option<String> {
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
    // `/index.*`, `/*.*` and `/app.*.js` are fair ways to say "any extension" or "any hash", and `/1.*/` "any version".
    let any_run = value.match_indices(".*").any(|(at, _)| {
        let (before, after) = (&value[..at], &value[at + 2..]);
        let name = before.rsplit('/').next().unwrap_or_default();
        !after.starts_with('.')
            && !name.ends_with(|c: char| c.is_ascii_digit())
            && !name.contains(['*', '.'])
            && !["index", "default"].contains(&name)
            || before.ends_with(['/', '=', '?', '-', '_'])
    });
    let escape = ["\\d", "\\w", "\\.", "\\?", "\\/"].into_iter().find(|escape| value.contains(escape));
    let symbol = escape.or(value.contains("/^").then_some("^")).or(any_run.then_some(".*"));
    class.or_else(|| between('(', ')', |inside, _| inside.contains('|'))).or(symbol.map(String::from))
}

/// A rule that is written as a regular expression.
pub fn regex_syntax(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = line.key.is_rule().then(|| cx.text(&line.value))?;
    let piece = regex_piece(&value)?;
    let message = format!(
        "{} holds {}, but robots.txt has no regular expressions: only `*` and a final `$` are special",
        code(cx.text(&line.span())),
        code(&piece)
    );
    let finding = cx.finding(Check::RegexSyntax, &line.value, message);
    let alternatives = stray_syntax_in_rule(&value).filter(|stray| stray.kind == StrayKind::Alternatives);
    Some(match alternatives.map(|stray| stray.meant(&value)) {
        Some(paths) if !paths.iter().any(|path| is_whole_site(path)) => {
            cx.rewrite_paths(finding, line.key, &line.value, &paths)
        }
        _ if piece == ".*" => finding.help("for any text, write `*` with no dot before it"),
        _ => finding.help("write `*` for a part that varies, and a rule of its own for each alternative"),
    })
}

/// A `#` straight after a path, which starts a comment.
pub fn hash_in_path(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let end = line.value.end;
    if !line.key.is_rule() || line.value.is_empty() || cx.robots.bytes().get(end) != Some(&b'#') {
        return None;
    }
    let comment = end..cx.robots.file().line_at(end).end;
    let is_everything = matches!(cx.text(&line.value).trim_matches('*'), "" | "/");
    let message = format!(
        "`#` starts a comment, so crawlers read {} as {}{}",
        code(cx.text(&(line.name.start..comment.end))),
        code(cx.text(&line.span())),
        if is_everything { ", which is the whole site" } else { "" }
    );
    let finding = cx.finding(Check::HashInPath, &comment, message).mark("a comment");
    let spaced = finding.clone().help("put a space before the comment");
    let (space, text) = (Edit::new(end..end, " "), cx.text(&comment));
    if text.trim_end().starts_with("# ") {
        return Some(spaced.level(Level::Note).fix(space, Safety::Safe));
    }
    // Each reading has another cure, and the wrong one would open or close pages, so no flag applies either.
    let finding = finding
        .note("if it points into a page, no rule can block that part alone")
        .help("if the `#` is part of a file's name, write `%23`")
        .edits(vec![Edit::new(end..end + 1, "%23")], None);
    Some(finding.if_meant([spaced.edits(vec![space], None).cure]))
}

/// A Disallow that names a backup, a key or a token.
pub fn sensitive_path(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    const NAMES: [&str; 8] = [".env", ".git", ".svn", ".hg", ".htpasswd", ".ssh", ".aws", "id_rsa"];
    // Pages can be named so too.
    const HINTS: [&str; 4] = ["backup", "backups", "dump", "dumps"];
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
    let has_hint = segments.clone().any(|segment| HINTS.contains(&segment));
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
    let level = match names_secret || holds_token {
        true => Level::Warning,
        false if has_hint => Level::Note,
        false => return None,
    };
    let message = format!(
        "{} tells anyone who reads this public file where to look for a backup or a secret",
        code(cx.text(&line.span()))
    );
    let help = "robots.txt protects nothing: take the files off the server or put them behind a sign-in, then remove the rule";
    Some(cx.finding(Check::SensitivePath, &line.value, message).level(level).help(help))
}

/// An extension's value that is not in its form.
pub fn invalid_value(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::Other, line)?;
    let form = match cx.text(&line.name).to_ascii_lowercase().as_str() {
        "crawl-delay" if delay::seconds(&value).is_none() => "a number of seconds, such as `10`",
        "license" if !is_one_url(&value) => "a full URL, such as `https://www.example.com/license.xml`",
        _ => return preferences::invalid_preference(cx, line),
    };
    let message = format!("{} is malformed, so crawlers may ignore it", code(cx.text(&line.span())));
    Some(cx.finding(Check::InvalidValue, &line.span(), message).help(format!("write {form}")))
}

fn is_one_url(value: &str) -> bool {
    address::is_absolute_url(value) && !value.contains([' ', '\t']) && url::Url::parse(value).is_ok()
}
