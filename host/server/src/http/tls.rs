//! The server's certificate, which is read again when it is renewed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use super::settings::ServerSettings;

pub(super) struct Tls {
    certificate: PathBuf,
    key: PathBuf,
    current: Mutex<(Modified, TlsAcceptor)>,
}

type Modified = [Option<SystemTime>; 2];

impl Tls {
    pub(super) fn new(settings: &ServerSettings) -> Result<Option<Self>> {
        let (certificate, key) = match (&settings.tls_cert, &settings.tls_key) {
            (Some(certificate), Some(key)) => (certificate.clone(), key.clone()),
            (None, None) => return Ok(None),
            _ => bail!("TLS needs both a certificate and its key; give `--tls-cert FILE --tls-key FILE`"),
        };
        let current = Mutex::new((modified(&certificate, &key), read(&certificate, &key)?));
        Ok(Some(Self { certificate, key, current }))
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        let (now, mut current) = (modified(&self.certificate, &self.key), self.current.lock());
        if current.0 != now {
            current.0 = now;
            match read(&self.certificate, &self.key) {
                Ok(renewed) => current.1 = renewed,
                // Often only one of the two has been written yet.
                Err(error) => tracing::warn!("the old certificate stays in use: {error:#}"),
            }
        }
        current.1.clone()
    }
}

fn modified(certificate: &Path, key: &Path) -> Modified {
    [certificate, key].map(|file| file.metadata().and_then(|file| file.modified()).ok())
}

fn read(certificate: &Path, key: &Path) -> Result<TlsAcceptor> {
    let (certificate_name, key_name) = (certificate.display(), key.display());
    let chain: Vec<_> = CertificateDer::pem_slice_iter(read_text(certificate)?.as_bytes())
        .collect::<Result<_, _>>()
        .with_context(|| format!("{certificate_name} is not a PEM file"))?;
    ensure!(!chain.is_empty(), "{certificate_name} holds no PEM certificate");
    // The parser's errors may quote the key.
    let secret = PrivateKeyDer::from_pem_slice(read_text(key)?.as_bytes())
        .map_err(|_| anyhow!("{key_name} holds no PEM private key, or only an encrypted one"))?;
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, but it is the one provider in the binary")]
    let provider = rustls::crypto::ring::default_provider();
    let mut config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, secret)
        .with_context(|| format!("cannot use {key_name} as the key of the first certificate in {certificate_name}"))?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

fn read_text(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    witmoot_catalog::decode_text(&bytes).with_context(|| format!("{} is not a PEM file", file.display()))
}
