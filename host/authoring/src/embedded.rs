//! The SDK, the WIT and the templates, as they were when the binary was built.

use std::collections::BTreeMap;

use witmoot_catalog::WitPackage;

/// Each file's path in the repository, and its text.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// TypeScript declarations of the globals that a script sees.
pub const SCRIPT_GLOBALS: &str = include_str!("../../../sdk/js/globals.d.ts");

/// The WIT of the host and of the built-in plugins, whose types a plugin's own may use.
pub fn own_wit() -> Vec<WitPackage> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for (path, text) in under("wit/").filter(|(path, _)| path.ends_with(".wit")) {
        let folder = path.rsplit_once('/').map(|(folder, _)| folder);
        packages.entry(folder).or_default().push((path.to_owned(), text.to_owned()));
    }
    packages.into_values().map(WitPackage).collect()
}

/// The files whose paths start with `prefix`, each with the rest of its path.
pub(crate) fn under(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(move |(path, text)| Some((path.strip_prefix(prefix)?, *text)))
}
