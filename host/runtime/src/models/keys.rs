//! Providers whose keys are given with them, and not as secrets that were set before.

use anyhow::{Context, Result};

use super::{Provider, Providers};
use crate::Plugins;

/// Leaves room in a secret's name for what goes around it.
const STEM_CHARS: usize = 44;

impl Providers<'_> {
    /// Stores a key under a name that is not in use, so that a refusal changes no other key.
    pub fn add_with_key(&self, provider: Provider, key: Option<&str>, may_replace: bool) -> Result<Vec<String>> {
        let (name, taken) = (provider.name.clone(), self.host.home.secrets().names());
        let replaced = self.host.provider(&name).ok().and_then(|known| known.key_secret);
        let mut stored = None;
        if let Some(key) = key {
            let mut names = (1..=taken.len() + 1).map(|number| format!("{}{number}", stem(&name)));
            let secret = names.find(|name| !taken.contains(name)).context("no name is free for the key")?;
            self.plugins().set_secret(&secret, Some(key)).context("the key cannot be stored")?;
            stored = Some(secret);
        }
        let added = self.add(Provider { key_secret: stored.clone().or(provider.key_secret), ..provider }, may_replace);
        self.drop_spare_key(&name, if added.is_ok() { replaced } else { stored })?;
        added
    }

    /// Only one that was made for the provider: a secret that the operator named may have other uses.
    pub(super) fn drop_spare_key(&self, provider: &str, secret: Option<String>) -> Result<()> {
        if let Some(secret) = secret.filter(|secret| secret.starts_with(&stem(provider)))
            && self.host.providers()?.iter().all(|other| other.key_secret.as_ref() != Some(&secret))
            && self.host.home.secrets().names().contains(&secret)
        {
            self.plugins().set_secret(&secret, None)?;
        }
        Ok(())
    }

    fn plugins(&self) -> Plugins<'_> {
        Plugins { host: self.host, operator: self.operator }
    }
}

fn stem(provider: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    format!("PROVIDER_{}_KEY_", provider.chars().take(STEM_CHARS).map(plain).collect::<String>())
}
