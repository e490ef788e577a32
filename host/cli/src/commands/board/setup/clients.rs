//! The MCP clients, and where each keeps its configuration.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::site::variable;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Client {
    ClaudeCode,
    Cursor,
    Codex,
    Gemini,
    Vscode,
    Windsurf,
    Json,
}

/// What shows that a project is used with a client. The first match wins.
const MARKERS: [(&str, Client); 6] = [
    (".claude", Client::ClaudeCode),
    (".cursor", Client::Cursor),
    (".codex", Client::Codex),
    (".gemini", Client::Gemini),
    (".windsurf", Client::Windsurf),
    (".vscode/mcp.json", Client::Vscode),
];

impl Client {
    pub(super) fn detect(project: &Path) -> Self {
        MARKERS.iter().find(|(marker, _)| project.join(marker).exists()).map_or(Self::Json, |(_, client)| *client)
    }

    pub(super) fn id(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub(super) fn agent(self) -> String {
        if self == Self::Json { "claude".into() } else { self.id() }
    }

    /// The key under which it lists its servers.
    pub(super) fn servers(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            _ => "mcpServers",
        }
    }

    /// Codex and Gemini read a project's file only where the user trusts it, so one is used only if it is there.
    pub(super) fn file(self, project: &Path) -> Result<PathBuf> {
        let at_home = |name: &str| dirs::home_dir().map(|home| home.join(name)).context("you have no home folder");
        let existing = |name: &str| Some(project.join(name)).filter(|file| file.exists());
        match self {
            Self::ClaudeCode | Self::Json => Ok(project.join(".mcp.json")),
            Self::Cursor => Ok(project.join(".cursor/mcp.json")),
            Self::Vscode => Ok(project.join(".vscode/mcp.json")),
            Self::Windsurf => at_home(".codeium/windsurf/mcp_config.json"),
            Self::Gemini => existing(".gemini/settings.json").map_or_else(|| at_home(".gemini/settings.json"), Ok),
            Self::Codex => existing(".codex/config.toml")
                .or_else(|| variable("CODEX_HOME").map(|home| Path::new(&home).join("config.toml")))
                .map_or_else(|| at_home(".codex/config.toml"), Ok),
        }
    }
}
