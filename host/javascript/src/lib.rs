//! Compiles JavaScript plugins and scripts to components.
//!
//! Both are an engine whose memory was saved after it had taken in the author's code, so a call
//! starts nothing. A plugin also gets a glue module, which has the typed exports and imports of its
//! world and hands their flat values to and from the engine. The engine reads those by the plan.

mod assemble;
mod glue;
mod plan;
mod project;
mod world;

use std::path::{Path, PathBuf};

use anyhow::Result;
use witmoot_catalog::WitPackage;
use witmoot_runtime::Component;

use crate::project::Project;
use crate::world::World;

/// What the binary brings to a build.
pub struct Toolchain {
    pub script_engine: Component,
    pub plugin_engine: Component,
    /// The text of each file of `witmoot:host`.
    pub host_wit: &'static [&'static str],
    pub cache_dir: Option<PathBuf>,
}

impl Toolchain {
    /// A component of the world `witmoot:script/script`. None of the script runs.
    pub fn build_script(&self, source: &str) -> Result<Vec<u8>> {
        let mut engine = self.script_engine.workbench(self.cache_dir.clone(), |_| Ok(None))?;
        engine.embed(source)?;
        assemble::script(&engine.snapshot()?)
    }

    /// A component of the project's world, which is yet to be packed. The first of `wit` is the project's package.
    pub fn build_plugin(&self, folder: &Path, manifest: &str, wit: &[WitPackage]) -> Result<Vec<u8>> {
        let world = World::read(self.host_wit, wit)?;
        // The agents' engine has the parser, so no plugin has to carry one.
        let mut parser = self.script_engine.workbench(self.cache_dir.clone(), |_| Ok(None))?;
        let mut project = Project::open(folder, Box::new(move |path, source| parser.prepare_module(path, source)))?;
        let plan = plan::write(&world, manifest, project.entry()?)?;
        let read_module = move |path: &str| project.module(path).map_err(|error| format!("{error:#}"));
        let mut engine = self.plugin_engine.workbench(self.cache_dir.clone(), read_module)?;
        engine.load(&plan)?;
        assemble::plugin(&engine.snapshot()?, &glue::module(&world)?)
    }
}
