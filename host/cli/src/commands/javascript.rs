//! `script build`, and building a JavaScript plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use witmoot_javascript::Toolchain;
use witmoot_runtime::Component;

use crate::output::write_component;
use crate::site::{self, SCRIPT_ENGINE, Site};
use crate::terminal::say;
use crate::{input, wit_files};

include!(concat!(env!("OUT_DIR"), "/javascript.rs"));

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile a script to a component, which `witmoot exec` and the execute tool can run
    Build {
        /// A JavaScript or TypeScript file, or - for standard input
        file: PathBuf,
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let Command::Build { file, output } = command;
    let source = input::decode(&file, &input::read(&file, site.config.limits()?.input)?)?;
    let component = toolchain().build_script(&source).with_context(|| format!("cannot build {}", file.display()))?;
    write_component(&output, &component)?;
    Ok(say(&format!("Built {} into {}", file.display(), output.display()))?)
}

/// Compiles the JavaScript plugin project in a folder to a component, which is yet to be packed.
pub(crate) fn build_plugin(folder: &Path) -> Result<Vec<u8>> {
    let manifest = input::read_text(&folder.join("plugin.toml"))?;
    let mut wit = wit_files::read(&[folder.join("wit")])?;
    wit.extend(witmoot_authoring::own_wit());
    toolchain().build_plugin(folder, &manifest, &wit)
}

fn toolchain() -> Toolchain {
    let cache_dir = site::cache_dir();
    Toolchain { script_engine: SCRIPT_ENGINE, plugin_engine: PLUGIN_ENGINE, host_wit: HOST_WIT, cache_dir }
}
