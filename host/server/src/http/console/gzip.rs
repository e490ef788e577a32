//! Compressed answers, for browsers that take them.

use std::io::{self, Write};

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, VARY};
use http::{HeaderMap, HeaderValue};

use crate::http::Refusal;

/// A smaller answer fits a packet or two as it is.
const WORTH_IT_BYTES: u64 = 2048;

pub(super) async fn compress(request: Request, next: Next) -> Response {
    let is_wanted = takes_gzip(request.headers());
    let response = next.run(request).await;
    if !is_wanted || response.body().size_hint().exact().is_none_or(|bytes| bytes < WORTH_IT_BYTES) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let Ok(packed) = gzip(body).await else {
        return Refusal::unavailable("the answer could not be compressed").into_response();
    };
    head.headers.remove(CONTENT_LENGTH);
    head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    head.headers.append(VARY, ACCEPT_ENCODING.into());
    Response::from_parts(head, packed.into())
}

async fn gzip(body: Body) -> io::Result<Vec<u8>> {
    let plain = to_bytes(body, usize::MAX).await.map_err(io::Error::other)?;
    let packing = tokio::task::spawn_blocking(move || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&plain).and_then(|()| encoder.finish())
    });
    packing.await?
}

pub(super) fn takes_gzip(asked: &HeaderMap) -> bool {
    let lists = asked.get_all(ACCEPT_ENCODING).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|offer| {
        let (coding, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let is_refused = weight.trim().strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
        coding.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}
