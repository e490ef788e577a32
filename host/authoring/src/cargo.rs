//! Compiles a Rust project to a component.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use crate::scaffold;

const TARGET: &str = "wasm32-wasip2";

/// What Cargo reports of each crate that it has built.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

/// Cargo's progress and diagnostics go to standard error.
pub fn build_rust(dir: &Path) -> Result<Vec<u8>> {
    scaffold::restore_sdk(dir)?;
    // Run from the project, so that its toolchain file and Cargo configuration apply.
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--release", "--target", TARGET, "--message-format", "json-render-diagnostics"]);
    if let Some(target_dir) = env::var_os("CARGO_TARGET_DIR").filter(|folder| !folder.is_empty()) {
        cargo.env("CARGO_TARGET_DIR", std::path::absolute(target_dir)?);
    }
    check_target(dir)?;
    let built = cargo.current_dir(dir).stderr(Stdio::inherit()).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(
            "`cargo` is not on PATH; install Rust from https://rustup.rs, then run `rustup target add {TARGET}`"
        ),
        _ => anyhow!("cannot run cargo: {error}"),
    })?;
    if !built.status.success() {
        bail!("Cargo could not build {}; the cause is above", dir.display());
    }

    let manifest = fs::canonicalize(dir.join("Cargo.toml"))?;
    let is_ours = |artifact: &Artifact| fs::canonicalize(&artifact.manifest_path).is_ok_and(|path| path == manifest);
    let artifacts = built.stdout.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice::<Artifact>);
    let mut files = artifacts.filter(is_ours).flat_map(|artifact| artifact.filenames);
    let component = files.find(|file| file.extension().is_some_and(|extension| extension == "wasm"));
    let component = component.with_context(|| {
        format!("the crate builds no component; add `crate-type = [\"cdylib\"]` under [lib] in {}", manifest.display())
    })?;
    fs::read(&component).with_context(|| format!("cannot read {}", component.display()))
}

/// Without the target, Cargo would first build every macro, and then fail in each dependency.
fn check_target(dir: &Path) -> Result<()> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    match rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(dir).output() {
        Ok(printed) if printed.status.success() && !Path::new(str::from_utf8(&printed.stdout)?.trim()).is_dir() => {
            bail!("Rust's {TARGET} target is missing; run `rustup target add {TARGET}`")
        }
        // Cargo says best what else is wrong with a toolchain.
        _ => Ok(()),
    }
}
