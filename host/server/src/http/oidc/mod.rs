//! JWTs from the team's OpenID provider. Witmoot only checks them; clients get them from the provider.

mod claims;
mod keys;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde::Deserialize;
use serde_json::{Value, json};
use witmoot_runtime::Role;

use self::keys::Keys;
use super::refusal::Refusal;
use super::rights::Rights;
use super::settings::duration;

/// For a provider whose clock is ahead of ours. Expiry has no such leeway.
const LEEWAY_SECONDS: u64 = 60;

/// `[oidc]` in the configuration file.
#[derive(Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct OidcSettings {
    issuer: Option<String>,
    audience: Option<String>,
    /// What clients are told to ask the provider for.
    scopes: Vec<String>,
    key_lifetime: String,
    identity_claim: String,
    role_claim: Option<String>,
    /// By the provider's name for a group or role.
    roles: BTreeMap<String, Role>,
    default_role: Option<Role>,
    projects_claim: String,
    allow_claim: String,
    sandbox_claim: String,
}

pub(super) struct Provider {
    issuer: String,
    audience: String,
    settings: OidcSettings,
    keys: Keys,
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: None,
            audience: None,
            scopes: Vec::new(),
            key_lifetime: "5m".into(),
            identity_claim: "sub".into(),
            role_claim: None,
            roles: BTreeMap::new(),
            default_role: None,
            projects_claim: "witmoot_projects".into(),
            allow_claim: "witmoot_allow".into(),
            sandbox_claim: "witmoot_sandbox".into(),
        }
    }
}

impl Provider {
    pub(super) fn new(settings: OidcSettings) -> Result<Option<Self>> {
        if settings == OidcSettings::default() {
            return Ok(None);
        }
        let issuer = settings.issuer.clone().context("[oidc] needs an `issuer`: the provider's URL")?;
        let audience = settings.audience.clone().filter(|audience| !audience.is_empty()).context(
            "[oidc] needs an `audience`, or a token that the provider made for any other service would pass here",
        )?;
        let is_scope = |scope: &String| scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        ensure!(settings.scopes.iter().all(is_scope), "[oidc] scopes: give a list of words, with no spaces or quotes");
        let keys = Keys::new(&issuer, duration("[oidc] key-lifetime", &settings.key_lifetime)?)?;
        Ok(Some(Self { issuer, audience, settings, keys }))
    }

    /// RFC 9728's description of `resource`.
    pub(super) fn metadata(&self, resource: &str) -> Value {
        let mut metadata = json!({
            "resource": resource,
            "resource_name": "Witmoot",
            "authorization_servers": [self.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.settings.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.settings.scopes);
        }
        metadata
    }

    pub(super) fn scopes(&self) -> &[String] {
        &self.settings.scopes
    }

    pub(super) async fn verify(&self, jwt: &str, own_project: &str) -> Result<Rights, Refusal> {
        let header = jsonwebtoken::decode_header(jwt).ok().filter(|it| it.alg.family() != AlgorithmFamily::Hmac);
        let header = header.ok_or_else(|| {
            Refusal::invalid_token(
                "the token is neither one of this server's, nor a JWT signed with a public-key algorithm",
            )
        })?;
        let keys = self.keys.candidates(&header).await.ok_or_else(|| {
            Refusal::unavailable("the OpenID provider's keys cannot be fetched; the server's log says why")
        })?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[&self.audience]);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);

        for key in &keys {
            let fault = match jsonwebtoken::decode::<Value>(jwt, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return claims::rights(&self.settings, &token.claims, own_project),
                Err(ErrorKind::ExpiredSignature) => "has expired".into(),
                Err(ErrorKind::ImmatureSignature) => "is not valid yet".into(),
                Err(ErrorKind::InvalidIssuer) => format!("was not issued by {}", self.issuer),
                Err(ErrorKind::InvalidAudience) => format!("is not for the audience {}", self.audience),
                Err(ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim)) => {
                    format!("has no usable `{claim}` claim")
                }
                Err(_) => continue,
            };
            return Err(Refusal::invalid_token(format!("the token {fault}")));
        }
        Err(Refusal::invalid_token(format!("the token is not signed with any key of {}", self.issuer)))
    }
}
