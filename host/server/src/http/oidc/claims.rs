//! What a verified JWT's claims entitle it to. A claim that cannot be read grants nothing.

use serde_json::Value;
use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Credential, Role};

use super::OidcSettings;
use crate::http::refusal::Refusal;
use crate::http::rights::Rights;

/// No token's name has a colon.
const IDENTITY_PREFIX: &str = "oidc:";
const ROLE_CLAIM: &str = "witmoot_role";
const EVERY_PROJECT: &str = "*";

pub(super) fn rights(settings: &OidcSettings, claims: &Value, own_project: &str) -> Result<Rights, Refusal> {
    let identity = format!("{IDENTITY_PREFIX}{}", subject(settings, claims)?);
    let expires_at = Some((claims["exp"].as_f64().unwrap_or_default() * 1_000.0) as u64);
    let credential = Credential { id: identity.clone(), expires_at };
    if credential.has_expired() {
        return Err(Refusal::invalid_token("the token has expired"));
    }
    let projects = words(claims, &settings.projects_claim)?.unwrap_or_else(|| vec![own_project.to_owned()]);
    let sandbox = match words(claims, &settings.sandbox_claim)?.as_deref() {
        None | Some([]) => Level::Strict,
        Some([level]) => level.parse().map_err(|why| unreadable(&settings.sandbox_claim, why))?,
        Some(_) => return Err(unreadable(&settings.sandbox_claim, "it names more than one level".into())),
    };
    Ok(Rights {
        credential,
        identity,
        role: role(settings, claims)?,
        projects: Some(projects).filter(|projects| !projects.iter().any(|name| name == EVERY_PROJECT)),
        sandbox,
        is_owner: false,
        allow: words(claims, &settings.allow_claim)?,
    })
}

fn subject<'a>(settings: &OidcSettings, claims: &'a Value) -> Result<&'a str, Refusal> {
    let name = &settings.identity_claim;
    // At many providers anyone can type in another's address.
    if name == "email" && claims["email_verified"] != true && claims["email_verified"] != "true" {
        return Err(Refusal::forbidden("the token does not say that its `email` is verified"));
    }
    let subject = claim(claims, name).as_str().filter(|subject| !subject.trim().is_empty());
    subject.ok_or_else(|| Refusal::invalid_token(format!("the token has no usable `{name}` claim")))
}

fn role(settings: &OidcSettings, claims: &Value) -> Result<Role, Refusal> {
    let name = settings.role_claim.as_deref().unwrap_or(ROLE_CLAIM);
    let values = match claim(claims, name) {
        // A group's name may have a space in it.
        Value::String(group) if settings.roles.contains_key(group) => Some(vec![group.clone()]),
        _ => words(claims, name)?,
    };
    // With a table, a group that happens to be called `operator` is not one.
    let meaning = |value: &String| match settings.roles.is_empty() {
        true => value.parse().ok(),
        false => settings.roles.get(value).copied(),
    };
    let roles_are_unused = values.is_none() && settings.role_claim.is_none() && settings.roles.is_empty();
    let role = values.iter().flatten().filter_map(meaning).max();
    role.or(settings.default_role).or(roles_are_unused.then_some(Role::Agent)).ok_or_else(|| {
        Refusal::forbidden(format!(
            "the token's `{name}` claim gives it no role on this server; ask the operator for one"
        ))
    })
}

/// A list of strings, or one string of words.
fn words(claims: &Value, name: &str) -> Result<Option<Vec<String>>, Refusal> {
    let words = match claim(claims, name) {
        Value::Null => return Ok(None),
        Value::String(text) => Some(text.split([' ', ',']).filter(|word| !word.is_empty()).map(Into::into).collect()),
        Value::Array(items) => items.iter().map(|item| item.as_str().map(Into::into)).collect(),
        _ => None,
    };
    words.map(Some).ok_or_else(|| unreadable(name, "it must be text, or a list of text".into()))
}

/// By its whole name, which may be a URL, or else by a path such as `realm_access.roles`.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |value, step| &value[step]))
}

fn unreadable(name: &str, why: String) -> Refusal {
    Refusal::forbidden(format!("the token's `{name}` claim cannot be used: {why}"))
}
