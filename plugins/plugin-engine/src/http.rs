//! What `fetch` stands on: requests over `wasi:http`, several at once, each read to its end.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;

use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Object, Result, TypedArray};
use url::{Position, Url};
use wasip2::clocks::monotonic_clock;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, IncomingBody, IncomingResponse, Method, OutgoingBody, OutgoingRequest,
    Scheme, http_error_code,
};
use wasip2::io::poll::{Pollable, poll};
use wasip2::io::streams::{InputStream, StreamError};

use crate::memory::with_bytes;
use crate::runtime::Text;

const CHUNK_BYTES: u64 = 64 << 10;
const NANOS_PER_MILLI: u64 = 1_000_000;

enum Exchange {
    Awaiting(FutureIncomingResponse),
    /// A handle must be dropped before the one that it came from, hence this order.
    Reading {
        stream: InputStream,
        _body: IncomingBody,
        head: IncomingResponse,
        bytes: Vec<u8>,
    },
}

struct Response {
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
}

struct Failure {
    code: &'static str,
    reason: String,
}

type Outcome<T> = std::result::Result<T, Failure>;

thread_local! {
    /// By ticket.
    static UNDER_WAY: RefCell<BTreeMap<u32, Exchange>> = const { RefCell::new(BTreeMap::new()) };
}

pub(crate) fn add_to(engine: &Object<'_>) -> Result<()> {
    let ctx = engine.ctx();
    let cancel = |ticket: u32| drop(UNDER_WAY.with_borrow_mut(|under_way| under_way.remove(&ticket)));
    engine.set("send", Function::new(ctx.clone(), send))?;
    engine.set("nextResponse", Function::new(ctx.clone(), next_response))?;
    engine.set("cancel", Function::new(ctx.clone(), cancel))
}

fn send<'js>(
    ctx: Ctx<'js>,
    ticket: u32,
    method: Text,
    url: Text,
    headers: Vec<List<(Text, Text)>>,
    body: TypedArray<'js, u8>,
) -> Result<Option<Object<'js>>> {
    // On the web, a header's characters are its bytes.
    let latin1 = |List((name, value)): List<(Text, Text)>| (name.0, value.0.chars().map(|it| it as u8).collect());
    let headers: Vec<_> = headers.into_iter().map(latin1).collect();
    match with_bytes(&body, |body| start(method.0, &url.0, &headers, body)) {
        Ok(exchange) => {
            UNDER_WAY.with_borrow_mut(|under_way| under_way.insert(ticket, exchange));
            Ok(None)
        }
        Err(failure) => ending(ctx, ticket, Err(failure)).map(Some),
    }
}

fn start(method: String, url: &str, headers: &[(String, Vec<u8>)], bytes: &[u8]) -> Outcome<Exchange> {
    let invalid = |reason: &str| Failure { code: "invalid-argument", reason: reason.into() };
    let url = Url::parse(url).map_err(|_| invalid("its URL is not valid"))?;
    let headers = Fields::from_list(headers).map_err(|error| invalid(&format!("a header cannot be sent: {error}")))?;
    let request = OutgoingRequest::new(headers);
    request.set_method(&Method::Other(method)).map_err(|()| invalid("its method is not valid"))?;
    let scheme = if url.scheme() == "https" { Scheme::Https } else { Scheme::Http };
    request
        .set_scheme(Some(&scheme))
        .and_then(|()| request.set_authority(Some(&url[Position::BeforeHost..Position::AfterPort])))
        .and_then(|()| request.set_path_with_query(Some(&url[Position::BeforePath..Position::AfterQuery])))
        .map_err(|()| invalid("its URL is not valid"))?;
    let body = request.body().expect("a new request has a body");
    let response = outgoing_handler::handle(request, None)?;
    // If the body cannot be written, the response or its absence gives the better reason.
    write_body(body, bytes);
    Ok(Exchange::Awaiting(response))
}

