//! `config.toml` in the home, and the variables that override it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use toml::{Spanned, Table, Value};
use witmoot_runtime::{Home, Limits};

use crate::input;

const SECTIONS: [&str; 9] = ["embed", "jobs", "limits", "models", "oidc", "replay", "server", "store", "telemetry"];

/// The file is read when a section is asked for.
#[derive(Clone)]
pub(crate) struct Config(PathBuf);

impl Config {
    pub(crate) fn of(home: &Home) -> Self {
        Self(home.config_file())
    }

    pub(crate) fn limits(&self) -> Result<Limits> {
        let mut limits = Limits::default();
        for (name, value) in self.table("limits")? {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            limits.set(&name, &text).map_err(Error::msg).with_context(|| self.0.display().to_string())?;
        }
        for (variable, name, text) in variables("limit") {
            limits.set(&name, &text).map_err(Error::msg).context(variable)?;
        }
        Ok(limits)
    }

    /// `T` needs a default for every field.
    pub(crate) fn section<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let read = |table: &Table| {
            table.clone().try_into::<T>().map_err(|error| anyhow!("{}", error.to_string().trim().replace('\n', " ")))
        };
        let mut table = self.table(name)?;
        read(&table).with_context(|| format!("[{name}] in {}", self.0.display()))?;
        for (variable, key, text) in variables(name) {
            let key = key.to_lowercase().replace('_', "-");
            // A variable is only text, so it is tried as each type in turn.
            let list = Value::from(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>());
            let mut readings = [text.parse().ok(), Some(list)].into_iter().flatten();
            table.insert(key.clone(), text.as_str().into());
            if let Err(error) = read(&table)
                && !readings.any(|value| table.insert(key.clone(), value).is_some() && read(&table).is_ok())
            {
                return Err(error.context(variable));
            }
        }
        read(&table)
    }

    fn table(&self, section: &str) -> Result<Table> {
        if !self.0.exists() {
            return Ok(Table::new());
        }
        let file = self.0.display();
        let text = input::read_text(&self.0)?;
        let whole: BTreeMap<Spanned<String>, Value> = witmoot_catalog::parse_toml(&text).context(file.to_string())?;
        let mut wanted = Table::new();
        for (name, value) in whole {
            let (line, name) =
                (text.bytes().take(name.span().start).filter(|byte| *byte == b'\n').count() + 1, name.into_inner());
            match value {
                _ if !SECTIONS.contains(&name.as_str()) => {
                    let sections = SECTIONS.join("], [");
                    bail!("{file}: line {line}: unknown field `{name}`; put each setting under one of [{sections}]")
                }
                Value::Table(table) if name == section => wanted = table,
                Value::Table(_) => {}
                _ => bail!("{file}: line {line}: `{name}` is a section; write [{name}], and its settings below that"),
            }
        }
        Ok(wanted)
    }
}

/// Each `WITMOOT_SECTION_KEY` that is set, with its key and its value.
fn variables(section: &str) -> impl Iterator<Item = (String, String, String)> {
    let prefix = format!("WITMOOT_{}_", section.to_uppercase());
    std::env::vars_os().filter(|(_, value)| !value.is_empty()).filter_map(move |(variable, value)| {
        let variable = variable.to_string_lossy().into_owned();
        let key = variable.strip_prefix(&prefix)?.to_owned();
        Some((variable, key, value.to_string_lossy().into_owned()))
    })
}
