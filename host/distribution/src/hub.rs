//! Downloads a model's files from Hugging Face, or from a mirror of it.

use std::io::Write;

use anyhow::{Context, Result, bail};
use reqwest::header::HeaderValue;
use reqwest::{Method, StatusCode};
use url::Url;

use crate::Client;
use crate::http::{Request, host_of};

const USUAL_HUB: &str = "https://huggingface.co";
/// Twice the largest BERT sentence model.
const MAX_FILE_BYTES: usize = 4_000 << 20;

pub struct Hub {
    url: Url,
    authorization: Option<HeaderValue>,
}

impl Hub {
    /// Reads `HF_ENDPOINT` and `HF_TOKEN`.
    pub fn from_environment() -> Result<Self> {
        let variable = |name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty());
        let url = Url::parse(variable("HF_ENDPOINT").as_deref().unwrap_or(USUAL_HUB)).ok().filter(Url::has_host);
        let url = url.with_context(|| format!("HF_ENDPOINT is not a web address; write it like {USUAL_HUB}"))?;
        let header = |token| HeaderValue::try_from(format!("Bearer {token}")).context("HF_TOKEN is not a token");
        Ok(Self { url, authorization: variable("HF_TOKEN").map(header).transpose()? })
    }
}

impl Client {
    /// Writes out one file of a model's main branch. Returns false if there is no such file.
    pub fn download_model_file(&self, hub: &Hub, model: &str, file: &str, out: &mut dyn Write) -> Result<bool> {
        let mut url = hub.url.clone();
        url.set_path(&format!("{}/{model}/resolve/main/{file}", hub.url.path().trim_end_matches('/')));
        let (http, mut request) = (self.http()?, Request::new(Method::GET, url));
        request.authorization.clone_from(&hub.authorization);
        let response = http.send(&request)?;
        let (status, host) = (response.status(), host_of(response.url()));
        match status {
            StatusCode::OK => http.copy(response, MAX_FILE_BYTES, self.options.progress.as_ref(), out).map(|()| true),
            StatusCode::NOT_FOUND => Ok(false),
            // Hugging Face does not tell a stranger whether a model is private or absent.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                bail!("{host} answered {status}; check the model's name, and if it is private or gated, HF_TOKEN")
            }
            _ => bail!("{host} answered {status}; try again later, or check HF_ENDPOINT"),
        }
    }
}
