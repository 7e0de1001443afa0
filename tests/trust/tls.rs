//! HTTPS on loopback. Only on Linux does `SSL_CERT_FILE` set the trusted roots.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::server::plain;
use crate::support::{BINARY, Run, Sandbox};
use crate::{GUARDED, each};

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority(name: &str) -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// The origin of a server that gives `answer` and hangs up, with no closing alert.
fn serve(issuer: &Authority, host: &str, last_year: i32, answer: Vec<u8>) -> String {
    let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::new([host.into()]).unwrap());
    params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
    let chain = vec![params.signed_by(&key, issuer).unwrap().der().clone()];
    #[allow(deprecated, reason = "it is the provider that the binary has")]
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let origin = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = stream.write_all(&answer).and_then(|()| stream.flush());
        }
    });
    origin
}

#[test]
fn only_a_whole_answer_under_a_trusted_certificate_passes() {
    let (company, stranger) = (authority("Company"), authority("Stranger"));
    let sandbox = Sandbox::with(&[("robots.txt", GUARDED), ("company.pem", &company.pem())]);
    let cut = format!("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n{GUARDED}");
    let cases = [
        (serve(&company, "127.0.0.1", 2200, plain(GUARDED)), 0, "https://127.0.0.1"),
        (serve(&stranger, "127.0.0.1", 2200, plain(GUARDED)), 1, "SSL_CERT_FILE"),
        (serve(&company, "example.com", 2200, plain(GUARDED)), 1, "not valid for name"),
        (serve(&company, "127.0.0.1", 2001, plain(GUARDED)), 1, "expired"),
        (serve(&company, "127.0.0.1", 2200, cut.into()), 1, "cut short"),
    ];
    each(cases, |(origin, code, said)| {
        let mut command = sandbox.command(BINARY);
        Run::of(command.args(["check", "--against", &origin]).env("SSL_CERT_FILE", "company.pem"), b"")
            .exits(code)
            .says(said);
    });
}
