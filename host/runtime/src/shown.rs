//! What of the catalog a caller is shown: with a token, only what it may call.

use witmoot_catalog::{Content, Prompt, Resource};

use crate::plugin::{Registry, hint};
use crate::{Caller, Failure, Host, matches_pattern};

/// These may read files.
impl Host {
    pub fn prompts(&self, caller: &Caller) -> Result<Vec<Prompt>, Failure> {
        Ok(self.0.registry()?.prompts_for(caller))
    }

    /// Templates too.
    pub fn resources(&self, caller: &Caller) -> Result<Vec<Resource>, Failure> {
        Ok(self.0.registry()?.resources_for(caller))
    }

    pub fn operation_names(&self, caller: &Caller) -> Result<Vec<String>, Failure> {
        Ok(self.0.registry()?.shown_to(caller).map(|target| target.operation().name.clone()).collect())
    }

    /// For the operator, if a pattern matches no operation. It may be meant for a plugin that is yet to be installed.
    pub fn pattern_warning(&self, pattern: &str) -> Result<Option<String>, Failure> {
        let registry = self.0.registry()?;
        let names: Vec<_> = registry.operations().iter().map(|target| &*target.operation().name).collect();
        Ok((!names.iter().any(|name| matches_pattern(pattern, name))).then(|| {
            let hint = if pattern.contains('*') {
                "a pattern is like 'files.*'".into()
            } else {
                hint::for_operation(pattern, &names)
            };
            format!("'{pattern}' matches no operation that is installed; {hint}")
        }))
    }
}

impl Registry {
    pub(crate) fn prompts_for(&self, caller: &Caller) -> Vec<Prompt> {
        let all = self.gather(|manifest| manifest.prompts().collect());
        all.into_iter().filter(|prompt| self.shows(caller, &prompt.plugin, &prompt.content)).collect()
    }

    pub(crate) fn resources_for(&self, caller: &Caller) -> Vec<Resource> {
        let all = self.gather(|manifest| manifest.resources().collect());
        all.into_iter().filter(|resource| self.shows(caller, &resource.plugin, &resource.content)).collect()
    }

    /// A document goes with the operation behind it, or else with any of its plugin's.
    fn shows(&self, caller: &Caller, plugin: &str, content: &Content) -> bool {
        caller.sees_all()
            || match content {
                Content::Call { operation, .. } => {
                    self.resolve(operation).is_ok_and(|it| caller.may_see(it.operation()))
                }
                _ => self.plugin(plugin).and_then(Result::ok).is_some_and(|plugin| {
                    let operations = &plugin.description.operations;
                    operations.is_empty() || operations.iter().any(|operation| caller.may_see(operation))
                }),
            }
    }
}
