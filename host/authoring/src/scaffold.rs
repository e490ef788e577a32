//! Writes a new project.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use heck::{ToLowerCamelCase, ToSnakeCase};
use witmoot_catalog::Manifest;

use crate::project::SDK_FOLDER;
use crate::{Language, embedded};

/// The bindings have a module with the plugin's name. `guest` is one that wit-bindgen keeps for itself.
const NOT_RUST_MODULES: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen guest if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// A path below the folder that is being written, and its text.
type NewFile = (String, String);

/// Makes a project in `dir`, which must be empty or not exist. Returns the name of its first operation.
pub fn create(dir: &Path, name: &str, language: Language) -> Result<String> {
    check_name(name, language)?;
    let is_free = dir.symlink_metadata().is_err() || fs::read_dir(dir).is_ok_and(|mut inside| inside.next().is_none());
    ensure!(is_free, "{} already exists; choose another name, or another folder with --dir", dir.display());

    let mut files = template(name, language);
    ensure!(!files.is_empty(), "this build of Witmoot has no template for {language:?}");
    files.extend(sdk(language).map(|(path, text)| (format!("{SDK_FOLDER}/{path}"), text)));
    if language == Language::Rust {
        // The versions that this SDK was tested with. Cargo drops the rest on the first build.
        files.extend(embedded::under("plugins/Cargo.lock").map(|(_, text)| ("Cargo.lock".into(), text.into())));
    }
    write(dir, files)?;
    Ok(format!("{}.hello", name.to_lower_camel_case()))
}

/// Gives a Rust project that uses a copy of the SDK, and has none, this binary's.
pub(crate) fn restore_sdk(dir: &Path) -> Result<()> {
    let (folder, manifest) = (dir.join(SDK_FOLDER), fs::read_to_string(dir.join("Cargo.toml")).unwrap_or_default());
    if folder.exists() || !manifest.contains(&format!("\"{SDK_FOLDER}/sdk/rust\"")) {
        return Ok(());
    }
    // Renamed into place, as half a copy would never be completed.
    let staging = tempfile::tempdir_in(dir).with_context(|| format!("cannot write in {}", dir.display()))?;
    write(&staging.path().join(SDK_FOLDER), sdk(Language::Rust).collect())?;
    fs::rename(staging.path().join(SDK_FOLDER), &folder).with_context(|| format!("cannot write {}", folder.display()))
}

fn check_name(name: &str, language: Language) -> Result<()> {
    let manifest = format!("name = {}\nversion = \"0.1.0\"\ndescription = \"\"", serde_json::to_string(name)?);
    Manifest::parse(&manifest).with_context(|| format!("{name:?} cannot name a plugin"))?;
    let is_keyword = language == Language::Rust && NOT_RUST_MODULES.split(' ').any(|word| word == name);
    ensure!(!is_keyword, "`{name}` cannot name a Rust module; choose another name, such as `my-{name}`");
    Ok(())
}

fn template(name: &str, language: Language) -> Vec<NewFile> {
    let is_wit_keyword = wit_parser::Resolve::new().push_source("name.wit", &format!("package a:{name};")).is_err();
    let fill = |text: &str| {
        text.replace("{{name}}", name)
            .replace("{{camel_name}}", &name.to_lower_camel_case())
            .replace("{{snake_name}}", &name.to_snake_case())
            .replace("{{wit_name}}", &format!("{}{name}", if is_wit_keyword { "%" } else { "" }))
    };
    // Under their own names, git and Cargo would act on these in Witmoot's repository.
    let real_path = |path: &str| match path {
        "gitignore" => ".gitignore".into(),
        _ => fill(path.strip_suffix(".in").unwrap_or(path)),
    };
    let folder = match language {
        Language::Rust => "sdk/templates/rust/",
        Language::JavaScript => "sdk/templates/js/",
    };
    embedded::under(folder).map(|(path, text)| (real_path(path), fill(text))).collect()
}

fn sdk(language: Language) -> impl Iterator<Item = NewFile> {
    let wit = embedded::under("wit/").map(|(path, text)| (format!("wit/{path}"), text.to_owned()));
    let crates = embedded::under("sdk/rust/").filter(move |_| language == Language::Rust).map(|(path, text)| {
        // A manifest names its workspace in Witmoot's repository, which the copy is no part of.
        let is_kept = |line: &&str| !(path.ends_with("Cargo.toml") && line.starts_with("workspace = "));
        (format!("sdk/rust/{path}"), text.split_inclusive('\n').filter(is_kept).collect())
    });
    wit.chain(crates)
}

fn write(dir: &Path, files: Vec<NewFile>) -> Result<()> {
    files.into_iter().try_for_each(|(path, text)| {
        let path = dir.join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))
    })
}
