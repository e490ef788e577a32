//! Builds the console with Vite, and lists its files for the library to embed.

#![allow(clippy::print_stdout, reason = "standard output is how a build script talks to Cargo")]

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const INPUTS: &[&str] = &["index.html", "package-lock.json", "public", "src", "vite.config.ts", "../../docs"];
const NO_NODE: &str = "building the console needs Node 20.19 or later, with npm: install it from https://nodejs.org";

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
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed={input}"));
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let built = out.join("console");
    install_packages()?;
    let mut vite = Command::new("node");
    run(vite.args(["node_modules/vite/bin/vite.js", "build", "--emptyOutDir", "--outDir"]).arg(&built))?;

    let mut files = Vec::new();
    list(&built, "", &mut files)?;
    files.sort();
    Ok(fs::write(out.join("files.rs"), format!("&[{}]", files.join(",\n")))?)
}

/// `.ci/setup` keeps the same copy of the lock file, so neither installs again after the other.
fn install_packages() -> Result<()> {
    const INSTALLED: &str = "node_modules/.installed-lock.json";
    let wanted = fs::read("package-lock.json")?;
    if fs::read(INSTALLED).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    run(npm.args(["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]))?;
    Ok(fs::write(INSTALLED, wanted)?)
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status().context(NO_NODE)?;
    ensure!(status.success(), "the console did not build; the cause is above. Note that {NO_NODE}");
    Ok(())
}

/// Adds the Rust expression that embeds each file under `folder`.
fn list(folder: &Path, prefix: &str, files: &mut Vec<String>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        match path.is_dir() {
            true => list(&path, &format!("{name}/"), files)?,
            false => files.push(format!("({name:?}, include_bytes!({path:?}))")),
        }
    }
    Ok(())
}
