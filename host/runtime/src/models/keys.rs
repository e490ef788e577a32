//! Providers whose keys are given with them, and not as secrets that were set before.

use anyhow::{Context, Result};

use super::{Provider, Providers};
use crate::Plugins;

/// Leaves room in a secret's name for what goes around it.
const STEM_CHARS: usize = 44;

impl Providers<'_> {
    /// Stores the key under a name that is not in use, so that a refusal changes no other key.
    pub fn add_with_key(&self, provider: Provider, key: &str, may_replace: bool) -> Result<Vec<String>> {
        let (plugins, taken) = (Plugins { host: self.host, operator: self.operator }, self.host.home.secrets().names());
        let stem = stem(&provider.name);
        let names = (1..=taken.len() + 1).map(|number| format!("{stem}{number}"));
        let secret = names.into_iter().find(|name| !taken.contains(name)).context("no name is free for the key")?;
        let replaced = self.host.provider(&provider.name).ok().and_then(|known| known.key_secret);

        plugins.set_secret(&secret, Some(key)).context("the key cannot be stored")?;
        let added = self.add(Provider { key_secret: Some(secret.clone()), ..provider }, may_replace);
        // A secret that the operator named may have other uses.
        let spare = if added.is_ok() { replaced.filter(|old| old.starts_with(&stem)) } else { Some(secret) };
        if let Some(spare) = spare
            && self.host.providers()?.iter().all(|other| other.key_secret.as_ref() != Some(&spare))
            && self.host.home.secrets().names().contains(&spare)
        {
            plugins.set_secret(&spare, None)?;
        }
        added
    }
}

fn stem(provider: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    format!("PROVIDER_{}_KEY_", provider.chars().take(STEM_CHARS).map(plain).collect::<String>())
}
