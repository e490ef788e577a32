//! Reading a request's body, within limits of size and time.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use http::StatusCode;
use tokio::time::timeout;

use crate::request_limit::RequestLimit;

pub(super) async fn read_body(
    mut body: Body,
    limit: RequestLimit,
    patience: Duration,
) -> Result<Vec<u8>, (StatusCode, String)> {
    // Clients that are still sending when the connection closes report a reset, not our reason, so the rest of a body
    // that is too large is read and thrown away, up to a point.
    const MAX_DISCARDED_BYTES: usize = 256 * 1024 * 1024;
    if body.size_hint().lower() > limit.bytes.saturating_add(MAX_DISCARDED_BYTES) as u64 {
        return Err((StatusCode::PAYLOAD_TOO_LARGE, limit.refusal()));
    }
    let (mut bytes, mut size) = (Vec::new(), 0usize);
    let stalled = |_| (StatusCode::REQUEST_TIMEOUT, format!("no more of the request came for {patience:?}"));
    while size.saturating_sub(limit.bytes) < MAX_DISCARDED_BYTES
        && let Some(frame) =
            timeout(patience, poll_fn(|cx| Pin::new(&mut body).poll_frame(cx))).await.map_err(stalled)?
    {
        let frame = frame.map_err(|error| (StatusCode::BAD_REQUEST, format!("cannot read the request: {error}")))?;
        let Some(data) = frame.data_ref() else { continue };
        size += data.len();
        if size <= limit.bytes {
            bytes.extend_from_slice(data);
        }
    }
    if size > limit.bytes { Err((StatusCode::PAYLOAD_TOO_LARGE, limit.refusal())) } else { Ok(bytes) }
}
