//! An OpenAI-compatible embeddings endpoint.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use reqwest::StatusCode;
use reqwest::blocking::{Client, ClientBuilder, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Position;

use crate::settings::Remote;
use crate::start_of;

/// Twice the largest in use.
const MAX_DIMENSIONS: usize = 8_192;
/// A number in indented JSON, with room to spare.
const MAX_BYTES_PER_NUMBER: usize = 48;
const MAX_COMPLAINT_BYTES: usize = 300;
/// A busy server is asked again after each of these, or when it says to if that is soon.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
const MAX_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct Endpoint {
    remote: Remote,
    client: Client,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Remote {
    /// All of the address that is shown, since the rest may hold a key.
    pub(crate) fn host(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPort]
    }

    fn is_loopback(&self) -> bool {
        witmoot_outbound::is_loopback(&self.url)
    }
}

impl Endpoint {
    pub(crate) fn new(remote: Remote) -> Result<Self> {
        let client = ClientBuilder::from(witmoot_outbound::client(remote.is_loopback())).build()?;
        Ok(Self { remote, client })
    }

    pub(crate) fn embed(&self, texts: &[&str], key: Option<&str>) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(self.remote.batch) {
            vectors.extend(self.read(self.ask(batch, key)?, batch.len())?);
        }
        Ok(vectors)
    }

    fn ask(&self, texts: &[&str], key: Option<&str>) -> Result<Response> {
        // OpenAI refuses an empty text.
        let input = texts.iter().map(|text| start_of(text, self.remote.max_bytes));
        let input: Vec<_> = input.map(|text| if text.is_empty() { " " } else { text }).collect();
        let mut body = json!({ "model": self.remote.model, "input": input, "encoding_format": "float" });
        if let Some(dimensions) = self.remote.dimensions {
            body["dimensions"] = dimensions.into();
        }
        let mut pauses = PAUSES.into_iter();
        loop {
            let mut request = self.client.post(self.remote.url.clone()).timeout(self.remote.timeout).json(&body);
            if let Some(key) = key {
                request = request.bearer_auth(key);
            }
            let response = request.send().map_err(|error| self.unreachable(&error))?;
            let asked = response.headers().get("retry-after").and_then(|after| after.to_str().ok()?.parse().ok());
            let pause = pauses.next().map(|pause| asked.map_or(pause, Duration::from_secs));
            match (response.status().as_u16(), pause) {
                (200, _) => return Ok(response),
                (429 | 502..=504, Some(pause)) if pause <= MAX_PAUSE => std::thread::sleep(pause),
                _ => return Err(self.refusal(response, key)),
            }
        }
    }

    fn read(&self, response: Response, count: usize) -> Result<Vec<Vec<f32>>> {
        let (host, mut body) = (self.remote.host(), Vec::new());
        let limit = (count + 1) * MAX_DIMENSIONS * MAX_BYTES_PER_NUMBER;
        response
            .take(limit as u64)
            .read_to_end(&mut body)
            .with_context(|| format!("the answer of {host} was cut short"))?;
        let Ok(Answer { mut data }) = serde_json::from_slice(&body) else {
            bail!("{host} answered with something other than embeddings; check `url` under [embed]");
        };
        data.sort_by_key(|item| item.index);
        let is_in_place = |(place, item): (usize, &Embedding)| item.index.is_none_or(|index| index == place);
        ensure!(
            data.len() == count && data.iter().enumerate().all(is_in_place),
            "{host} did not give one vector for each of {count} texts"
        );
        for length in data.iter().map(|item| item.embedding.len()) {
            ensure!(
                length <= MAX_DIMENSIONS,
                "{host} gave a vector of {length} numbers, and the limit is {MAX_DIMENSIONS}"
            );
            ensure!(
                self.remote.dimensions.is_none_or(|asked| asked == length),
                "{host} gave a vector of {length} numbers; check `dimensions` under [embed]"
            );
        }
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }

    fn unreachable(&self, error: &reqwest::Error) -> Error {
        let host = self.remote.host();
        if error.is_timeout() {
            let timeout = humantime::format_duration(self.remote.timeout);
            return anyhow!("{host} did not answer within {timeout}; raise `timeout` or lower `batch` under [embed]");
        }
        // reqwest's own message has the whole address in it.
        let cause = std::iter::successors(std::error::Error::source(error), |&cause| cause.source()).last();
        let cause = cause.map_or_else(|| "no reason was given".into(), ToString::to_string);
        anyhow!("the request to {host} failed ({cause}); check `url` under [embed], and that the server is running")
    }

    fn refusal(&self, response: Response, key: Option<&str>) -> Error {
        let status = response.status();
        let fix = match (status, &self.remote.key_secret) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(name)) => format!("check the secret {name}"),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => {
                "name a secret in `key-secret` under [embed]".into()
            }
            _ if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => "try again later".into(),
            _ => "check `url`, `model` and `max-bytes` under [embed]".into(),
        };
        let body: Value = serde_json::from_reader(response.take(64 << 10)).unwrap_or_default();
        let said = [&body["error"]["message"], &body["error"], &body["message"]].into_iter().find_map(Value::as_str);
        let said = said.map(|said| key.map_or_else(|| said.to_owned(), |key| said.replace(key, "[secret]")));
        let said = said.map(|said| format!(" ({:?})", start_of(&said, MAX_COMPLAINT_BYTES))).unwrap_or_default();
        anyhow!("{} answered {status}{said}; {fix}", self.remote.host())
    }
}
