//! The commands of a plugin's author.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Subcommand;
use witmoot_catalog::{Description, Package};
use witmoot_runtime::Plugins;

use crate::site::Site;
use crate::terminal::{count, say};
use crate::{input, wit_files};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Join a component, its manifest and its WIT into one plugin file
    Pack {
        component: PathBuf,
        #[arg(long, default_value = "plugin.toml", value_name = "FILE")]
        manifest: PathBuf,
        /// WIT source, for its doc comments; may be repeated
        #[arg(long, value_name = "DIR")]
        wit: Vec<PathBuf>,
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
}

pub(crate) fn run(_: &Site, command: Command) -> Result<()> {
    match command {
        Command::Pack { component, manifest, wit, output } => pack(&component, &manifest, &wit, &output),
    }
}

fn pack(component: &Path, manifest: &Path, wit: &[PathBuf], output: &Path) -> Result<()> {
    let (bytes, manifest) = (input::read(component, Plugins::MAX_PACKAGE_BYTES)?, input::read_text(manifest)?);
    let package = witmoot_catalog::pack(&bytes, &manifest, &wit_files::read(wit)?)
        .with_context(|| format!("cannot pack {}", component.display()))?;
    fs::write(output, &package).with_context(|| format!("cannot write {}", output.display()))?;
    let Description { manifest, operations, .. } = Package::read(&package)?.describe()?;
    let operations = count(operations.len() as u64, "operation", "operations");
    Ok(say(&format!("Packed {} {}, with {operations}, into {}", manifest.name, manifest.version, output.display()))?)
}
