//! The catalog, as a script reads it.

use serde::Serialize;
use witmoot_catalog::Entry;

use super::Script;
use super::wit::catalog::{self as wit, Section};
use crate::plugin::Target;

const MAX_HITS: u32 = 1_000;

impl wit::Host for Script {
    fn read(&mut self, section: Section) -> wasmtime::Result<String> {
        let (registry, caller) = (self.run.registry()?, &self.run.caller);
        match section {
            Section::Names => array(registry.shown_to(caller).map(|target| &target.operation().name)),
            Section::Operations => array(registry.shown_to(caller).map(entry)),
            Section::Prompts => array(registry.prompts_for(caller)),
            Section::Resources => array(registry.resources_for(caller)),
        }
    }

    fn describe(&mut self, operation: String) -> wasmtime::Result<Option<String>> {
        let target = self.run.registry()?.resolve(&operation).ok();
        let target = target.filter(|target| self.run.caller.may_see(target.operation()));
        Ok(target.map(|target| serde_json::to_string(&entry(&target))).transpose()?)
    }

    fn find(&mut self, text: String, limit: u32) -> wasmtime::Result<String> {
        let (caller, limit) = (&self.run.caller, limit.min(MAX_HITS) as usize);
        let hits = self.run.registry()?.find(&text, if caller.sees_all() { limit } else { usize::MAX });
        let hits = hits.filter(|(target, _)| caller.may_see(target.operation())).take(limit);
        array(hits.map(|(target, score)| Entry::hit(&target.plugin.description, target.operation(), score)))
    }
}

fn entry(target: &Target) -> Entry<'_> {
    Entry::whole(&target.plugin.description, target.operation())
}

/// Writes one item at a time, so that a large catalog is never all in memory twice.
fn array(items: impl IntoIterator<Item = impl Serialize>) -> wasmtime::Result<String> {
    let mut json = Vec::new();
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut json), items)?;
    Ok(String::from_utf8(json)?)
}