fn write_body(body: OutgoingBody, bytes: &[u8]) -> Option<()> {
    if !bytes.is_empty() {
        body.write().ok()?.write_all(bytes).ok()?;
    }
    OutgoingBody::finish(body, None).ok()
}

fn next_response(ctx: Ctx<'_>, timeout_ms: Option<u32>) -> Result<Option<Object<'_>>> {
    let timer = timeout_ms.map(|ms| monotonic_clock::subscribe_duration(u64::from(ms) * NANOS_PER_MILLI));
    let ended = UNDER_WAY.with_borrow_mut(|under_way| {
        while timer.is_some() || !under_way.is_empty() {
            let (tickets, pollables): (Vec<u32>, Vec<_>) =
                under_way.iter().map(|(ticket, exchange)| (*ticket, exchange.subscribe())).unzip();
            let ready = poll(&pollables.iter().chain(&timer).collect::<Vec<_>>());
            drop(pollables);
            for ticket in ready.iter().filter_map(|index| tickets.get(*index as usize)) {
                if let Some(outcome) = under_way.get_mut(ticket)?.advance().transpose() {
                    under_way.remove(ticket);
                    return Some((*ticket, outcome));
                }
            }
            if ready.contains(&(tickets.len() as u32)) {
                break;
            }
        }
        None
    });
    ended.map(|(ticket, outcome)| ending(ctx, ticket, outcome)).transpose()
}

impl Exchange {
    fn subscribe(&self) -> Pollable {
        match self {
            Self::Awaiting(response) => response.subscribe(),
            Self::Reading { stream, .. } => stream.subscribe(),
        }
    }

    /// Takes what has arrived, without waiting. Gives the response once it is whole.
    fn advance(&mut self) -> Outcome<Option<Response>> {
        let broken = || Failure { code: "unavailable", reason: "the response broke off".into() };
        match self {
            Self::Awaiting(response) => {
                let Some(head) = response.get() else { return Ok(None) };
                let head = head.map_err(|()| broken())??;
                let body = head.consume().map_err(|()| broken())?;
                let stream = body.stream().map_err(|()| broken())?;
                *self = Self::Reading { stream, _body: body, head, bytes: Vec::new() };
            }
            Self::Reading { stream, head, bytes, .. } => match stream.read(CHUNK_BYTES) {
                Ok(chunk) => bytes.extend(chunk),
                Err(StreamError::Closed) => {
                    let (status, headers) = (head.status(), head.headers().entries());
                    return Ok(Some(Response { status, headers, body: std::mem::take(bytes) }));
                }
                Err(StreamError::LastOperationFailed(error)) => {
                    return Err(http_error_code(&error).map_or_else(broken, Failure::from));
                }
            },
        }
        Ok(None)
    }
}

impl From<ErrorCode> for Failure {
    fn from(error: ErrorCode) -> Self {
        let (code, reason) = match error {
            ErrorCode::HttpRequestDenied => ("denied", "the plugin may not send it".into()),
            ErrorCode::HttpResponseBodySize(Some(limit)) => {
                ("unavailable", format!("the response is larger than the limit of {limit} bytes"))
            }
            ErrorCode::InternalError(Some(reason)) => ("unavailable", reason),
            other => ("unavailable", other.to_string().trim_start_matches("ErrorCode::").into()),
        };
        Self { code, reason }
    }
}

fn ending(ctx: Ctx<'_>, ticket: u32, outcome: Outcome<Response>) -> Result<Object<'_>> {
    let object = Object::new(ctx.clone())?;
    object.set("ticket", ticket)?;
    match outcome {
        Ok(Response { status, headers, body }) => {
            let text =
                |(name, value): (String, Vec<u8>)| List((name, String::from_iter(value.into_iter().map(char::from))));
            object.set("status", status)?;
            object.set("headers", headers.into_iter().map(text).collect::<Vec<_>>())?;
            object.set("body", TypedArray::<u8>::new_copy(ctx, body)?)?;
        }
        Err(Failure { code, reason }) => {
            object.set("code", code)?;
            object.set("reason", reason)?;
        }
    }
    Ok(object)
}
