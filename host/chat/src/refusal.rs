//! What a provider's error means, and whether asking again can help.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use serde_json::Value;

use crate::Error;
use crate::error::Setback;

/// No status or code is common to the servers, so their words are all there is to go by.
const TOO_LONG: [&str; 7] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "maximum model length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];

pub(crate) fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Setback {
    if (300..400).contains(&status) {
        let location = headers.get(LOCATION).and_then(|location| location.to_str().ok()).unwrap_or_default();
        let location = location.split(['?', '#']).next().unwrap_or_default();
        return Setback::lasting(format!(
            "redirects to {location:?}, which is not followed; if you trust that address, make it the base URL"
        ));
    }
    let message = serde_json::from_str(body).ok().as_ref().and_then(message_in).unwrap_or_else(|| body.to_owned());
    let advice = match status {
        401 | 403 => " (check its key)",
        404 => " (check the model's name, and the base URL, which usually ends in /v1)",
        _ => "",
    };
    classify(status, body, format!("answered {status}{advice}: {message}"), retry_after(headers, Timestamp::now()))
}

/// An error that came after the status 200.
pub(crate) fn in_stream(error: &Value) -> Setback {
    let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
    let status = code.and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code));
    let message = message_in(error).unwrap_or_else(|| error.to_string());
    classify(status.unwrap_or(500), &error.to_string(), format!("failed in mid-reply: {message}"), None)
}

fn classify(status: u16, whole: &str, cause: String, wait: Option<Duration>) -> Setback {
    let (whole, cause) = (whole.to_lowercase(), cause.split_whitespace().collect::<Vec<_>>().join(" "));
    match status {
        429 if whole.contains("insufficient_quota") => Setback::lasting(cause),
        429 => Setback::Passing(cause, wait),
        _ if status == 413 || TOO_LONG.iter().any(|sign| whole.contains(sign)) => Setback::Final(Error::TooLong(cause)),
        408 | 409 | 425 | 500 | 502.. => Setback::Passing(cause, wait),
        _ => Setback::lasting(cause),
    }
}

fn message_in(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => items.iter().find_map(message_in),
        _ => ["error", "message", "detail"].into_iter().find_map(|field| message_in(value.get(field)?)),
    }
}

fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = text.parse::<f64>() {
        return (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(date.duration_since(now).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2015-10-21T07:27:30Z".parse().unwrap();
        for (text, seconds) in [
            ("2", Some(2.0)),
            ("0.5", Some(0.5)),
            ("Wed, 21 Oct 2015 07:28:00 GMT", Some(30.0)),
            ("Wed, 21 Oct 2015 07:00:00 GMT", Some(0.0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, text.parse().unwrap())]);
            assert_eq!(retry_after(&headers, now), seconds.map(Duration::from_secs_f64), "{text}");
        }
    }
}
