//! How another program starts this one, so that it finds the same store with no PATH and none of our variables.

use std::path::Path;

use anyhow::{Context, Result};
use witmoot_runtime::sandbox::quote;

use crate::site::{Site, cache_dir, variable};

pub(crate) struct Launch {
    pub(super) program: String,
    pub(super) args: Vec<String>,
    pub(super) env: Vec<(&'static str, String)>,
}

impl Launch {
    /// It names the project only if the user did.
    pub(crate) fn of(site: &Site) -> Result<Self> {
        let program = spelled(&std::env::current_exe().context("cannot find where this program is")?)?;
        crate::storage::warn_unless_configured(site)?;
        let (mut args, mut env) = (Vec::new(), Vec::new());
        if variable("WITMOOT_HOME").is_some() {
            env.push(("WITMOOT_HOME", spelled(site.home.path())?));
        }
        if let Some(cache) = variable("WITMOOT_CACHE_DIR").and_then(|_| cache_dir()) {
            env.push(("WITMOOT_CACHE_DIR", spelled(&cache)?));
        }
        match site.chosen_project()? {
            Some(project) if site.board_store().is_some() || variable("WITMOOT_DIR").is_some() => {
                env.push(("WITMOOT_DIR", spelled(&project.dir)?));
            }
            Some(project) => args.extend(["--project".to_owned(), project.name]),
            None => {}
        }
        Ok(Self { program, args, env })
    }

    /// A `board` command. That word comes first, where the binary takes it under any of its names.
    pub(crate) fn in_shell(&self, more: &[&str]) -> String {
        let variables = self.env.iter().map(|(name, value)| format!("{name}={}", quote(value)));
        let words = [self.program.as_str(), "board"].into_iter().chain(self.args.iter().map(String::as_str));
        let words = words.chain(more.iter().copied());
        variables.chain(words.map(quote)).collect::<Vec<_>>().join(" ")
    }
}

pub(super) fn spelled(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let text = path.to_str().with_context(|| format!("{} is not UTF-8, so no client can name it", path.display()))?;
    Ok(text.to_owned())
}
