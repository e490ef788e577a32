//! Lists the files that a new project gets, for the crate to embed.

#![allow(clippy::print_stdout, reason = "standard output is how a build script talks to Cargo")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const EMBEDDED: [&str; 4] = ["plugins/Cargo.lock", "sdk/rust", "sdk/templates", "wit"];

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let mut entries = Vec::new();
    for name in EMBEDDED {
        println!("cargo::rerun-if-changed={}", root.join(name).display());
        collect(&root, name, &mut entries)?;
    }
    entries.sort();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("files.rs"), format!("&[{}]", entries.join(",\n")))?)
}

fn collect(root: &Path, name: &str, entries: &mut Vec<String>) -> std::io::Result<()> {
    let path = root.join(name);
    if !path.is_dir() {
        entries.push(format!("({name:?}, include_str!({path:?}))"));
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let child = entry?.file_name().to_string_lossy().into_owned();
        let is_stray = child.starts_with('.') && child != ".gitignore" || matches!(&*child, "target" | "node_modules");
        if !is_stray {
            collect(root, &format!("{name}/{child}"), entries)?;
        }
    }
    Ok(())
}
