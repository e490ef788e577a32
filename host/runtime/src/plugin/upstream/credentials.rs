//! Keeps credentials out of the system store, whose ledger never forgets.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use url::Url;
use witmoot_catalog::fold;

use super::UpstreamDefinition;
use crate::Secrets;
use crate::secrets::MIN_CHARS;

const OPENING: &str = "{secret:";
/// A name with a word that ends in one of these is taken for a credential's.
const TELLING_WORDS: [&str; 12] = [
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "dsn",
    "key",
    "pass",
    "passwd",
    "password",
    "secret",
    "token",
];
/// Leaves room for a number within the longest name of a secret.
const MAX_NAME_CHARS: usize = 60;

/// Puts each secret in the place of its `{secret:NAME}`.
pub(super) fn fill(text: &str, mut secret: impl FnMut(&str) -> Result<String, String>) -> Result<String, String> {
    let mut parts = text.split(OPENING);
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').ok_or("a `{secret:` in its definition has no `}`")?;
        filled.extend([&*secret(name)?, rest]);
    }
    Ok(filled)
}

pub(super) fn is_credential(name: &str, value: &str) -> bool {
    let tells = |name: &str| {
        let name = name.to_lowercase();
        name.split(['_', '-']).any(|word| TELLING_WORDS.iter().any(|telling| word.ends_with(telling)))
    };
    let in_url = |url: Url| url.password().is_some() || url.query_pairs().any(|(name, _)| tells(&name));
    value.chars().count() >= MIN_CHARS && (tells(name) || Url::parse(value).is_ok_and(in_url))
}

/// Replaces what looks like a credential with the name of a new secret, and returns those secrets.
pub(super) fn take_out(
    server: &str,
    definition: &mut UpstreamDefinition,
    stored: &Secrets,
) -> Result<BTreeMap<String, String>> {
    let (known, mut taken) = (stored.names(), BTreeMap::new());
    // The value is what follows `start` in `text`.
    let mut take = |name: &str, text: &mut String, start: usize| {
        if !text.contains(OPENING) && is_credential(name, &text[start..]) {
            let word = name.trim_start_matches('-').replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let word = if word.is_empty() { "url" } else { &word };
            let stem = format!("{:.MAX_NAME_CHARS$}", format!("upstream_{}_{word}", fold(server)).to_uppercase());
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
            let secret = names.find(|name| !known.contains(name) && !taken.contains_key(name)).unwrap_or_default();
            taken.insert(secret.clone(), text.split_off(start));
            text.extend([OPENING, &secret, "}"]);
        }
        match known.iter().find(|secret| stored.get(secret).is_ok_and(|value| text.contains(&value))) {
            Some(secret) => bail!("the value of the secret {secret} would be stored; write {OPENING}{secret}}} for it"),
            None => Ok(()),
        }
    };
    let mut flag = String::new();
    for word in &mut definition.command {
        let previous = std::mem::take(&mut flag);
        match word.split_once('=').map(|(name, _)| name.to_owned()).filter(|name| !name.contains(['/', ' '])) {
            Some(name) => take(&name, word, name.len() + 1)?,
            None if word.starts_with('-') => {
                flag.clone_from(word);
                take("", word, 0)?;
            }
            None => take(&previous, word, 0)?,
        }
    }
    for (name, value) in &mut definition.env {
        value.iter_mut().try_for_each(|value| take(name, value, 0))?;
    }
    for (name, value) in &mut definition.headers {
        let scheme = ["Bearer ", "Basic "].into_iter().find(|scheme| value.starts_with(scheme));
        take(name, value, scheme.map_or(0, str::len))?;
    }
    definition.url.iter_mut().try_for_each(|url| take("", url, 0))?;
    Ok(taken)
}
