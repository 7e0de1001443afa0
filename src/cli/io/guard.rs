//! Keeps a stranger's URL or redirect away from addresses that it should not reach.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;

use crate::common::address::{self, Network};

/// Where a request may go. One that a public host prompted stays public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    PrivateToo,
    PublicOnly,
}

#[derive(Debug)]
pub struct Refused(pub &'static str);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Refused {}

impl Reach {
    /// Whether a host with addresses of these scopes may be asked, and how far its answer may lead.
    pub fn admit(self, networks: &[Network]) -> Result<Self, Refused> {
        if networks.contains(&Network::LinkLocal) {
            Err(Refused("link-local addresses are refused"))
        } else if self == Self::PublicOnly && networks.contains(&Network::Private) {
            Err(Refused("a public host may not lead to a private or loopback address"))
        } else if networks.contains(&Network::Public) {
            Ok(Self::PublicOnly)
        } else {
            Ok(self)
        }
    }
}

/// Judges the very addresses that are connected to, so that a name cannot change in between.
#[derive(Clone, Debug)]
pub struct Guard {
    /// Any other name is that of the user's own proxy.
    host: String,
    reach: Reach,
    seen: Arc<SeenNetworks>,
}

/// What the host's addresses have been so far.
#[derive(Debug, Default)]
struct SeenNetworks {
    private: AtomicBool,
    public: AtomicBool,
}

impl Guard {
    /// For the host of `url`. Behind a proxy no look-up happens here, so what the URL itself shows is judged first.
    pub fn new(url: &Url, reach: Reach) -> Result<Self, Refused> {
        let guard = Self { host: url.host_str().unwrap_or_default().to_owned(), reach, seen: Arc::default() };
        if let Some(network) = address::evident_network(url) {
            guard.admit(&[network])?;
        }
        Ok(guard)
    }

    /// A host that has once had a public address may not move to a private one.
    fn admit(&self, networks: &[Network]) -> Result<(), Refused> {
        let reach = if self.seen.public.load(Relaxed) { Reach::PublicOnly } else { self.reach };
        let is_private = reach.admit(networks)? == Reach::PrivateToo;
        self.seen.private.store(is_private, Relaxed);
        self.seen.public.fetch_or(!networks.contains(&Network::Private), Relaxed);
        Ok(())
    }

    /// How far the host's answer may lead.
    pub fn onward_reach(&self) -> Reach {
        if self.seen.private.load(Relaxed) { self.reach } else { Reach::PublicOnly }
    }
}

impl Resolver for Guard {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        if uri.host() == Some(&self.host) {
            let networks: Vec<Network> =
                addresses.iter().map(|address| address::network(address.ip())).collect();
            self.admit(&networks).map_err(|refused| ureq::Error::Other(Box::new(refused)))?;
        }
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::Reach::{PrivateToo, PublicOnly};
    use crate::common::address::Network::{LinkLocal, Private, Public};

    #[test]
    fn a_public_host_never_leads_inward() {
        assert_eq!(PrivateToo.admit(&[Private]).unwrap(), PrivateToo);
        assert_eq!(PrivateToo.admit(&[Private, Public]).unwrap(), PublicOnly);
        assert_eq!(PublicOnly.admit(&[Public]).unwrap(), PublicOnly);
        assert!(PublicOnly.admit(&[Public, Private]).is_err());
        assert!(PrivateToo.admit(&[Private, LinkLocal]).is_err());
    }

    #[test]
    fn a_name_that_was_public_cannot_turn_private() {
        let guard = super::Guard::new(&"https://example.com".parse().unwrap(), PrivateToo).unwrap();
        guard.admit(&[Private]).unwrap();
        assert_eq!(guard.onward_reach(), PrivateToo);
        guard.admit(&[Public]).unwrap();
        assert_eq!(guard.onward_reach(), PublicOnly);
        assert!(guard.admit(&[Private]).is_err());
    }
}
