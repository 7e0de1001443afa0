//! Which proxy a request goes through, read from the environment as curl reads it.
//!
//! ureq would take the first variable that is set, whatever the scheme, and its `no_proxy` knows
//! neither the subdomains of a bare name nor address ranges.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::{Host, Url};

use super::error::FetchError;

/// A variable that is set and not empty.
struct Setting {
    name: String,
    value: String,
}

/// The proxy for `url`, where `variable` looks a name up in the environment.
pub fn choose(url: &Url, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, FetchError> {
    let setting = |kind: &str| {
        let lower = format!("{kind}_proxy");
        let upper = lower.to_uppercase();
        [lower, upper].into_iter().find_map(|name| {
            let value = variable(&name).filter(|value| !value.is_empty())?;
            Some(Setting { name, value })
        })
    };
    if setting("no").is_some_and(|list| is_exempt(url, &list.value)) {
        return Ok(None);
    }
    let Some(Setting { name, value }) = setting(url.scheme()).or_else(|| setting("all")) else {
        return Ok(None);
    };
    match Proxy::new(&value) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(Some(proxy))
        }
        _ => Err(FetchError::Refused(format!("`{name}` is not the URL of an HTTP or HTTPS proxy"))),
    }
}

/// As in curl, a star counts only as the whole list, an entry has no port, and no name is looked up.
fn is_exempt(url: &Url, no_proxy: &str) -> bool {
    if no_proxy == "*" {
        return true;
    }
    let mut entries = no_proxy.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    match url.host() {
        Some(Host::Domain(name)) => entries.any(|entry| is_in_domain(name, entry)),
        Some(Host::Ipv4(address)) => entries.any(|entry| is_in_range(address.into(), entry)),
        Some(Host::Ipv6(address)) => entries.any(|entry| is_in_range(address.into(), entry)),
        None => false,
    }
}

/// `name` is in lower case, as `Url` leaves it.
fn is_in_domain(name: &str, entry: &str) -> bool {
    let domain = entry.trim_matches('.').to_ascii_lowercase();
    let before = name.trim_end_matches('.').strip_suffix(&domain);
    before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

/// `entry` is an address, or a range such as `10.0.0.0/8`.
fn is_in_range(address: IpAddr, entry: &str) -> bool {
    let (network, length) = match entry.split_once('/') {
        Some((network, length)) => (network, Some(length)),
        None => (entry, None),
    };
    let (shared_bits, all_bits) = match (address, network.parse()) {
        (IpAddr::V4(one), Ok(IpAddr::V4(other))) => ((one.to_bits() ^ other.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(one), Ok(IpAddr::V6(other))) => ((one.to_bits() ^ other.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    match length.map(str::parse::<u32>) {
        // curl takes `/0` for no length at all.
        None | Some(Ok(0)) => shared_bits == all_bits,
        Some(Ok(length)) => shared_bits >= length,
        Some(Err(_)) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(host: &str) -> Url {
        format!("https://{host}/").parse().unwrap()
    }

    #[test]
    fn hosts_are_exempt_as_in_curl() {
        let cases = [
            ("example.com", "example.com", true),
            ("www.example.com", "example.com", true),
            ("example.com", ".example.com", true),
            ("a.b.example.com", ".example.com", true),
            ("badexample.com", "example.com", false),
            ("example.com", "www.example.com", false),
            ("WWW.Example.com.", "EXAMPLE.com", true),
            ("example.com", "example.com.", true),
            ("example.com", "a.test, example.com ,", true),
            ("example.com", ",.,", false),
            ("example.com", "*", true),
            ("example.com", "a.test,*", false),
            ("www.example.com", "*.example.com", false),
            ("example.com:8443", "example.com", true),
            ("example.com:8443", "example.com:8443", false),
            ("localhost", "127.0.0.1", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "2.7", false),
            ("192.0.2.7", "192.0.2.0/29", true),
            ("192.0.2.8", "192.0.2.0/29", false),
            ("192.0.2.7", "192.0.2.7/33", false),
            ("192.0.2.7", "192.0.2.7/x", false),
            ("192.0.2.7", "0.0.0.0/0", false),
            ("[2001:db8::1]:8443", "2001:DB8:0::1", true),
            ("[2001:db8::1]", "2001:db8::/33", true),
            ("[2001:db8:8000::1]", "2001:db8::/33", false),
            ("[2001:db8::1]", "192.0.2.0/1", false),
        ];
        for (host, no_proxy, expected) in cases {
            assert_eq!(is_exempt(&url(host), no_proxy), expected, "{host} with {no_proxy}");
        }
    }

    #[test]
    fn the_lower_case_variable_wins_unless_it_is_empty() {
        let chosen = |settings: &[(&str, &str)]| {
            let variable = |name: &str| {
                settings.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
            };
            choose(&url("example.com"), variable).unwrap().map(|proxy| proxy.host().to_owned())
        };
        let proxy = ("HTTPS_PROXY", "http://upper.test");
        assert_eq!(chosen(&[proxy, ("https_proxy", "http://lower.test")]).unwrap(), "lower.test");
        assert_eq!(chosen(&[proxy, ("all_proxy", "http://all.test")]).unwrap(), "upper.test");
        assert_eq!(chosen(&[proxy, ("no_proxy", "example.com")]), None);
        assert_eq!(chosen(&[proxy, ("no_proxy", ""), ("NO_PROXY", "example.com")]), None);
        assert_eq!(chosen(&[proxy, ("no_proxy", "a.test"), ("NO_PROXY", "*")]).unwrap(), "upper.test");
    }
}
