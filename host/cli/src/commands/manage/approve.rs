//! What the operator sees of a package before it is installed.

use anyhow::Result;
use witmoot_runtime::{Candidate, Plugins};

use super::show::{about, bullets, permissions};
use crate::terminal::{self, say};

pub(super) fn install(plugins: &Plugins, candidate: &Candidate, yes: bool, done: &str) -> Result<()> {
    let (plugin, review) = (candidate.description(), &candidate.review);
    let (name, version) = (&plugin.manifest.name, &plugin.manifest.version);
    if review.needs_approval() {
        say(&format!("{name} {version}: {}", about(plugin)))?;
        say(&review.publisher.as_ref().map_or("Not signed.".into(), |publisher| format!("Signed by {publisher}.")))?;
        say(&format!("It may:\n{}", permissions(plugin)))?;
    }
    if let Some(old) = &review.replaces {
        for (heading, changed) in [("New since", &review.gained), ("No longer asked for since", &review.dropped)] {
            if !changed.is_empty() {
                say(&format!("{heading} {old}:\n{}", bullets(changed)))?;
            }
        }
    }
    review.cautions.iter().try_for_each(|caution| say(caution))?;
    terminal::confirm(&format!("Install {name} {version} with these permissions?"), yes || !review.needs_approval())?;
    plugins.install(candidate)?;

    let replaced = review.replaces.as_ref().filter(|old| **old != version.to_string());
    say(&format!("{done} {name} {version}{}", replaced.map(|old| format!(" in place of {old}")).unwrap_or_default()))?;
    if let Some(halt) = plugins.get(name)?.halt {
        say(&format!("It cannot run yet: {halt}"))?;
    }
    Ok(())
}
