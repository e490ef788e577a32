//! HTTP that blocks, gives up on a stalled server, and checks each redirect afresh.

mod address;
mod failure;

use std::convert::Infallible;
use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http_body_util::StreamBody;
use hyper::body::Frame;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Body, Client, Method, Response};
use tokio::runtime::Runtime;
use url::Url;

pub(crate) use self::address::{check_address, host_of, is_loopback, onward};
pub(crate) use self::failure::{NotTls, too_large};
use crate::Progress;

const MAX_REDIRECTS: usize = 10;
/// A transfer that moves less than this in one time-out has stalled. So a trickle cannot hold us for ever.
const LEAST_HEADWAY_BYTES: u64 = 1024;
/// Small enough that a slow upload shows headway.
const UPLOAD_CHUNK_BYTES: usize = 16 << 10;

pub(crate) struct Http {
    /// Always there, until it is dropped.
    runtime: Option<Runtime>,
    /// Honours the proxy variables.
    remote: Client,
    /// Ignores them: a proxy has a loopback of its own, and would see plain HTTP.
    loopback: Client,
    timeout: Duration,
}

#[derive(Clone)]
pub(crate) struct Request {
    method: Method,
    pub(crate) url: Url,
    headers: HeaderMap,
    body: Bytes,
    /// Sent to the origin of `url`, and to no other that it redirects to.
    pub(crate) authorization: Option<HeaderValue>,
    /// Follows the upload of the body.
    pub(crate) progress: Option<Progress>,
}

impl Request {
    pub(crate) fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: Bytes::new(), authorization: None, progress: None }
    }

    pub(crate) fn header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.append(name, HeaderValue::from_static(value));
        self
    }

    pub(crate) fn body(self, media_type: &'static str, body: Bytes) -> Self {
        Self { body, ..self }.header(header::CONTENT_TYPE, media_type)
    }

    fn only_reads(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }
}

impl Http {
    pub(crate) fn new(timeout: Duration) -> Result<Self> {
        let localhost = [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
        Ok(Self {
            runtime: Some(tokio::runtime::Builder::new_current_thread().enable_all().build()?),
            remote: witmoot_outbound::client(false).build()?,
            loopback: witmoot_outbound::client(true).resolve_to_addrs("localhost", &localhost).build()?,
            timeout,
        })
    }

    /// The response at the end of any redirects, with its body unread.
    pub(crate) fn send(&self, request: &Request) -> Result<Response> {
        let mut url = request.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send_to(&url, request)?;
            let redirects = match response.status().as_u16() {
                301..=303 => request.only_reads(),
                status => matches!(status, 307 | 308),
            };
            let Some(location) = header_text(&response, header::LOCATION).filter(|_| redirects) else {
                return Ok(response);
            };
            let next = onward(&url, location)?;
            // A body may hold a refresh token.
            ensure!(
                request.only_reads() || next.origin() == url.origin(),
                "{} redirects what is sent to it to {}; use that host's name if you trust it",
                host_of(&url),
                host_of(&next)
            );
            url = next;
        }
        anyhow::bail!("there are more than {MAX_REDIRECTS} redirects in a row; check the address")
    }

    /// A response's body. A declared length over `limit` is refused before any of it is read.
    pub(crate) fn read(&self, response: Response, limit: usize, progress: Option<&Progress>) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        self.copy(response, limit, progress, &mut body).map(|()| body)
    }

    /// As [`Http::read`], for a body that need not fit in memory.
    pub(crate) fn copy(
        &self,
        mut response: Response,
        limit: usize,
        progress: Option<&Progress>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (url, length, moved) = (response.url().clone(), response.content_length(), AtomicU64::new(0));
        ensure!(length.is_none_or(|length| length <= limit as u64), too_large(limit));
        self.watch(&url, &moved, async {
            let mut bytes = 0;
            while let Some(chunk) = response.chunk().await.map_err(|error| failure::cut_short(&url, &error))? {
                bytes += chunk.len();
                ensure!(bytes <= limit, too_large(limit));
                out.write_all(&chunk).context("cannot save the download; check the free space")?;
                moved.store(bytes as u64, Ordering::Relaxed);
                if let Some(progress) = progress {
                    progress(bytes as u64, length);
                }
            }
            Ok(())
        })
    }

    fn send_to(&self, url: &Url, request: &Request) -> Result<Response> {
        check_address(url)?;
        let client = if is_loopback(url) { &self.loopback } else { &self.remote };
        let mut builder = client.request(request.method.clone(), url.clone()).headers(request.headers.clone());
        if let Some(authorization) = request.authorization.as_ref().filter(|_| url.origin() == request.url.origin()) {
            builder = builder.header(header::AUTHORIZATION, authorization);
        }
        let moved = Arc::new(AtomicU64::new(0));
        if !request.only_reads() {
            builder = builder.header(header::CONTENT_LENGTH, request.body.len());
        }
        if !request.body.is_empty() {
            builder = builder.body(counted(request, moved.clone()));
        }
        self.watch(url, &moved, async { builder.send().await.map_err(|error| failure::unreachable(url, &error)) })
    }

    /// Runs `work` for as long as `moved` keeps growing.
    fn watch<T>(&self, url: &Url, moved: &AtomicU64, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.runtime.as_ref().context("the HTTP client is closed")?.block_on(async {
            let (mut work, mut before) = (std::pin::pin!(work), 0);
            loop {
                if let Ok(outcome) = tokio::time::timeout(self.timeout, &mut work).await {
                    return outcome;
                }
                let now = moved.load(Ordering::Relaxed);
                ensure!(now - before >= LEAST_HEADWAY_BYTES, failure::stalled(url, self.timeout));
                before = now;
            }
        })
    }
}

impl Drop for Http {
    /// A plain drop would wait for a name lookup that has timed out.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub(crate) fn header_text(response: &Response, name: impl header::AsHeaderName) -> Option<&str> {
    std::str::from_utf8(response.headers().get(name)?.as_bytes()).ok()
}

/// The request's body, which counts its bytes as the connection takes them.
fn counted(request: &Request, moved: Arc<AtomicU64>) -> Body {
    let (body, progress) = (request.body.clone(), request.progress.clone());
    let chunks = (0..body.len()).step_by(UPLOAD_CHUNK_BYTES).map(move |start| {
        let end = body.len().min(start + UPLOAD_CHUNK_BYTES);
        moved.store(end as u64, Ordering::Relaxed);
        if let Some(progress) = &progress {
            progress(end as u64, Some(body.len() as u64));
        }
        Ok::<_, Infallible>(Frame::data(body.slice(start..end)))
    });
    Body::wrap(StreamBody::new(futures::stream::iter(chunks)))
}
