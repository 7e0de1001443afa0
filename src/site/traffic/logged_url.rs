//! A URL from an access log, which rules can be matched against but which cannot be printed whole.

#[cfg(feature = "cli")]
use std::borrow::Cow;
use std::fmt;
use std::net::Ipv4Addr;

#[cfg(feature = "cli")]
use crate::robots::pattern::{Dialect, ROBOTS_PATH};
#[cfg(feature = "cli")]
use crate::robots::{Policy, Rule};

const HIDDEN: &str = "…";

/// The path and query of a request. Both `Display` and `Debug` hide what may be personal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoggedUrl<'a>(&'a str);

impl<'a> LoggedUrl<'a> {
    pub fn new(path_and_query: &'a str) -> Self {
        Self(path_and_query)
    }

    /// For matching and as a key, never for output.
    #[cfg(feature = "cli")]
    pub fn unredacted(self) -> &'a str {
        self.0
    }

    /// What rules are matched against. `None` for robots.txt itself, which crawlers must fetch to obey.
    #[cfg(feature = "cli")]
    pub fn to_match(self, dialect: Dialect) -> Option<Cow<'a, str>> {
        (self.0 != ROBOTS_PATH).then(|| dialect.path(self.0))
    }

    /// The rule that decides it.
    #[cfg(feature = "cli")]
    pub fn winner(self, policy: &Policy) -> Option<&Rule> {
        policy.decide(&self.to_match(policy.dialect())?)
    }

    /// The URL, if nothing in it needs hiding.
    pub fn public(self) -> Option<&'a str> {
        (self.to_string() == self.0).then_some(self.0)
    }

    /// Its first folder, such as `/blog/`, or `/` if it lies in none.
    #[cfg(feature = "cli")]
    pub fn section(self) -> Self {
        const LONGEST: usize = 60;
        match self.0.bytes().enumerate().take(LONGEST).skip(1).find(|(_, byte)| b"/?#".contains(byte)) {
            Some((end, b'/')) => Self(&self.0[..=end]),
            _ => Self("/"),
        }
    }
}

impl fmt::Display for LoggedUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.0.split('#').next().unwrap_or_default();
        let (path, query) = url.split_once('?').map_or((url, None), |(path, query)| (path, Some(query)));
        write_path(path, f)?;
        let Some(query) = query else { return Ok(()) };
        for (position, parameter) in query.split('&').enumerate() {
            f.write_str(if position == 0 { "?" } else { "&" })?;
            match parameter.split_once('=') {
                Some((name, value))
                    if is_parameter_name(name) && !value.is_empty() && !value.starts_with('=') =>
                {
                    write!(f, "{name}={HIDDEN}")?;
                }
                // What has no value may be one: a bare token, or Base64 with its padding.
                _ if !parameter.is_empty() => f.write_str(HIDDEN)?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl fmt::Debug for LoggedUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn write_path(path: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for segment in path.split('/').skip(1) {
        let decoded = percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
        // `;jsessionid=`, or a query whose `?` was lost or escaped. Its value may hold slashes.
        if decoded.contains(['=', '?', '%']) {
            let name = segment.split([';', '&', '=', '%']).next().filter(|name| !holds_address(name));
            return write!(f, "/{}{HIDDEN}", name.unwrap_or_default());
        }
        write!(f, "/{}", if holds_address(&decoded) { HIDDEN } else { segment })?;
    }
    Ok(())
}

/// Whether the text before a `=` is plainly a name, such as `sort` or `filter[size]`, and so may be shown.
pub fn is_parameter_name(name: &str) -> bool {
    let name = name.replace("%5B", "[").replace("%5D", "]");
    name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-[]".contains(&byte))
}

/// Whether `text` holds what looks like an IP address or a mail address.
pub fn holds_address(text: &str) -> bool {
    let is_ipv4 = |numbers: &[&str]| numbers.join(".").parse::<Ipv4Addr>().is_ok();
    let holds_ipv4 = |run: &str| run.split('.').collect::<Vec<_>>().windows(4).any(is_ipv4);
    text.split_once('@').is_some_and(|(user, domain)| !user.is_empty() && domain.contains('.'))
        || text.split(|c: char| !c.is_ascii_digit() && c != '.').any(holds_ipv4)
        || text.contains("::")
        || text.matches(':').count() >= 7
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Crawler, Robots};

    #[test]
    fn what_may_be_personal_is_hidden() {
        let cases = [
            ("/", "/"),
            ("/blog/caf%C3%A9/v1.2.3/", "/blog/caf%C3%A9/v1.2.3/"),
            ("/@jo/posts", "/@jo/posts"),
            ("/find?q=s3cr3t&page=2", "/find?q=…&page=…"),
            ("/find?s3cr3t&s3cr3t=&czNjcjN0==", "/find?…&…&…"),
            ("/find?jo@example.com=1&192.0.2.7=1", "/find?…&…"),
            ("/a#s3cr3t", "/a"),
            ("/cart;jsessionid=s3cr3t/x?a=b", "/cart…?a=…"),
            ("/go%3Ftoken%3Ds3/cr3t", "/go…"),
            ("/go%253Ftoken%253Ds3cr3t", "/go…"),
            ("/leave/jo%40example.com/now", "/leave/…/now"),
            ("/ip/host-192.0.2.7.html", "/ip/…"),
            ("/ip/2001:db8::1", "/ip/…"),
        ];
        for (url, shown) in cases {
            assert_eq!(format!("{0} {0:?}", LoggedUrl::new(url)), format!("{shown} {shown}"));
            assert_eq!(LoggedUrl::new(url).public().is_some(), url == shown);
        }
    }

    #[test]
    fn rules_see_the_whole_url() {
        let policy = Robots::parse("User-agent: *\nDisallow: /*=red\nDisallow: /r\n")
            .policy(&Crawler::named("Googlebot"));
        let is_decided = |url| LoggedUrl::new(url).winner(&policy).is_some();
        assert_eq!(["/a?c=red", "/a?c=blue", "/robots.txt"].map(is_decided), [true, false, false]);
    }

    #[test]
    fn a_section_is_the_first_folder() {
        let section = |url| LoggedUrl::new(url).section().to_string();
        assert_eq!(
            ["/blog/a/b", "/about", "/?next=/a/", "/jo@example.com/a"].map(section),
            ["/blog/", "/", "/", "/…/"]
        );
    }
}
