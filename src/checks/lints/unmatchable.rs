//! Rules that no URL can match.

use super::{LintContext, is_whole_site, quoted_rules, sitemaps};
use crate::common::address;
use crate::common::file::Edit;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic};
use crate::robots::Line;

/// A rule that starts wrongly or holds a raw space.
pub fn rule_never_matches(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let bytes = cx.bytes(&line.value);
    let is_rooted = matches!(bytes, [] | [b'/' | b'*', ..]);
    let has_space = memchr::memchr2(b' ', b'\t', bytes).is_some();
    if !line.key.is_rule() || is_rooted && !has_space {
        return None;
    }
    let written = cx.text(&line.value);
    let finding = |why: &str| {
        let rule = code(format!("{}: {written}", line.key.name()));
        cx.finding(Check::RuleNeverMatches, &line.value, format!("{rule} matches no URL{why}"))
    };
    let value = written.trim_matches(['"', '\'']);
    if let Some((host, path)) = split_host(value) {
        let finding = finding(", since a rule takes a path, with no host name");
        return Some(with_host(cx, line, finding, host, path));
    }
    let why = if is_rooted {
        " for Google, since a URL never holds a space"
    } else {
        ", since every path starts with `/`"
    };
    Some(match meant_paths(value) {
        Some(paths) => cx.rewrite_paths(finding(why), line.key, &line.value, &paths),
        None if is_rooted => {
            finding(why).help("remove the space or write it as `%20`, and give each path a line of its own")
        }
        None => finding(why).help("write the path that you mean, starting with `/`"),
    })
}

/// The host and the rest of `https://example.com/a` or `shop.example.com/a`.
fn split_host(value: &str) -> Option<(&str, &str)> {
    const SCRIPT_ENDINGS: [&str; 9] = ["php", "html", "htm", "asp", "aspx", "jsp", "cfm", "cgi", "js"];
    if let (Some(host), path) = address::split_url(value) {
        return Some((host, path));
    }
    let (host, path) = value.split_at(value.find('/').unwrap_or(value.len()));
    let (name, ending) = host.rsplit_once('.')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
    let is_domain = ending.len() > 1
        && ending.chars().all(|c| c.is_ascii_alphabetic())
        && !SCRIPT_ENDINGS.contains(&ending);
    // With no path after it, `report.pdf` is a file.
    let is_no_file = !path.is_empty() || name.starts_with("www.") || ["com", "org", "net"].contains(&ending);
    (is_name && is_domain && is_no_file).then_some((host, path))
}

/// The path alone would block that path on this site, so it is a fix only if the host is known to be this site.
fn with_host(cx: &LintContext<'_>, line: &Line, finding: Diagnostic, host: &str, path: &str) -> Diagnostic {
    let elsewhere = format!("a rule for {} belongs in that host's own robots.txt", code(host));
    let Some(paths) = meant_paths(path) else { return finding.note(elsewhere) };
    let is_sitemap_host = || {
        let hosts = cx.sitemap_hosts.get_or_init(|| {
            sitemaps::sitemap_lines(cx.robots).iter().map(|line| line.url.authority().to_owned()).collect()
        });
        (hosts.len() == 1 && hosts.contains(&host.to_ascii_lowercase())).then_some(true)
    };
    match cx.needs.is_on_site(&format!("https://{host}/")).or_else(is_sitemap_host) {
        Some(true) => cx.rewrite_paths(finding, line.key, &line.value, &paths),
        Some(false) => finding.note(elsewhere),
        None => {
            let rules = quoted_rules(line.key, &paths);
            let edit = Edit::new(line.value.clone(), paths.join(&format!("\n{}: ", line.key.name())));
            let help = format!("if this file is served by {}, write {rules}", code(host));
            finding.note(elsewhere).help(help).edits(vec![edit], None)
        }
    }
}

/// `None` where the guess could close the whole site, or a space beside a star may as well be a slip.
fn meant_paths(value: &str) -> Option<Vec<String>> {
    let words: Vec<&str> = value.split_whitespace().collect();
    let is_list = words.len() > 1 && words.iter().all(|word| word.starts_with('/'));
    let paths: Vec<String> = if is_list {
        words.iter().map(|word| rooted(word.trim_end_matches(','))).collect()
    } else if value.contains(" *") || value.contains("* ") {
        return None;
    } else {
        vec![rooted(&words.join("%20"))]
    };
    (!paths.iter().any(|path| is_whole_site(path))).then_some(paths)
}

fn rooted(path: &str) -> String {
    let path = path.trim_start_matches('^');
    match path.as_bytes() {
        [b'/' | b'*', ..] => path.to_owned(),
        [b'.', b'/', ..] => path[1..].to_owned(),
        [b'\\', ..] => path.replace('\\', "/"),
        [b'?' | b'&' | b'.', ..] => format!("/*{path}"),
        _ => format!("/{path}"),
    }
}
