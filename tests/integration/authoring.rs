//! A plugin author's commands, with the real toolchains: Cargo, componentize-py and tsc.

mod dev;
mod projects;
mod stock;
mod testing;
mod types;

use std::fs;
use std::path::Path;

use crate::harness::{Witmoot, repository};

/// Rust projects share one target folder, so that their dependencies compile once. Each needs a name of its own.
fn author() -> Witmoot {
    Witmoot::new().with("CARGO_TARGET_DIR", &format!("{}/authoring", env!("CARGO_TARGET_TMPDIR")))
}

#[track_caller]
fn edit(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "expected {old:?} in: {text}");
    fs::write(file, text.replacen(old, new, 1)).unwrap();
}

/// Writes out the examples of one section of the manual: each code block that starts with its path, in a comment.
#[track_caller]
fn copy_from_manual(heading: &str, dir: &Path, expected_files: usize) {
    let manual = fs::read_to_string(repository().join("docs/plugins.md")).unwrap();
    let section = manual.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let blocks = section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    let files: Vec<_> = blocks
        .filter_map(|code| Some((code.lines().next()?.strip_prefix(['/', '#'])?.trim_start_matches(['/', ' ']), code)))
        .collect();
    assert_eq!(files.len(), expected_files, "{section}");
    for (path, code) in files {
        fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
        fs::write(dir.join(path), code).unwrap();
    }
}
