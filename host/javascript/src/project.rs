//! The modules of a plugin's project. Only those that are imported get into the component.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use witmoot_catalog::decode_text;

/// The first that exists is the entry.
const ENTRIES: [&str; 6] = ["index.js", "index.mjs", "index.ts", "src/index.js", "src/index.mjs", "src/index.ts"];
const EXTENSIONS: [&str; 5] = ["js", "mjs", "ts", "mts", "json"];
/// For all of a plugin's modules together. Large bundles are a few MiB.
const MAX_SOURCE_BYTES: usize = 16 << 20;

/// Takes a path and its source, and gives plain JavaScript.
type Parser = Box<dyn FnMut(&str, &str) -> Result<String> + Send>;

pub(crate) struct Project {
    folder: PathBuf,
    parser: Parser,
    bytes_left: usize,
}

impl Project {
    pub(crate) fn open(folder: &Path, parser: Parser) -> Result<Self> {
        let folder = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        Ok(Self { folder, parser, bytes_left: MAX_SOURCE_BYTES })
    }

    pub(crate) fn entry(&self) -> Result<&'static str> {
        let entry = ENTRIES.into_iter().find(|entry| self.folder.join(entry).is_file());
        entry.with_context(|| format!("the project has no entry module; add one of {}", ENTRIES.join(", ")))
    }

    /// The module at a path, as JavaScript. The path is the author's code's to choose, so it is not trusted.
    pub(crate) fn module(&mut self, path: &str) -> Result<Option<String>> {
        let Ok(file) = self.folder.join(path).canonicalize() else { return Ok(None) };
        ensure!(file.starts_with(&self.folder), "{path} leads outside the project's folder; copy or bundle it in");
        if !file.is_file() {
            return Ok(None);
        }
        let is_module = file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known));
        ensure!(is_module, "{path} cannot be imported; a module's name ends in .{}", EXTENSIONS.join(", ."));
        let source = self.read(&file).with_context(|| format!("cannot read {path}"))?;
        if !path.ends_with(".json") {
            return (self.parser)(path, &source).map(Some);
        }
        serde_json::from_str::<serde::de::IgnoredAny>(&source).with_context(|| format!("{path} is not JSON"))?;
        Ok(Some(format!("export default JSON.parse({});", serde_json::to_string(&source)?)))
    }

    fn read(&mut self, file: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        File::open(file)?.take(self.bytes_left as u64 + 1).read_to_end(&mut bytes)?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len()).with_context(|| {
            format!("the plugin's modules pass the limit of {} MiB in all; import less", MAX_SOURCE_BYTES >> 20)
        })?;
        Ok(decode_text(&bytes)?)
    }
}
