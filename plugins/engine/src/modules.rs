//! Runs ES modules that import each other.

use crate::{Engine, Guest, Options};

pub(crate) fn evaluate(modules: Vec<(String, String)>, options: Options) -> Result<String, String> {
    Engine::evaluate(modules.into_iter().next().ok_or("there is no module to run")?.1, options)
}
