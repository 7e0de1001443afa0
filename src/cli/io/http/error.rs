//! Why a request failed, in words for the site's owner.

use std::io::ErrorKind;
use std::time::Duration;

use crate::cli::io::guard::Refused;

#[derive(Debug)]
pub enum FetchError {
    Status {
        code: u16,
        retry_after: Option<Duration>,
    },
    Redirects(String),
    Network {
        why: String,
        may_pass: bool,
    },
    /// By robotslint's own limits, not the server's doing.
    Refused(String),
}

impl std::fmt::Display for FetchError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Status { code, .. } => write!(f, "it answers with status {code}"),
            Self::Redirects(why) | Self::Network { why, .. } | Self::Refused(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for FetchError {}

impl FetchError {
    pub(super) fn of(error: ureq::Error, timeout: Duration) -> Self {
        use ureq::Error;
        let (why, may_pass) = match error {
            Error::Other(other) if other.is::<Refused>() => return Self::Refused(other.to_string()),
            Error::Io(error) if error.kind() == ErrorKind::FileTooLarge => {
                return Self::Refused(error.to_string());
            }
            Error::Timeout(_) => {
                (format!("it timed out after {}", humantime::format_duration(timeout)), true)
            }
            Error::HostNotFound => ("its host name was not found".into(), true),
            Error::Rustls(error) => (tls_failure(&error), false),
            Error::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                (tls_failure(&error), false)
            }
            Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                ("the answer was cut short".into(), true)
            }
            Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
                ("the connection was refused; is the server running?".into(), true)
            }
            Error::BodyStalled => ("the answer was cut short".into(), true),
            Error::Io(error) => (format!("the connection failed: {error}"), true),
            Error::Decompress(..) => ("its compressed body is cut short or broken".into(), true),
            Error::BadUri(_) | Error::Http(_) => ("its URL cannot be sent".into(), false),
            other => (format!("the request failed: {other}"), false),
        };
        Self::Network { why, may_pass }
    }
}

fn tls_failure(error: &dyn std::fmt::Display) -> String {
    let why = format!("TLS failed: {error}");
    if why.contains("UnknownIssuer") {
        return why + "; to trust a company's CA, install it or, on Linux, name it in SSL_CERT_FILE";
    }
    why
}
