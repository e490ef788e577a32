//! From a project or a component to a plugin file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use witmoot_authoring::{Language, Project};
use witmoot_catalog::{Description, Manifest, Package};
use witmoot_runtime::Plugins;

use crate::commands::javascript;
use crate::output::write_component;
use crate::terminal::{count, say};
use crate::{input, wit_files};

pub(super) struct Packed {
    pub(super) bytes: Vec<u8>,
    pub(super) description: Description,
}

impl Packed {
    pub(super) fn build(project: &Project) -> Result<Self> {
        let (dir, manifest) = (project.dir(), project.manifest_file());
        // A mistake here should not have to wait for the compiler.
        Manifest::parse(&input::read_text(&manifest)?).with_context(|| manifest.display().to_string())?;
        let component = match project.language() {
            Language::Rust => witmoot_authoring::build_rust(dir)?,
            Language::JavaScript => javascript::build_plugin(dir)?,
        };
        Self::new(dir, &component, &manifest, project.wit_folder().as_slice())
    }

    /// `source` is where the component came from, for an error to name.
    pub(super) fn new(source: &Path, component: &[u8], manifest: &Path, wit: &[PathBuf]) -> Result<Self> {
        let (manifest, mut documented) = (input::read_text(manifest)?, witmoot_authoring::own_wit());
        documented.extend(wit_files::read(wit)?);
        let packed = witmoot_catalog::pack(component, &manifest, &documented).map_err(Into::into).and_then(Self::read);
        packed.with_context(|| format!("cannot pack {}", source.display()))
    }

    pub(super) fn read(bytes: Vec<u8>) -> Result<Self> {
        let limit = Plugins::MAX_PACKAGE_BYTES;
        ensure!(bytes.len() <= limit, "the plugin is larger than the {} MiB that can be installed", limit >> 20);
        Ok(Self { description: Package::read(&bytes)?.describe()?, bytes })
    }

    pub(super) fn name(&self) -> &str {
        &self.description.manifest.name
    }

    pub(super) fn save(&self, output: &Path) -> Result<()> {
        write_component(output, &self.bytes)?;
        let Description { manifest: Manifest { name, version, .. }, operations, .. } = &self.description;
        let operations = count(operations.len() as u64, "operation", "operations");
        Ok(say(&format!("Packed {name} {version}, with {operations}, into {}", output.display()))?)
    }
}
