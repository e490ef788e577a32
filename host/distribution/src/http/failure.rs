//! Turns a transport's chain of errors into a cause and a fix.

use std::error::Error;
use std::time::Duration;
use std::{fmt, io};

use anyhow::anyhow;
use rustls::CertificateError;
use url::Url;

use super::{host_of, is_loopback};
use crate::text::one_line;

const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];

/// The host answered a TLS handshake with something else.
#[derive(Debug)]
pub(crate) struct NotTls(String);

impl fmt::Display for NotTls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} does not speak HTTPS; check the port, or have it serve HTTPS", self.0)
    }
}

impl Error for NotTls {}

pub(crate) fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB; check that it is the right file", limit >> 20)
}

pub(super) fn stalled(url: &Url, timeout: Duration) -> String {
    let (host, timeout) = (host_of(url), humantime::format_duration(timeout));
    format!("{host} stalled for {timeout}; try again, or allow longer with WITMOOT_TRANSFER_TIMEOUT")
}

pub(super) fn cut_short(url: &Url, error: &reqwest::Error) -> anyhow::Error {
    anyhow!("the download from {} was cut short ({}); try again", host_of(url), root_cause(error))
}

pub(super) fn unreachable(url: &Url, error: &reqwest::Error) -> anyhow::Error {
    let host = host_of(url);
    let hung_up = |cause: &(dyn Error + 'static)| {
        let kind = cause.downcast_ref().map(io::Error::kind);
        matches!(kind, Some(io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset))
    };
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature)) => {
            let trouble = witmoot_outbound::certificate_trouble()
                .map(|trouble| format!(" ({})", one_line(trouble)))
                .unwrap_or_default();
            anyhow!(
                "the certificate of {host} is from no authority that this machine trusts{trouble}; \
                 add the authority to the system's store, or name its PEM file in SSL_CERT_FILE"
            )
        }
        Some(rustls::Error::InvalidCertificate(why)) => anyhow!(
            "the certificate of {host} is not valid ({}); check the host's name and your clock, or tell its owner",
            one_line(&why.to_string())
        ),
        Some(rustls::Error::InvalidMessage(_)) if error.is_connect() => NotTls(host).into(),
        // Some plain servers hang up on a handshake. Further away, that is more often the network's doing.
        None if is_loopback(url) && error.is_connect() && causes(error).any(hung_up) => NotTls(host).into(),
        _ => {
            let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
            let fix = match PROXY_VARIABLES.into_iter().find(is_set) {
                _ if is_loopback(url) => "check the port, and that the server is running".to_owned(),
                Some(name) => format!("check the address, the proxy in {name}, and NO_PROXY"),
                None => "check the address and your connection, or set HTTPS_PROXY if you need a proxy".to_owned(),
            };
            anyhow!("the connection to {host} failed ({}); {fix}", root_cause(error))
        }
    }
}

/// Leaves out reqwest's own message, which has the whole URL in it.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        // Its `source` would skip the error that it wraps.
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "no reason was given".into(), |cause| one_line(&cause.to_string()))
}
