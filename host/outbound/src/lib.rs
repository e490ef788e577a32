//! How the host connects to other servers: whom it trusts, and what it never does.

use std::sync::{Arc, LazyLock, OnceLock};

use rustls::{ClientConfig, RootCertStore};
use url::{Host, Url};

/// Mozilla's roots, and the system's, which is where a company's own authority is.
pub static TLS: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    let found = rustls_native_certs::load_native_certs();
    roots.add_parsable_certificates(found.certs);
    TROUBLE.get_or_init(|| found.errors.first().map(ToString::to_string));
    #[expect(deprecated, reason = "rustls would prefer aws-lc, which takes minutes to build")]
    let builder = ClientConfig::builder();
    Arc::new(builder.with_root_certificates(roots).with_no_client_auth())
});

static TROUBLE: OnceLock<Option<String>> = OnceLock::new();

/// Why some of the system's certificates could not be loaded, which may explain an unknown issuer.
pub fn certificate_trouble() -> Option<&'static str> {
    TROUBLE.get()?.as_deref()
}

/// Follows no redirect, which would take credentials to a place that the operator did not name, and uses no proxy
/// for this machine.
pub fn client(is_loopback: bool) -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(ClientConfig::clone(&TLS))
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("witmoot/", env!("CARGO_PKG_VERSION")));
    if is_loopback { builder.no_proxy() } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
