//! `hooks`: installs and removes them, and is what they run.

use std::path::Path;

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::json;

use super::{claude_hook, claude_settings, commit_hook, git, git_hook};
use crate::commands::board::setup::{Jsonc, Launch, UserFile};
use crate::commands::board::{Board, BoardFlags};
use crate::project::current_work_tree;
use crate::site::Site;
use crate::terminal::say;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add a git hook and Claude Code hooks to this repository, beside any that it has
    Install {
        /// The name that Claude Code has on the board [default: the one in .mcp.json, else claude-code]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
    },
    /// Take those hooks out again
    #[command(alias = "remove")]
    Uninstall,
    /// What git runs after a commit
    #[command(hide = true)]
    PostCommit {
        /// Do the work for this commit, however long it takes
        #[arg(long)]
        rev: Option<String>,
    },
    /// What Claude Code runs, with an event on standard input
    #[command(hide = true)]
    ClaudeCode,
}

pub(super) fn run(site: &Site, flags: &BoardFlags, command: Command) -> Result<()> {
    let here = || current_work_tree().context("this folder is not in a git repository; run `git init` first");
    match command {
        Command::Install { agent } => install(site, flags, &here()?, agent),
        Command::Uninstall => uninstall(&here()?),
        Command::PostCommit { rev: None } => commit_hook::start(site, &here()?),
        Command::PostCommit { rev: Some(rev) } => commit_hook::link(&Board::open(site, flags)?, &here()?, &rev),
        Command::ClaudeCode => claude_hook::run(site, flags),
    }
}

fn install(site: &Site, flags: &BoardFlags, here: &Path, agent: Option<String>) -> Result<()> {
    let agent = agent.or_else(|| configured_agent(here)).unwrap_or_else(|| claude_hook::AGENT.into());
    let (trees, launch) = (git::work_trees(here)?, Launch::of(site)?);
    let for_claude = launch.in_shell(&["--as", &agent, "hooks", "claude-code"]);
    let settings = trees.iter().map(|tree| claude_settings::with(tree, Some(&for_claude)));
    let settings = settings.collect::<Result<Vec<_>>>()?;
    // This checks the name, and compiles the plugin now and not during the first commit.
    Board::open(&Site { identity: Some(agent), ..site.clone() }, flags)?.act("session.current", json!({}))?;
    for hook in git_hook::install(here, &trees, &launch.in_shell(&["hooks", "post-commit"]))? {
        say(&format!("Git hook: {}", hook.display()))?;
    }
    claude_settings::keep_out_of_git(here)?;
    for (file, text) in settings {
        file.save(&text)?;
        say(&format!("Claude Code hooks: {}", file.path.display()))?;
    }
    Ok(say("Commits are now attributed to the agents that edited their files. Restart Claude Code if it is running.")?)
}

/// The name that Claude Code's MCP server has, so that its hooks are not taken for a second agent.
fn configured_agent(root: &Path) -> Option<String> {
    let settings = Jsonc::parse(&UserFile::read(root.join(".mcp.json")).ok()?.text).ok()?;
    let servers = settings.get(&["mcpServers"]).as_object()?;
    let name = |variable| servers.values().find_map(|server| server["env"][variable].as_str());
    name("OCTOBOARD_AGENT").or_else(|| name("WITMOOT_AGENT")).map(str::to_owned)
}

fn uninstall(here: &Path) -> Result<()> {
    let trees = git::work_trees(here)?;
    let settings = trees.iter().map(|tree| claude_settings::with(tree, None)).collect::<Result<Vec<_>>>()?;
    let mut found = git_hook::uninstall(here, &trees)?;
    for (file, text) in settings.into_iter().filter(|(file, text)| file.text != *text) {
        file.save(&text)?;
        found = true;
    }
    Ok(say(if found { "Removed the hooks." } else { "No hooks were installed." })?)
}
