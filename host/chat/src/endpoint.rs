//! Where a provider is, and the key that it wants.

use reqwest::header::HeaderValue;
use url::Url;

/// What comes before `/chat/completions`. It holds no credentials, so it may be shown and stored.
#[derive(Clone, Debug)]
pub struct BaseUrl(Url);

pub struct Endpoint {
    pub(crate) base: BaseUrl,
    pub(crate) authorization: Option<HeaderValue>,
}

impl BaseUrl {
    /// The error does not quote the text, in case a key is in it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("a base URL starts with https:// or http://, as in http://localhost:11434/v1")?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err("a base URL goes on the ledger, so it takes no user, password, query or fragment; \
                        give a key with --key-secret"
                .into());
        }
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(&path);
        Ok(Self(url))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    pub fn is_loopback(&self) -> bool {
        witmoot_outbound::is_loopback(&self.0)
    }

    /// Whether others on the network could read what is sent to it.
    pub fn is_exposed(&self) -> bool {
        self.0.scheme() == "http" && !self.is_loopback()
    }
}

impl Endpoint {
    pub fn new(base: BaseUrl, key: Option<&str>) -> Result<Self, String> {
        let authorization = key.map(|key| HeaderValue::from_str(&format!("Bearer {key}"))).transpose();
        let mut authorization = authorization.map_err(|_| "its key holds a line break or a control character")?;
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));
        Ok(Self { base, authorization })
    }
}
