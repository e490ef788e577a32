//! A blocking HTTP client, for operations of kind `waits`. It reaches only the origins in the
//! manifest's `network` permission, and follows no redirects.
//!
//! ```ignore
//! let places: Places = http::get("https://example.com/search").query("name", &city).send()?.json()?;
//! ```

use crate::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{Read, Write};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{ErrorCode, Fields, IncomingResponse, OutgoingBody, OutgoingRequest, Scheme};

pub use wasip2::http::types::Method;

/// Far more than an API's answer, and far less than a plugin's memory.
const DEFAULT_RESPONSE_LIMIT: u64 = 16 << 20;
/// How much of a failed response's body an error quotes.
const QUOTED_BYTES: usize = 300;

pub fn get(url: impl Into<String>) -> Request {
    Request::new(Method::Get, url)
}

pub fn post(url: impl Into<String>) -> Request {
    Request::new(Method::Post, url)
}

#[must_use]
pub struct Request {
    method: Method,
    url: String,
    headers: Vec<(String, Vec<u8>)>,
    body: Option<Vec<u8>>,
    response_limit: u64,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
    origin: String,
}

impl Request {
    pub fn new(method: Method, url: impl Into<String>) -> Self {
        Self { method, url: url.into(), headers: Vec::new(), body: None, response_limit: DEFAULT_RESPONSE_LIMIT }
    }

    /// Adds a query parameter. Any text is safe in it.
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.push(if self.url.contains('?') { '&' } else { '?' });
        self.url += &form_urlencoded::Serializer::new(String::new()).append_pair(name, &value.to_string()).finish();
        self
    }

    pub fn header(mut self, name: &str, value: impl Into<Vec<u8>>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn body(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.body = Some(bytes.into());
        self
    }

    pub fn json(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.header("content-type", "application/json").body(serde_json::to_vec(value)?))
    }

    /// The largest response body to accept, in bytes. The default is 16 MiB.
    pub fn response_limit(mut self, bytes: u64) -> Self {
        self.response_limit = bytes;
        self
    }

    /// Sends the request. A response of any status is a success.
    pub fn send(mut self) -> Result<Response> {
        if let Some(body) = &self.body {
            self.headers.push(("content-length".into(), body.len().to_string().into()));
        }
        let (request, origin) = self.head()?;
        let body = request.body().map_err(|()| Error::internal("The request has no body to write."))?;
        let pending = outgoing_handler::handle(request, None).map_err(|code| failure(&origin, code))?;
        // If the body cannot be written, the response or its absence gives the better reason.
        let _ = write_body(body, self.body.as_deref().unwrap_or_default());
        pending.subscribe().block();
        match pending.get() {
            Some(Ok(Ok(response))) => Response::read(&response, origin, self.response_limit),
            Some(Ok(Err(code))) => Err(failure(&origin, code)),
            _ => Err(Error::unavailable(format!("{origin} gave no response."))),
        }
    }

    /// Errors name the origin alone, since a path or query may hold a secret.
    fn head(&self) -> Result<(OutgoingRequest, String)> {
        let bad_url = || Error::invalid_argument("A request needs a URL that starts with http:// or https://.");
        let url: ::http::Uri = self
            .url
            .parse()
            .map_err(|error| Error::invalid_argument(format!("The request's URL is not valid: {error}.")))?;
        let (scheme, authority) = url.scheme_str().zip(url.authority()).ok_or_else(bad_url)?;
        let origin = format!("{scheme}://{}", authority.as_str().rsplit('@').next().unwrap_or_default());
        let scheme = match scheme {
            "http" => Scheme::Http,
            "https" => Scheme::Https,
            _ => return Err(bad_url()),
        };
        let headers = Fields::from_list(&self.headers)
            .map_err(|error| Error::invalid_argument(format!("A header for {origin} cannot be sent: {error}.")))?;
        let request = OutgoingRequest::new(headers);
        let path = url.query().map_or_else(|| url.path().to_owned(), |query| format!("{}?{query}", url.path()));
        request.set_method(&self.method).map_err(|()| Error::invalid_argument("The HTTP method is not valid."))?;
        request.set_scheme(Some(&scheme)).map_err(|()| bad_url())?;
        request.set_authority(Some(authority.as_str())).map_err(|()| bad_url())?;
        request.set_path_with_query(Some(&path)).map_err(|()| bad_url())?;
        Ok((request, origin))
    }
}

impl Response {
    /// The first value of a header, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        str::from_utf8(value).ok()
    }

    /// Fails unless the status is 2xx.
    pub fn success(self) -> Result<Self> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let quoted = String::from_utf8_lossy(&self.body[..self.body.len().min(QUOTED_BYTES)]);
        Err(Error::unavailable(format!("{} answered with status {}: {quoted}", self.origin, self.status)))
    }

    /// The body of a 2xx response.
    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        let Self { body, origin, .. } = self.success()?;
        serde_json::from_slice(&body)
            .map_err(|error| Error::unavailable(format!("{origin} did not answer with the expected JSON: {error}.")))
    }

    fn read(response: &IncomingResponse, origin: String, limit: u64) -> Result<Self> {
        let broken = || Error::unavailable(format!("The response from {origin} broke off."));
        let incoming = response.consume().map_err(|()| broken())?;
        let mut body = Vec::new();
        let stream = incoming.stream().map_err(|()| broken())?;
        stream.take(limit.saturating_add(1)).read_to_end(&mut body).map_err(|_| broken())?;
        if body.len() as u64 > limit {
            return Err(Error::unavailable(format!("The response from {origin} is larger than {limit} bytes.")));
        }
        Ok(Self { status: response.status(), headers: response.headers().entries(), body, origin })
    }
}

fn write_body(body: OutgoingBody, bytes: &[u8]) -> Option<()> {
    if !bytes.is_empty() {
        let mut stream = body.write().ok()?;
        stream.write_all(bytes).ok()?;
        Write::flush(&mut stream).ok()?;
    }
    OutgoingBody::finish(body, None).ok()
}

fn failure(origin: &str, code: ErrorCode) -> Error {
    match code {
        // The host adds why, and what would allow it.
        ErrorCode::HttpRequestDenied | ErrorCode::DestinationIpProhibited => {
            Error::denied(format!("The request to {origin} was refused."))
        }
        ErrorCode::InternalError(Some(reason)) => {
            Error::unavailable(format!("The request to {origin} failed: {reason}"))
        }
        code => {
            let name = code.to_string();
            Error::unavailable(format!("The request to {origin} failed: {}.", name.trim_start_matches("ErrorCode::")))
        }
    }
}
