//! Answers a registry's challenge, with a password or with a token from its token service.

use anyhow::{Context, Error, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::DockerCredential;
use http_auth::ChallengeRef;
use reqwest::header::{HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::credentials;
use super::reference::DOCKER_HUB;
use super::registry::MAX_DOCUMENT_BYTES;
use crate::http::{Http, Request, host_of, onward};
use crate::{Options, Reference};

const DOCKER_HUB_TOKEN_SERVICE: &str = "auth.docker.io";

#[derive(Clone, Copy)]
pub(super) enum Access {
    Pull,
    Push,
}

pub(super) struct Login<'a> {
    http: &'a Http,
    options: &'a Options,
    reference: &'a Reference,
    access: Access,
    /// Looked up at the first challenge, because a helper may be slow or may prompt. A failure matters only
    /// if the registry turns us away without.
    saved: Option<Result<Option<DockerCredential>>>,
    /// A token service on another host, which was asked without the credentials.
    withheld_from: Option<String>,
    authorization: Option<HeaderValue>,
    /// All that was sent, in case a server repeats it in an error.
    secrets: Vec<String>,
}

impl<'a> Login<'a> {
    pub(super) fn new(http: &'a Http, options: &'a Options, reference: &'a Reference, access: Access) -> Self {
        let secrets = Vec::new();
        Self { http, options, reference, access, saved: None, withheld_from: None, authorization: None, secrets }
    }

    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        self.authorization.clone()
    }

    /// `response` is a 401 from the registry itself.
    pub(super) fn answer(&mut self, response: &Response) -> Result<()> {
        let headers = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
        let challenges: Vec<_> = headers.flat_map(http_auth::parse_challenges).flatten().collect();
        let offered = |scheme| challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case(scheme));
        if self.saved.is_none() {
            self.saved = Some(credentials::saved_for(&self.reference.registry));
            if let Some(DockerCredential::UsernamePassword(_, secret) | DockerCredential::IdentityToken(secret)) =
                self.credential()
            {
                self.secrets.push(secret.clone());
            }
        }
        self.authorization = match (offered("Bearer"), offered("Basic")) {
            (Some(challenge), _) => Some(self.token(response.url(), challenge)?),
            (None, Some(_)) => self.basic()?,
            (None, None) => bail!("the server wants a login other than Basic or Bearer; check that it is a registry"),
        };
        Ok(())
    }

    /// Why we were turned away, and what to do. `answer` says who did so.
    pub(super) fn refused(&self, answer: &str) -> Error {
        let Reference { registry, repository, .. } = self.reference;
        let verb = if let Access::Pull = self.access { "pull from" } else { "push to" };
        match (&self.saved, &self.withheld_from) {
            (Some(Err(why)), _) => anyhow!("{registry} wants a login, but {why:#}"),
            (Some(Ok(Some(_))), Some(service)) => anyhow!(
                "{registry} has its logins checked by another host, which was not given your credentials; \
                 if you trust it, set WITMOOT_TOKEN_SERVICES={registry}={service}"
            ),
            (Some(Ok(Some(_))), None) => anyhow!(
                "{answer} to your saved credentials; run `docker login {registry}` as someone who may {verb} {repository}"
            ),
            _ => anyhow!("{answer}; check the repository's name, and run `docker login {registry}`"),
        }
    }

    pub(super) fn without_secrets(&self, text: &str) -> String {
        // The later ones are longer, and may contain the password.
        let secrets = self.secrets.iter().rev().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    fn credential(&self) -> Option<&DockerCredential> {
        self.saved.as_ref()?.as_ref().ok()?.as_ref()
    }

    fn basic(&mut self) -> Result<Option<HeaderValue>> {
        let Some(DockerCredential::UsernamePassword(user, password)) = self.credential() else { return Ok(None) };
        self.header("Basic", BASE64_STANDARD.encode(format!("{user}:{password}"))).map(Some)
    }

    fn token(&mut self, registry: &Url, challenge: &ChallengeRef) -> Result<HeaderValue> {
        let parameter = |wanted| {
            let found = challenge.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").context("the registry names no token service; tell its owner")?;
        let realm = onward(registry, &realm)?;
        let host = host_of(&realm);
        let is_trusted = realm.origin() == registry.origin() || self.is_token_service(&host);
        self.withheld_from = (!is_trusted).then(|| host.clone());

        // We choose the scope, so that one token serves a whole push and reaches no other repository.
        let actions = if let Access::Pull = self.access { "pull" } else { "pull,push" };
        let mut fields = vec![("scope", format!("repository:{}:{actions}", self.reference.repository))];
        fields.extend(parameter("service").map(|service| ("service", service)));
        let request = match self.credential() {
            Some(DockerCredential::IdentityToken(token)) if is_trusted => {
                let grant = [("grant_type", "refresh_token"), ("client_id", "witmoot"), ("refresh_token", token)];
                let form =
                    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).extend_pairs(grant).finish();
                Request::new(Method::POST, realm).body("application/x-www-form-urlencoded", form.into())
            }
            _ => {
                let mut request = Request::new(Method::GET, realm);
                request.url.query_pairs_mut().extend_pairs(fields);
                request.authorization = if is_trusted { self.basic()? } else { None };
                request
            }
        };

        let response = self.http.send(&request)?;
        let answer = format!("the token service at {host} answered {}", response.status());
        match response.status() {
            StatusCode::OK => {}
            StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                return Err(self.refused(&answer));
            }
            _ => bail!("{answer}; try again later"),
        }
        let body = self.http.read(response, MAX_DOCUMENT_BYTES, None).context("the token")?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let token = ["token", "access_token"].iter().filter_map(|name| body[name].as_str()).find(|t| !t.is_empty());
        let token = token.with_context(|| format!("{answer} with no token; tell the registry's owner"))?;
        self.header("Bearer", token.to_owned())
    }

    fn is_token_service(&self, host: &str) -> bool {
        let registry = &self.reference.registry;
        registry == DOCKER_HUB && host == DOCKER_HUB_TOKEN_SERVICE
            || self.options.token_services.iter().any(|pair| pair.0 == *registry && pair.1 == host)
    }

    fn header(&mut self, scheme: &str, secret: String) -> Result<HeaderValue> {
        let value = HeaderValue::try_from(format!("{scheme} {secret}")).ok();
        let mut value = value.context("the registry's token cannot go in a header; tell its owner")?;
        value.set_sensitive(true);
        self.secrets.push(secret);
        Ok(value)
    }
}
