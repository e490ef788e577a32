//! Builds the built-in components for WebAssembly, packs them, and lists them for the binary to embed.

#![allow(clippy::print_stdout, reason = "standard output is how a build script talks to Cargo")]

mod toolchain;
#[path = "../src/wit_files.rs"]
mod wit_files;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-wasip2";

fn main() -> ExitCode {
    match embed() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn embed() -> Result<()> {
    let crate_dir = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let (root, out) = (crate_dir.join("../.."), PathBuf::from(env::var("OUT_DIR")?));
    let built_in = built_in(&root)?;
    let crates = built_in
        .iter()
        .map(String::as_str)
        .chain(["engine", "plugin-engine", "Cargo.toml", "Cargo.lock"])
        .map(|name| format!("plugins/{name}"));
    for input in crates.chain(["sdk".into(), "wit".into()]) {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    // OUT_DIR is TARGET_DIR/PROFILE/build/PACKAGE/out. Every profile shares the guests' folder.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("guests");
    build_guests(&root, &built_in, &target_dir)?;
    let built = |name: &str| fs::read(target_dir.join(TARGET).join("release").join(format!("{name}.wasm")));

    // All of them for each, as one may import another.
    let folders = built_in.iter().map(String::as_str).chain(["host"]).map(|name| root.join("wit").join(name));
    let wit = wit_files::read(&folders.collect::<Vec<_>>())?;
    let mut plugins = Vec::new();
    for name in &built_in {
        let manifest = witmoot_catalog::decode_text(&fs::read(root.join("plugins").join(name).join("plugin.toml"))?)?;
        let package =
            witmoot_catalog::pack(&built(name)?, &manifest, &wit).with_context(|| format!("cannot pack {name}"))?;
        plugins.push(component(&out, name, &package)?);
    }
    let engine = component(&out, "engine", &built("witmoot_engine")?)?;
    let list = format!(
        "pub(crate) static SCRIPT_ENGINE: Component = {engine};\npub(crate) static BUILT_IN: &[Component] = &[{}];\n",
        plugins.join(", ")
    );
    fs::write(out.join("components.rs"), list)?;

    let plugin_engine = component(&out, "plugin-engine", &built("witmoot_plugin_engine")?)?;
    let host_wit = wit_files::read(&[root.join("wit/host")])?;
    let host_wit: Vec<_> = host_wit.iter().flat_map(|package| &package.0).map(|(_, text)| text).collect();
    let javascript =
        format!("static PLUGIN_ENGINE: Component = {plugin_engine};\nstatic HOST_WIT: &[&str] = &{host_wit:?};\n");
    Ok(fs::write(out.join("javascript.rs"), javascript)?)
}

/// A plugin is built in if its WIT is among ours.
fn built_in(root: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root.join("wit"))? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| root.join("plugins").join(name).join("plugin.toml").is_file());
    names.sort();
    Ok(names)
}

fn build_guests(root: &Path, built_in: &[String], target_dir: &Path) -> Result<()> {
    toolchain::check_target(TARGET)?;
    let mut cargo = std::process::Command::new(env::var("CARGO")?);
    cargo.args(["build", "--release", "--target", TARGET]);
    cargo.args(["--package", "witmoot-engine", "--package", "witmoot-plugin-engine"]);
    cargo.args(built_in.iter().flat_map(|name| ["--package", name]));
    cargo.arg("--manifest-path").arg(root.join("plugins/Cargo.toml")).arg("--target-dir").arg(target_dir);
    // These are meant for the host: its linker flags, clippy, and the like.
    let for_the_host =
        ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_INCREMENTAL", "CC", "CFLAGS", "AR"];
    for variable in for_the_host {
        cargo.env_remove(variable);
    }
    let compiler = toolchain::c_compiler();
    cargo.envs(compiler.iter().flatten().cloned());
    ensure!(
        cargo.status()?.success(),
        match compiler {
            Some(_) => "the built-in components did not build; the cause is above",
            None => toolchain::NO_C_COMPILER,
        }
    );
    Ok(())
}

/// Saves a component, and returns the Rust expression that embeds it.
fn component(out: &Path, name: &str, bytes: &[u8]) -> Result<String> {
    let (path, digest) = (out.join(format!("{name}.wasm")), witmoot_catalog::digest(bytes));
    fs::write(&path, bytes)?;
    Ok(format!("Component {{ name: {name:?}, digest: {digest:?}, bytes: include_bytes!({path:?}) }}"))
}
