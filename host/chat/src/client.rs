//! Asks, reads the answer as it comes, and asks again if that may help.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Method, Response};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::assemble::Assembly;
use crate::error::Setback;
use crate::stream::Chunks;
use crate::wire::Dialect;
use crate::{Endpoint, Error, Piece, Reply, Request, Usage, refusal};

/// A token comes wrapped in some 250 bytes, so this is room for half a million.
const MAX_STREAM_BYTES: usize = 128 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_LIST_BYTES: usize = 16 << 20;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// Once a reply has ended, only its count of tokens is still to come.
const WAIT_FOR_USAGE: Duration = Duration::from_secs(5);
/// A connection is used again only if its body was read to the end.
const WAIT_FOR_END: Duration = Duration::from_millis(100);

pub struct Client {
    patience: Patience,
    turns: Semaphore,
    /// The first honours the proxy variables. The second is for loopback, which is not the proxy's.
    http: [OnceLock<reqwest::Result<reqwest::Client>>; 2],
}

#[derive(Clone, Copy)]
pub struct Patience {
    pub connect: Duration,
    /// For the response to begin, and between its parts.
    pub idle: Duration,
    /// Attempts after the first.
    pub retries: u32,
    /// The longest pause between two attempts. A provider that asks for more is not asked again.
    pub longest_wait: Duration,
}

/// The right to have a call under way.
pub struct Turn<'a>(#[expect(dead_code, reason = "it is held, to be dropped")] Option<SemaphorePermit<'a>>);

/// Follows a call, which may be dropped before it ends.
pub trait Listener: Send {
    fn hear(&mut self, piece: Piece);

    /// The tokens used so far, by failed attempts too.
    fn count(&mut self, usage: Usage);
}

/// One completion, over all of its attempts.
struct Exchange<'a> {
    endpoint: &'a Endpoint,
    request: &'a Request,
    listener: &'a mut dyn Listener,
    dialect: Dialect,
    spent: Usage,
}

impl Client {
    pub fn new(at_once: usize, patience: Patience) -> Self {
        Self { patience, turns: Semaphore::new(at_once), http: Default::default() }
    }

