//! The real embedding models. They are pulled once, into the tools folder of `.ci/setup`, and shared by all tests.

use std::path::PathBuf;
use std::sync::Mutex;

use crate::harness::Witmoot;

pub(crate) const ENGLISH: &str = "all-MiniLM-L6-v2";
pub(crate) const MULTILINGUAL: &str = "paraphrase-multilingual-MiniLM-L12-v2";

impl Witmoot {
    pub(crate) fn with_model(self, name: &str) -> Self {
        folder_of(name);
        self.with("WITMOOT_EMBED_DIR", shelf().to_str().unwrap()).with("WITMOOT_EMBED_MODEL", name)
    }
}

/// Pulls the model if it is not there.
pub(crate) fn folder_of(name: &str) -> PathBuf {
    static PULLING: Mutex<()> = Mutex::new(());
    let (_alone, folder) = (PULLING.lock(), shelf().join(format!("sentence-transformers+{name}")));
    if !folder.is_dir() {
        Witmoot::new().with("WITMOOT_EMBED_DIR", shelf().to_str().unwrap()).ok(&["model", "pull", name]);
    }
    folder
}

fn shelf() -> PathBuf {
    let named = std::env::var_os("XDG_CACHE_HOME").filter(|cache| !cache.is_empty());
    named.map_or_else(|| dirs::home_dir().unwrap().join(".cache"), PathBuf::from).join("witmoot-tools/models")
}
