//! A server at a URL, on Streamable HTTP.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use url::Url;

use crate::excerpt;
use crate::http_client::{HttpClient, HttpError};
use crate::requests::MAX_MESSAGE_CHARS;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Calls that are under way at once. Further ones wait their turn.
const MAX_REQUESTS: usize = 64;
/// Of an answer that broke off. rmcp would go on for ever, and the call would wait until its time was up.
const MAX_RESUMPTIONS: usize = 3;
const FIRST_RESUMPTION: Duration = Duration::from_millis(250);

pub(crate) fn transport(
    url: &str,
    headers: &BTreeMap<String, String>,
    max_message_bytes: usize,
) -> Result<StreamableHttpClientTransport<HttpClient>, String> {
    let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let parsed = parsed.ok_or("its URL must be like https://example.com/mcp")?;
    let header = |(name, value): (&String, &String)| {
        let unfit = || format!("its header {name:?} has a character that HTTP does not allow");
        let mut value = HeaderValue::try_from(value).map_err(|_| unfit())?;
        value.set_sensitive(true);
        Ok((HeaderName::try_from(name).map_err(|_| unfit())?, value))
    };
    let mut config = StreamableHttpClientTransportConfig::with_uri(parsed.as_str())
        .custom_headers(headers.iter().map(header).collect::<Result<_, String>>()?)
        .max_concurrent_requests(MAX_REQUESTS)
        .max_sse_event_size(max_message_bytes)
        .max_json_response_size(max_message_bytes)
        .reinit_on_expired_session(true);
    let mut resuming = ExponentialBackoff::default();
    (resuming.max_times, resuming.base_duration) = (Some(MAX_RESUMPTIONS), FIRST_RESUMPTION);
    config.retry_config = Arc::new(resuming);
    let client = client(&parsed).map_err(|error| format!("no HTTP client could be made for it: {error}"))?;
    Ok(StreamableHttpClientTransport::with_client(HttpClient(client), config))
}

fn client(url: &Url) -> anyhow::Result<reqwest::Client> {
    Ok(witmoot_outbound::client(witmoot_outbound::is_loopback(url)).connect_timeout(CONNECT_TIMEOUT).build()?)
}

/// None if it is no failure of HTTP's.
pub(crate) fn explain(error: &DynamicTransportError) -> Option<String> {
    Some(match error.error.downcast_ref::<HttpError>()? {
        HttpError::AuthRequired(_) | HttpError::InsufficientScope(_) => {
            "it wants other credentials; give them with `--header 'Authorization: Bearer {secret:NAME}'`".to_owned()
        }
        HttpError::Client(error) => {
            let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
            format!("the request failed: {}", causes.last()?)
        }
        other => format!("the request failed: {}", excerpt(&other.to_string(), MAX_MESSAGE_CHARS)),
    })
}
