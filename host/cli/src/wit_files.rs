//! Reads WIT source from disk.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use witmoot_catalog::{WitPackage, decode_text};

/// Each path is a `.wit` file or a package's folder, which may have others in its `deps`.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<WitPackage>> {
    let mut packages = Vec::new();
    for path in paths {
        let package = read_package(path)?;
        ensure!(!package.0.is_empty(), "there is no .wit file in {}", path.display());
        packages.push(package);
        for dependency in list(&path.join("deps")).unwrap_or_default() {
            packages.extend(Some(read_package(&dependency)?).filter(|package| !package.0.is_empty()));
        }
    }
    Ok(packages)
}

fn read_package(path: &Path) -> Result<WitPackage> {
    let files = if path.is_file() { vec![path.to_owned()] } else { list(path)? };
    let is_wit = |file: &PathBuf| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wit"));
    let read_file = |file: PathBuf| {
        let text = fs::read(&file).map_err(anyhow::Error::from).and_then(|bytes| Ok(decode_text(&bytes)?));
        Ok((file.display().to_string(), text.with_context(|| format!("cannot read {}", file.display()))?))
    };
    files.into_iter().filter(is_wit).map(read_file).collect::<Result<_>>().map(WitPackage)
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
