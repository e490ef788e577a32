//! In a host that stays, has records embedded soon after they are written, by whichever process.
//!
//! It looks rather than being told, so that a write pays nothing for it.

use std::sync::Arc;
use std::time::Duration;

use super::meanings::space_of;
use crate::host::Shared;
use crate::{Failure, Host};

const LOOK_EVERY: Duration = Duration::from_secs(1);

impl Host {
    /// Without this, a record is embedded only when a search needs it.
    pub fn embed_in_background(&self) {
        let host = Arc::downgrade(&self.0);
        self.0.threads.spawn(async move {
            loop {
                tokio::time::sleep(LOOK_EVERY).await;
                let Some(host) = host.upgrade() else { return };
                // Whatever is wrong is reported to the first call that meets it.
                tokio::task::spawn_blocking(move || look(&host)).await.ok();
            }
        });
    }
}

fn look(host: &Shared) -> Result<(), Failure> {
    let Ok(model) = host.ranking.embedder.model() else { return Ok(()) };
    host.stores.existing(&host.project)?;
    let (system, registry) = (host.stores.existing(&host.home.system())?, host.registry()?);
    let names = registry.gather(|manifest| Vec::from_iter(manifest.permissions.embed.then(|| manifest.name.clone())));
    let plugins: Vec<_> = names.iter().filter_map(|name| registry.plugin(name)?.ok()).collect();
    for store in
        host.stores.all().iter().filter(|store| system.as_ref().is_none_or(|system| !Arc::ptr_eq(store, system)))
    {
        let Ok(head) = store.head() else { continue };
        let situation = format!("{} {}", space_of(&model), head.hash);
        for plugin in &plugins {
            let collections = plugin.description.manifest.collections.iter();
            for (name, declared) in collections.filter(|(_, declared)| !declared.embed.is_empty()) {
                host.ranking
                    .index(store, &plugin.collections[name], declared)
                    .keep_filled(&host.ranking.embedder, &situation);
            }
        }
    }
    Ok(())
}
