//! Fetches from any kind of source, and publishes.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::{Method, StatusCode};

use crate::digest::Digest;
use crate::http::{Http, Request, host_of, too_large};
use crate::source::WebAddress;
use crate::{OnConflict, Published, Reference, Source, oci};

/// Told how many bytes of a package have moved, and of how many if that is known.
pub type Progress = Arc<dyn Fn(u64, Option<u64>) + Send + Sync>;

#[derive(Clone)]
pub struct Options {
    /// How long a server may take to answer, or to move another kibibyte.
    pub timeout: Duration,
    /// Pairs of a registry and another host that may be given its credentials, to issue tokens for it.
    pub token_services: Vec<(String, String)>,
    pub progress: Option<Progress>,
}

pub struct Client {
    pub(crate) options: Options,
    /// Made on first use: reading a file needs no certificates.
    http: OnceCell<Http>,
}

pub struct Fetched {
    pub bytes: Vec<u8>,
    /// The source, pinned to these bytes unless it is a file.
    pub source: Source,
}

impl Options {
    /// Reads `WITMOOT_TRANSFER_TIMEOUT` and `WITMOOT_TOKEN_SERVICES`.
    pub fn from_environment() -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let timeout = variable("WITMOOT_TRANSFER_TIMEOUT").unwrap_or_else(|| "30s".into());
        let timeout = witmoot_catalog::parse_duration(&timeout).ok().filter(|timeout| !timeout.is_zero());
        let services = variable("WITMOOT_TOKEN_SERVICES").unwrap_or_default().to_ascii_lowercase();
        let pair = |pair: &str| pair.split_once('=').map(|(left, right)| (left.trim().into(), right.trim().into()));
        let services: Option<_> = services.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect();
        Ok(Self {
            timeout: timeout.context("WITMOOT_TRANSFER_TIMEOUT is not a length of time; write it like 30s or 2m")?,
            token_services: services
                .context("WITMOOT_TOKEN_SERVICES is wrong; write REGISTRY=HOST, with commas between pairs")?,
            progress: None,
        })
    }
}

impl Client {
    pub fn new(options: Options) -> Self {
        Self { options, http: OnceCell::new() }
    }

    /// The bytes at a source, if there are at most `limit` and they match every digest that names them.
    pub fn fetch(&self, source: &Source, limit: usize) -> Result<Fetched> {
        let fetched = match source {
            Source::File(path) => {
                let bytes = read_file(path, limit).with_context(|| format!("cannot read {source}"))?;
                return Ok(Fetched { bytes, source: source.clone() });
            }
            Source::Web(address) => self.download(address, limit),
            Source::Oci(reference) => oci::pull(self.http()?, &self.options, reference, limit),
        };
        fetched.with_context(|| format!("cannot fetch {source}"))
    }

    /// Without a tag in `target`, the plugin's version is the tag.
    pub fn publish(&self, package: Vec<u8>, target: &Reference, on_conflict: OnConflict) -> Result<Published> {
        oci::push(self.http()?, &self.options, package.into(), target, on_conflict)
            .with_context(|| format!("cannot publish to {target}"))
    }

    fn download(&self, address: &WebAddress, limit: usize) -> Result<Fetched> {
        let http = self.http()?;
        let response = http.send(&Request::new(Method::GET, address.url.clone()))?;
        let (status, host) = (response.status(), host_of(response.url()));
        let fix = match status {
            StatusCode::OK => None,
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Some("no credentials are sent to a URL, so download the file yourself and give its path")
            }
            StatusCode::TOO_MANY_REQUESTS => Some("try again later"),
            _ if status.is_server_error() => Some("try again later"),
            _ => Some("check the URL"),
        };
        if let Some(fix) = fix {
            bail!("{host} answered {status}; {fix}");
        }
        let bytes = http.read(response, limit, self.options.progress.as_ref())?;
        if let Some(pin) = &address.pin {
            pin.verify(&bytes, "the file")?;
        }
        let source = Source::Web(WebAddress { url: address.url.clone(), pin: Some(Digest::of(&bytes)) });
        Ok(Fetched { bytes, source })
    }

    pub(crate) fn http(&self) -> Result<&Http> {
        if let Some(http) = self.http.get() {
            return Ok(http);
        }
        let http = Http::new(self.options.timeout)?;
        Ok(self.http.get_or_init(|| http))
    }
}

pub(crate) fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let explain = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => anyhow!("there is no such file; check the path, or start with oci:// or https://"),
        ErrorKind::IsADirectory => anyhow!("it is a folder; give the path of a file"),
        _ => error.into(),
    };
    let file = File::open(path).map_err(explain)?;
    ensure!(file.metadata()?.len() <= limit as u64, too_large(limit));
    // A pipe has no length, and a file may grow.
    let mut bytes = Vec::new();
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(explain)?;
    ensure!(bytes.len() <= limit, too_large(limit));
    Ok(bytes)
}
