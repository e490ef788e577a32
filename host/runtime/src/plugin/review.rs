//! Whether a package may be installed, and what the operator has to approve first.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use anyhow::{Result, bail};
use witmoot_catalog::{Description, Permission, fold};

use super::Registry;
use super::install::Offer;
use super::registry::Slot;
use super::source::Source;

/// What installing a package would change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    pub publisher: Option<String>,
    /// The installed version. None also if its file cannot be read, as there is nothing to compare then.
    pub replaces: Option<String>,
    pub gained: Vec<Permission>,
    pub dropped: Vec<Permission>,
    /// Other reasons to ask, each a sentence.
    pub cautions: Vec<String>,
}

impl Review {
    pub fn needs_approval(&self) -> bool {
        self.replaces.is_none() || !self.gained.is_empty() || !self.cautions.is_empty()
    }

    pub(super) fn of(registry: &Registry, offer: &Offer) -> Result<Self> {
        let (new, name) = (&*offer.description, &offer.description.manifest.name);
        let publisher = registry.trust.admit(offer.signer.as_deref())?;
        check_name(registry, name, publisher)?;
        check_imports(registry, new)?;

        let mut review = Self { publisher: publisher.map(str::to_owned), gained: new.permissions(), ..Self::default() };
        if let Some(slot) = registry.slots.get(&fold(name)) {
            review.compare(slot, offer);
            review.cautions.extend(lost_imports(registry, new));
        }
        let was_unbound = registry.record(name).is_some_and(|record| record.publisher.is_none());
        if let Some(publisher) = publisher.filter(|_| was_unbound) {
            review.cautions.push(format!("The name, and any records kept under it, pass to {publisher}."));
        }
        Ok(review)
    }

    fn compare(&mut self, slot: &Slot, offer: &Offer) {
        // The very package that was approved, also when its file is being repaired.
        let same = (slot.source.digest() == offer.digest).then(|| offer.description.clone());
        let Some(old) = same.or_else(|| Some(slot.load().ok()?.description.clone())) else { return };
        let had = old.permissions();
        self.dropped = had.iter().filter(|permission| !self.gained.contains(permission)).cloned().collect();
        self.gained.retain(|permission| !had.contains(permission));

        let (from, to) = (&old.manifest.version, &offer.description.manifest.version);
        self.replaces = Some(from.to_string());
        self.cautions.extend(match to.cmp_precedence(from) {
            _ if offer.is_rollback => None,
            Ordering::Less => Some(format!("This is a downgrade, from {from} to {to}.")),
            // An author's own builds share a version, and a publisher's releases should not.
            Ordering::Equal if slot.record.signer.is_some() && slot.source.code() != offer.code => {
                Some(format!("It has the version that is installed, {from}, and other code."))
            }
            _ => None,
        });
    }
}

fn check_name(registry: &Registry, name: &str, publisher: Option<&str>) -> Result<()> {
    match registry.slots.get(&fold(name)) {
        Some(slot) if matches!(slot.source, Source::BuiltIn(_)) => {
            bail!("the name `{name}` belongs to a built-in plugin; rename this one")
        }
        Some(slot) if slot.record.name != name => {
            bail!("the name `{name}` is too like that of the installed `{}`; rename one", slot.record.name)
        }
        _ => {}
    }
    match registry.record(name).and_then(|record| record.publisher.as_deref()) {
        Some(owner) if Some(owner) != publisher => bail!(
            "the name `{name}` belongs to the publisher {owner}, and this package is {}; rename it, or hand over the \
             name and its records with {}`witmoot plugin release {name}`",
            publisher.map_or("not signed".into(), |publisher| format!("signed by {publisher}")),
            registry.slots.get(&fold(name)).map_or(String::new(), |_| format!("`witmoot plugin remove {name}` and ")),
        ),
        _ => Ok(()),
    }
}

/// Every import must have its provider, and none may lead back to the importer.
fn check_imports(registry: &Registry, importer: &Description) -> Result<()> {
    let name = &importer.manifest.name;
    let mut pending: Vec<_> = importer.imports.iter().map(|import| vec![import.provider.clone()]).collect();
    let mut seen = BTreeSet::new();
    while let Some(chain) = pending.pop() {
        let last = &chain[chain.len() - 1];
        if fold(last) == fold(name) {
            bail!("`{name}` would import itself, through {}; break the cycle", chain.join(" and "));
        }
        // A plugin that is stopped counts, as it may be started again.
        let Some(Ok(plugin)) = registry.slots.get(&fold(last)).filter(|_| seen.insert(last.clone())).map(|s| s.load())
        else {
            continue;
        };
        let onward = plugin.description.imports.iter();
        pending.extend(onward.map(|import| chain.iter().chain([&import.provider]).cloned().collect()));
    }
    for import in &importer.imports {
        import.functions.iter().try_for_each(|function| registry.provider(import, function).map(drop))?;
    }
    Ok(())
}

/// The functions that other plugins import, and that this version of their provider lacks.
fn lost_imports(registry: &Registry, provider: &Description) -> Vec<String> {
    let mut lost = Vec::new();
    for importer in registry.importers(&provider.manifest.name) {
        let imports = importer.description.imports.iter();
        for import in imports.filter(|import| fold(&import.provider) == fold(&provider.manifest.name)) {
            let names = import.functions.iter().map(|function| &function.wit_name);
            lost.extend(names.filter(|function| provider.provides(&import.interface, function).is_none()).map(
                |function| format!("It lacks `{function}` of {}, which `{}` calls.", import.interface, importer.name()),
            ));
        }
    }
    lost
}
