//! What can be told of a server without starting it.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result, ensure};
use witmoot_catalog::fold;
use witmoot_upstream::Endpoint;

use crate::Plugins;

impl Plugins<'_> {
    /// Fails if a secret, a variable, the folder or the program that it names is missing.
    pub fn check_upstream(&self, name: &str) -> Result<()> {
        let registry = self.host.registry()?;
        let (record, _) = registry.upstreams.0.get(&fold(name)).context("it has been removed")?;
        let (launch, _) = record.launch(self.host, &BTreeMap::new()).map_err(Error::msg)?;
        let Endpoint::Command { program, environment, folder, .. } = launch.endpoint else { return Ok(()) };
        ensure!(folder.is_dir(), "its folder, {}, is gone", folder.display());
        let is_there = match environment.get("PATH") {
            _ if program.contains('/') => folder.join(&program).is_file(),
            Some(path) => std::env::split_paths(path).any(|place| folder.join(place).join(&program).is_file()),
            None => true,
        };
        ensure!(is_there, "its program, `{}`, cannot be found", record.definition.command[0]);
        Ok(())
    }
}
