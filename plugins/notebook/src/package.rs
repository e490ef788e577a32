//! The `package.json` cell. Srcbook installs what it lists; here nothing can be installed.

use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use witmoot_sdk::serde_json;

pub(crate) const FILENAME: &str = "package.json";
pub(crate) const EMPTY: &str = "{\n  \"type\": \"module\",\n  \"dependencies\": {}\n}";

/// What the sandbox does itself. Srcbook lists the first two in every TypeScript notebook.
const NOT_NEEDED: [&str; 4] = ["tsx", "typescript", "@witmoot/sdk", "@thoughtbox/sdk"];

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    dependencies: BTreeMap<String, IgnoredAny>,
}

/// What keeps the notebook from running as its `package.json` intends.
pub(crate) fn problem(content: &str) -> Option<String> {
    let manifest: Manifest = match serde_json::from_str(content) {
        Ok(manifest) => manifest,
        Err(error) => return Some(format!("{FILENAME} is not valid: {error}.")),
    };
    let names = manifest.dependencies.keys().map(String::as_str);
    let needed: Vec<_> = names.filter(|name| !NOT_NEEDED.contains(name) && !name.starts_with("@types/")).collect();
    (!needed.is_empty()).then(|| {
        format!(
            "{FILENAME} lists npm packages, which cannot be installed or imported here: {}. \
             Put the code that you need in a cell, or call an operation on `tb`.",
            needed.join(", ")
        )
    })
}
