//! The origin of a URL, and whether its address is public.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};
#[cfg(feature = "cli")]
use url::{ParseError, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Public,
    /// Loopback included.
    Private,
    /// Where clouds serve a machine's credentials.
    LinkLocal,
}

/// Credential services that lie outside the link-local ranges.
const METADATA: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V6(Ipv6Addr::new(0xFD00, 0xEC2, 0, 0, 0, 0, 0, 0x254)),
];

pub fn network(address: IpAddr) -> Network {
    match address.to_canonical() {
        address if METADATA.contains(&address) => Network::LinkLocal,
        IpAddr::V4(v4) => match v4.octets() {
            [169, 254, ..] => Network::LinkLocal,
            [0 | 10 | 127, ..] | [100, 64..=127, ..] | [172, 16..=31, ..] | [192, 168, ..] => {
                Network::Private
            }
            _ => Network::Public,
        },
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 leads to the IPv4 address in the last 32 bits.
            [0x64, 0xFF9B, 0, 0, 0, 0, ..] => network(Ipv4Addr::from_bits(v6.to_bits() as u32).into()),
            _ if v6.is_unicast_link_local() => Network::LinkLocal,
            _ if v6.is_loopback() || v6.is_unspecified() || v6.is_unique_local() => Network::Private,
            _ => Network::Public,
        },
    }
}

/// The scope of the URL's host, if that shows without a look-up.
pub fn evident_network(url: &Url) -> Option<Network> {
    match url.host()? {
        Host::Ipv4(address) => Some(network(address.into())),
        Host::Ipv6(address) => Some(network(address.into())),
        Host::Domain(name) => {
            let last_label = name.trim_end_matches('.').rsplit('.').next()?;
            ["localhost", "local", "internal"].contains(&last_label).then_some(Network::Private)
        }
    }
}

/// Whether the URL shows that it is not on the public internet.
pub fn is_private(url: &Url) -> bool {
    evident_network(url).is_some_and(|network| network != Network::Public)
}

/// Whether two URLs have one host and, where they state it, one port.
pub fn same_host(a: &Url, b: &Url) -> bool {
    a.host() == b.host() && a.port() == b.port()
}

/// Whether the URL names this machine.
#[cfg(feature = "cli")]
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

#[inline]
fn authority_start(url: &str) -> Option<usize> {
    match url.as_bytes() {
        [b'h' | b'H', b't' | b'T', b't' | b'T', b'p' | b'P', rest @ ..] => match rest {
            [b's' | b'S', b':', b'/', b'/', ..] => Some(8),
            [b':', b'/', b'/', ..] => Some(7),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `text` starts with `http://` or `https://`.
pub fn is_absolute_url(text: &str) -> bool {
    authority_start(text).is_some()
}

/// The authority of a full URL, and the rest. Unlike a URL parser, this leaves the rest as it was typed.
#[inline]
pub fn split_url(url: &str) -> (Option<&str>, &str) {
    let Some(start) = authority_start(url) else { return (None, url) };
    let length = memchr::memchr3(b'/', b'?', b'#', &url.as_bytes()[start..]).unwrap_or(url.len() - start);
    let (authority, rest) = url[start..].split_at(length);
    (Some(authority), rest)
}

/// The scheme and authority of a full URL, as they were typed. It is empty for a path.
pub fn origin_of(url: &str) -> &str {
    &url[..url.len() - split_url(url).1.len()]
}

/// What follows the origin, as it was typed.
pub fn path_of(url: &str) -> &str {
    match split_url(url).1 {
        "" => "/",
        path => path,
    }
}

/// The URL of `path` on the origin of `site`. Unlike a join, it never leaves that origin for a path such as `//a`.
#[cfg(feature = "cli")]
pub fn with_path(site: &Url, path: &str) -> Result<Url, ParseError> {
    Url::parse(&[&site[..Position::BeforePath], path].concat())
}

/// Whether `url` is on one of `hosts`. A path is on any host.
pub fn is_among(url: &str, hosts: &[Url]) -> bool {
    match origin_of(url) {
        "" => true,
        _ if hosts.is_empty() => false,
        origin => Url::parse(origin).is_ok_and(|origin| hosts.iter().any(|host| same_host(host, &origin))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_split_as_it_was_typed() {
        for (url, origin, path) in [
            ("HTTPS://Example.com:8443/é?a", "HTTPS://Example.com:8443", "/é?a"),
            ("http://example.com", "http://example.com", "/"),
            ("/a?b=http://example.com/", "", "/a?b=http://example.com/"),
        ] {
            assert_eq!((origin_of(url), path_of(url)), (origin, path));
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is = |host: &str| is_loopback(&format!("http://{host}:3000/").parse().unwrap());
        assert!("localhost shop.localhost 127.0.0.2 [::1] 0.0.0.0".split(' ').all(is));
        assert!(!"localhost.example.com 10.0.0.1 db.internal notlocalhost".split(' ').any(is));
    }

    #[test]
    fn every_spelling_of_an_address_has_its_scope() {
        let cases = [
            (
                Some(Network::LinkLocal),
                "169.254.1.1 [fe80::1] [::ffff:169.254.1.1] 2851995905 [64:ff9b::a9fe:101]",
            ),
            (
                Some(Network::Private),
                "127.1 0x7f000001 0.0.0.0 [::1] 10.0.0.1 172.31.0.1 [fd12::1] a.localhost.",
            ),
            (Some(Network::LinkLocal), "100.100.100.200 [fd00:ec2::254]"),
            (Some(Network::Private), "100.64.0.1 192.168.0.1 [::] [::ffff:10.0.0.1] LOCALHOST db.internal"),
            (Some(Network::Public), "192.0.2.1 172.32.0.1 [2001:db8::1]"),
            (None, "example.com"),
        ];
        for (expected, hosts) in cases {
            for host in hosts.split(' ') {
                assert_eq!(evident_network(&format!("http://{host}/").parse().unwrap()), expected, "{host}");
            }
        }
    }
}
