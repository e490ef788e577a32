//! The requests of the OCI distribution protocol, against one repository.

use anyhow::{Context, Error, Result, anyhow, bail};
use bytes::Bytes;
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::layout::MANIFEST_TYPE;
use super::login::{Access, Login};
use super::reference::is_tag;
use crate::digest::Digest;
use crate::http::{Http, NotTls, Request, header_text, host_of, is_loopback, onward};
use crate::text::one_line;
use crate::{Options, Progress, Reference};

/// The most that the protocol asks anyone to accept of a manifest. Tag lists, tokens and errors are smaller.
pub(super) const MAX_DOCUMENT_BYTES: usize = 4 << 20;
/// A registry answers 404 for a kind of manifest that was not asked for, which would pass for a free tag.
const OTHER_MANIFEST_TYPES: [&str; 3] = [
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];

pub(super) struct Repository<'a> {
    http: &'a Http,
    /// `https://HOST/v2/REPOSITORY/`
    base: Url,
    login: Login<'a>,
}

impl<'a> Repository<'a> {
    pub(super) fn open(http: &'a Http, options: &'a Options, reference: &'a Reference, access: Access) -> Result<Self> {
        let mut api = reference.api("https")?;
        // A registry on this machine seldom has a certificate. One that has a bad one is still refused.
        if is_loopback(&api) {
            match http.send(&Request::new(Method::GET, api.clone())) {
                Err(error) if error.is::<NotTls>() => api = reference.api("http")?,
                answer => drop(answer?),
            }
        }
        let base = api.join(&format!("{}/", reference.repository))?;
        Ok(Self { http, base, login: Login::new(http, options, reference, access) })
    }

    /// The manifest with this tag or digest, if there is one.
    pub(super) fn manifest(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let request = self.request(Method::GET, &format!("manifests/{name}"))?.header(ACCEPT, MANIFEST_TYPE);
        let request = OTHER_MANIFEST_TYPES.into_iter().fold(request, |request, other| request.header(ACCEPT, other));
        let response = self.send(request)?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let response = self.accepted(response)?;
        let claimed = claimed_digest(&response);
        let manifest = self.http.read(response, MAX_DOCUMENT_BYTES, None).context("the manifest")?;
        claimed.map_or(Ok(()), |claimed| claimed.verify(&manifest, "the manifest"))?;
        Ok(Some(manifest))
    }

    pub(super) fn put_manifest(&mut self, tag: &str, manifest: Bytes) -> Result<()> {
        let digest = Digest::of(&manifest);
        let response =
            self.send(self.request(Method::PUT, &format!("manifests/{tag}"))?.body(MANIFEST_TYPE, manifest))?;
        match claimed_digest(&self.accepted(response)?) {
            Some(stored) if stored != digest => {
                bail!(
                    "the registry stored the manifest as {stored}, not {digest}; use one that keeps OCI artifacts whole"
                )
            }
            _ => Ok(()),
        }
    }

    /// The first page of tags.
    pub(super) fn tags(&mut self) -> Result<Vec<String>> {
        let response = self.send(self.request(Method::GET, "tags/list")?)?;
        let list: Value =
            serde_json::from_slice(&self.http.read(self.accepted(response)?, MAX_DOCUMENT_BYTES, None)?)?;
        let tags = list["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(tags.filter(|tag| is_tag(tag)).map(str::to_owned).collect())
    }

    pub(super) fn blob(&mut self, digest: &Digest, limit: usize, progress: Option<&Progress>) -> Result<Vec<u8>> {
        let response = self.send(self.request(Method::GET, &format!("blobs/{digest}"))?)?;
        if response.status() == StatusCode::NOT_FOUND {
            bail!("the registry has the manifest but has lost the package; publish it again under a new version");
        }
        self.http.read(self.accepted(response)?, limit, progress)
    }

    /// Sends a blob, unless the repository has it.
    pub(super) fn upload(&mut self, digest: &Digest, blob: Bytes, progress: Option<&Progress>) -> Result<()> {
        if self.send(self.request(Method::HEAD, &format!("blobs/{digest}"))?)?.status() == StatusCode::OK {
            return Ok(());
        }
        let started = self.send(self.request(Method::POST, "blobs/uploads/")?)?;
        let started = self.accepted(started)?;
        let location = header_text(&started, LOCATION);
        let location = location.context("the server did not say where to upload; check that it is an OCI registry")?;
        let mut url = onward(started.url(), location)?;
        url.query_pairs_mut().append_pair("digest", &digest.to_string());
        let mut request = Request::new(Method::PUT, url).body("application/octet-stream", blob);
        request.progress = progress.cloned();
        let response = self.send(request)?;
        self.accepted(response).map(drop)
    }

    fn request(&self, method: Method, path: &str) -> Result<Request> {
        Ok(Request::new(method, self.base.join(path)?))
    }

    /// Logs in when the registry asks, which it may do again once a token has expired.
    fn send(&mut self, mut request: Request) -> Result<Response> {
        let registry = self.base.origin();
        if request.url.origin() != registry {
            return self.http.send(&request);
        }
        request.authorization = self.login.authorization();
        let response = self.http.send(&request)?;
        // A challenge from a host that we were redirected to is not the registry's.
        if response.status() != StatusCode::UNAUTHORIZED || response.url().origin() != registry {
            return Ok(response);
        }
        self.login.answer(&response)?;
        request.authorization = self.login.authorization();
        self.http.send(&request)
    }

    fn accepted(&self, response: Response) -> Result<Response> {
        if response.status().is_success() { Ok(response) } else { Err(self.refusal(response)) }
    }

    fn refusal(&self, response: Response) -> Error {
        let (status, host) = (response.status(), host_of(response.url()));
        let is_registry = response.url().origin() == self.base.origin();
        let body = self.http.read(response, MAX_DOCUMENT_BYTES, None).unwrap_or_default();
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let reason = body["errors"][0]["message"].as_str().map(|reason| one_line(&self.login.without_secrets(reason)));
        let answer = format!("{host} answered {status}{}", reason.map(|why| format!(" ({why})")).unwrap_or_default());
        match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if is_registry => self.login.refused(&answer),
            _ if !is_registry => anyhow!("the registry sent us on, and {answer}; tell the registry's owner"),
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                anyhow!("{answer}; try again later")
            }
            _ => anyhow!("{answer}; check that it is an OCI registry, and that the repository takes Wasm artifacts"),
        }
    }
}

fn claimed_digest(response: &Response) -> Option<Digest> {
    Digest::parse(header_text(response, "docker-content-digest")?, "sha256:").ok()
}
