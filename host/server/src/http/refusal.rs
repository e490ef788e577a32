//! Why a request gets no further, in the form that OAuth clients read.

use std::time::Duration;

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::RETRY_AFTER;
use serde_json::{Value, json};
use witmoot_runtime::Failure;

#[derive(Debug)]
pub(super) struct Refusal {
    pub status: StatusCode,
    pub code: &'static str,
    pub reason: String,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub(super) const INVALID_TOKEN: &str = "invalid_token";

    pub(super) fn bad_request(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", reason)
    }

    pub(super) fn no_token() -> Self {
        let reason = "this server needs a token: send `Authorization: Bearer TOKEN`; \
                      its operator makes one with `witmoot token create NAME`";
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", reason)
    }

    pub(super) fn invalid_token(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, Self::INVALID_TOKEN, reason)
    }

    pub(super) fn forbidden(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "access_denied", reason)
    }

    pub(super) fn not_found(reason: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", reason)
    }

    pub(super) fn too_many(reason: String, retry_after: Duration) -> Self {
        Self { retry_after: Some(retry_after), ..Self::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", reason) }
    }

    pub(super) fn unavailable(reason: impl Into<String>) -> Self {
        let refusal = Self::new(StatusCode::SERVICE_UNAVAILABLE, "temporarily_unavailable", reason);
        Self { retry_after: Some(Duration::from_secs(1)), ..refusal }
    }

    fn new(status: StatusCode, code: &'static str, reason: impl Into<String>) -> Self {
        Self { status, code, reason: reason.into(), retry_after: None }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let seconds = self.retry_after.map(|wait| [(RETRY_AFTER, wait.as_secs_f64().ceil().max(1.0).to_string())]);
        (self.status, seconds, Json(json!({ "error": self.code, "error_description": self.reason }))).into_response()
    }
}

/// A call that failed, as an answer.
pub(super) struct Failed(pub Failure);

impl Failed {
    pub(super) fn describe(&self) -> Value {
        json!({ "error": self.0.code, "error_description": self.0.to_string() })
    }
}

impl IntoResponse for Failed {
    fn into_response(self) -> Response {
        let status = match &*self.0.code {
            "denied" => return Refusal::forbidden(self.0.to_string()).into_response(),
            "busy" | "store-failed" => return Refusal::unavailable(self.0.to_string()).into_response(),
            "not-found" | "unknown-operation" => StatusCode::NOT_FOUND,
            "crashed" => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(self.describe())).into_response()
    }
}