    /// First come, first served.
    pub async fn turn(&self) -> Turn<'_> {
        Turn(self.turns.acquire().await.ok())
    }

    /// It gives up its turn between attempts, and makes none that could not begin by `deadline`.
    pub async fn complete<'a>(
        &'a self,
        mut turn: Turn<'a>,
        endpoint: &Endpoint,
        request: &Request,
        deadline: Instant,
        listener: &mut dyn Listener,
    ) -> Result<Reply, Error> {
        let mut exchange =
            Exchange { endpoint, request, listener, dialect: Dialect::default(), spent: Usage::default() };
        let mut retries = 0;
        loop {
            let (cause, asked_for) = match self.attempt(&mut exchange).await {
                Ok(reply) => return Ok(reply),
                Err(Setback::Final(Error::Failed(cause))) if exchange.dialect.adapt_to(&cause) => continue,
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Passing(cause, asked_for)) => (cause, asked_for),
            };
            let backoff = (FIRST_WAIT * (1 << retries.min(10))).min(self.patience.longest_wait);
            let wait = asked_for.unwrap_or_else(|| backoff.mul_f64(rand::random_range(0.5..1.0)));
            if retries >= self.patience.retries {
                let tried = if retries == 0 { String::new() } else { format!("was tried {} times, and ", retries + 1) };
                return Err(Error::Failed(tried + &cause));
            } else if wait > self.patience.longest_wait || Instant::now() + wait >= deadline {
                let seconds = wait.as_secs_f64().ceil();
                let asks = asked_for.map(|_| format!("asks for a wait of {seconds} s, which is too long; it "));
                return Err(Error::Failed(asks.unwrap_or_default() + &cause));
            }
            exchange.listener.hear(Piece::Retry(cause));
            drop(turn);
            tokio::time::sleep(wait).await;
            (turn, retries) = (self.turn().await, retries + 1);
        }
    }

    /// The names of the models that a provider offers. It is asked once.
    pub async fn models(&self, endpoint: &Endpoint) -> Result<Vec<String>, Error> {
        let body = self.read_up_to(self.send(endpoint, "models", None).await?, MAX_LIST_BYTES).await;
        let list: Value = serde_json::from_slice(&body).unwrap_or_default();
        let models = list["data"].as_array().or(list.as_array()).ok_or_else(|| {
            Error::Failed("answered with something that is not a list of models; check the base URL".into())
        })?;
        Ok(models.iter().filter_map(|model| Some(model["id"].as_str()?.to_owned())).collect())
    }

    async fn attempt(&self, exchange: &mut Exchange<'_>) -> Result<Reply, Setback> {
        let body = exchange.dialect.encode(exchange.request);
        let mut response = self.send(exchange.endpoint, "chat/completions", Some(body)).await?;
        if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
            return Err(Setback::lasting("answered with a web page; check the base URL, which usually ends in /v1"));
        }
        let (mut chunks, mut assembly, mut received) = (Chunks::default(), Assembly::default(), 0);
        let (prompt_bytes, spent_before) = (exchange.request.bytes(), exchange.spent);
        loop {
            let patience = if assembly.has_ended { WAIT_FOR_USAGE } else { self.patience.idle };
            let bytes = match timeout(patience, response.chunk()).await {
                Ok(Ok(bytes)) => bytes,
                _ if assembly.has_ended => None,
                Ok(Err(error)) => return Err(Setback::cut(&error)),
                Err(_) => return Err(Setback::silent(patience)),
            };
            received += bytes.as_ref().map_or(0, |bytes| bytes.len());
            if received > MAX_STREAM_BYTES {
                return Err(Setback::lasting(format!("sent more than {} MiB in one reply", MAX_STREAM_BYTES >> 20)));
            }
            let read = match &bytes {
                Some(bytes) => chunks.push(bytes)?,
                None => chunks.finish(),
            };
            let taken = read.iter().try_for_each(|chunk| assembly.take(chunk, exchange.listener));
            exchange.spent = spent_before.plus(assembly.usage(prompt_bytes));
            exchange.listener.count(exchange.spent);
            taken?;
            if bytes.is_none() {
                break;
            } else if chunks.is_done {
                drop(timeout(WAIT_FOR_END, response.chunk()).await);
                break;
            }
        }
        assembly.finish(chunks.is_done, prompt_bytes)
    }

    /// A response whose status is a success, with its body unread.
    async fn send(&self, endpoint: &Endpoint, path: &str, body: Option<Vec<u8>>) -> Result<Response, Setback> {
        let (method, url) = (if body.is_some() { Method::POST } else { Method::GET }, endpoint.base.as_str());
        let mut request = self.http(endpoint.base.is_loopback())?.request(method, format!("{url}/{path}"));
        if let Some(authorization) = &endpoint.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let response = timeout(self.patience.idle, request.send()).await;
        let response = response.map_err(|_| Setback::silent(self.patience.idle))?;
        let response = response.map_err(|error| Setback::unreachable(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = self.read_up_to(response, MAX_ERROR_BYTES).await;
        Err(refusal::of_response(status, &headers, &String::from_utf8_lossy(&body)))
    }

    /// As much as comes in time.
    async fn read_up_to(&self, mut response: Response, limit: usize) -> Vec<u8> {
        let mut body = Vec::new();
        let read = async {
            while body.len() < limit
                && let Ok(Some(bytes)) = response.chunk().await
            {
                body.extend_from_slice(&bytes);
            }
        };
        timeout(self.patience.idle, read).await.ok();
        body
    }

    fn http(&self, is_loopback: bool) -> Result<&reqwest::Client, Setback> {
        let built = self.http[usize::from(is_loopback)]
            .get_or_init(|| witmoot_outbound::client(is_loopback).connect_timeout(self.patience.connect).build());
        built.as_ref().map_err(|error| Setback::lasting(format!("cannot be called, for want of a client: {error}")))
    }
}
