//! The operator's grants, the ceiling over all plugins, and secrets.

use std::sync::LazyLock;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use witmoot_catalog::{Access, Permissions};
use witmoot_store::{self as store, Collection, Draft, Records};

use super::change::Change;
use super::{Plugin, Plugins, system};
use crate::sandbox::GuestPath;
use crate::{Choices, Grants};

const ONLY_KEY: &str = "all";

pub(super) static CEILING: LazyLock<Collection> = LazyLock::new(|| system::collection("ceiling", &["choices"]));

#[derive(Deserialize, Serialize)]
struct Ceiling {
    choices: Choices,
}

pub(super) fn read_ceiling(records: &mut Records) -> store::Result<Choices> {
    Ok(system::read_one(records, &CEILING, ONLY_KEY)?.map(|Ceiling { choices }| choices).unwrap_or_default())
}

impl Plugins<'_> {
    pub fn grants(&self, name: &str) -> Result<Grants> {
        let plugin = self.host.registry()?.slot(name)?.load().map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
        Ok(plugin.grants.clone())
    }

    /// Amends the choices for a plugin, or with none goes back to what installing it approved.
    pub fn choose(&self, name: &str, choices: Option<&Choices>) -> Result<()> {
        self.edit("plugin.grant", name, |slot, record| {
            match choices {
                Some(choices) => {
                    let plugin = slot.load().map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
                    check_asked(&plugin, choices)?;
                    record.choices.amend(choices);
                }
                None => record.choices = Choices::default(),
            }
            Ok(format!("Changed the grants of {}: {}", record.name, describe(choices)))
        })
    }

    pub fn ceiling(&self) -> Result<Choices> {
        Ok(self.host.registry()?.ceiling.clone())
    }

    /// Amends the ceiling, or with none lifts it.
    pub fn set_ceiling(&self, choices: Option<&Choices>) -> Result<()> {
        ensure!(
            choices.is_none_or(|choices| choices.paths.is_none()),
            "the ceiling takes no paths; narrow each plugin"
        );
        self.change("plugin.ceiling", |registry| {
            let mut amended = choices.map(|_| registry.ceiling.clone()).unwrap_or_default();
            amended.amend(choices.unwrap_or(&Choices::default()));
            let change = Change::new(format!("Changed the ceiling: {}", describe(choices)));
            Ok(if amended == registry.ceiling {
                change
            } else {
                change.put(&CEILING, ONLY_KEY, &Ceiling { choices: amended })
            })
        })
    }

    /// With no value, it is removed. The ledger gets only its name.
    pub fn set_secret(&self, name: &str, value: Option<&str>) -> Result<()> {
        let (system, secrets) = (self.host.stores.get(&self.host.home.system())?, self.host.home.secrets());
        let (command, verb) = match value {
            Some(value) => secrets.set(name, value).map(|()| ("secret.set", "Set")),
            None => secrets.remove(name).map(|()| ("secret.remove", "Removed")),
        }
        .map_err(Error::msg)?;
        let draft = Draft::command(self.operator.stamp(), command, format!("{verb} the secret {name}"));
        Ok(system.transact(|transaction| transaction.finish(draft.clone()))?)
    }
}

impl Plugin {
    /// The end of a denial: the commands that would allow what was refused.
    pub(crate) fn how_to_grant(
        &self,
        flag: &str,
        choice: impl Fn(&Choices) -> Option<bool>,
        by_default: bool,
    ) -> String {
        let lacks_grant = !choice(&self.grants.chosen).unwrap_or(by_default);
        let grant = lacks_grant.then(|| format!("`witmoot plugin grant {} {flag}`", self.name()));
        let ceiling =
            (choice(&self.grants.ceiling) == Some(false)).then(|| format!("`witmoot plugin ceiling allow {flag}`"));
        format!("the operator would have to run {}", Vec::from_iter(grant.into_iter().chain(ceiling)).join(" and "))
    }
}

/// A grant cannot go beyond the manifest, and one that seemed to would mislead. Nor can a misspelt
/// denial pass for one that holds.
fn check_asked(plugin: &Plugin, choices: &Choices) -> Result<()> {
    let Permissions { files, command, secrets, model, catalog, .. } = &plugin.description.manifest.permissions;
    let origins = &plugin.grants.asked_origins;
    let unasked_origins = choices.network.iter().find(|(chosen, _)| !origins.iter().any(|asked| asked.meets(chosen)));
    let unasked = [
        (choices.read_files == Some(true) && files.is_none()).then(|| "files = \"read\"".into()),
        (choices.write_files == Some(true) && *files != Some(Access::ReadWrite))
            .then(|| "files = \"read-write\"".into()),
        (choices.command == Some(true) && !command).then(|| "command = true".into()),
        (choices.model == Some(true) && !model).then(|| "model = true".into()),
        (choices.catalog == Some(true) && !catalog).then(|| "catalog = true".into()),
        choices.secrets.keys().find(|name| !secrets.contains(name)).map(|name| format!("secrets = [{name:?}]")),
        unasked_origins.map(|(chosen, _)| format!("network = [\"{chosen}\"]")),
    ];
    if let Some(line) = unasked.into_iter().flatten().next() {
        bail!("`{}` does not ask for that: its manifest has no `{line}` under [permissions]", plugin.name());
    } else if let Some(path) = choices.paths.iter().flatten().find(|path| GuestPath::parse(path).is_none()) {
        bail!("{path:?} is not a path as plugins see it; start it with /workspace, /project or /host, and use no `..`");
    }
    Ok(())
}

fn describe(choices: Option<&Choices>) -> String {
    let serde_json::Value::Object(mut fields) = serde_json::json!(choices) else {
        return "back to the defaults".into();
    };
    fields.retain(|_, value| !matches!(value.to_string().as_str(), "null" | "[]" | "{}"));
    serde_json::Value::from(fields).to_string()
}
