//! `import`. It finds another product's data and cuts it up. What the data means is for the plugins to say.

mod blackboard;
mod fourtorm;
mod graph;
mod hub;
mod layout;
mod notebooks;
mod offer;
mod report;
mod sender;
mod sessions;
mod source;
mod surrogates;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use witmoot_runtime::Role;

pub(crate) use self::blackboard::unimported;
use self::layout::Layout;
pub(crate) use self::offer::offer;
use self::report::{Part, Report};
use self::sender::{Interrupted, Sender};
use self::source::Source;
use crate::site::{RunArgs, Site};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Import Thoughtbox's sessions, hub, knowledge graph and notebooks into this project
    Thoughtbox {
        /// Its data folder, which is only read [default: THOUGHTBOX_DATA_DIR, else ~/.thoughtbox]
        dir: Option<PathBuf>,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Import the graph of @modelcontextprotocol/server-memory into this project
    McpMemory {
        /// Its memory.jsonl or memory.json, which is only read
        file: PathBuf,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Import 4torm's agents and skills into this project
    #[command(name = "4torm")]
    Fourtorm {
        /// Its folder, or the data folder in it, which is only read
        dir: PathBuf,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Verify a board of Octopus Blackboard, and import all of it into this project
    Blackboard {
        /// Its folder, which is only read [default: OCTOBOARD_DIR, else the nearest .octoboard]
        dir: Option<PathBuf>,
        /// The folder of the store to import into, as for `witmoot board` [default: OCTOBOARD_DIR, else this project's]
        #[arg(long, value_name = "DIR")]
        board: Option<PathBuf>,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
    },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<ExitCode> {
    match command {
        Command::Thoughtbox { dir, json } => thoughtbox(site, dir, json),
        Command::McpMemory { file, json } => mcp_memory(site, &file, json),
        Command::Fourtorm { dir, json } => fourtorm::run(site, &dir, json),
        Command::Blackboard { dir, board, json } => blackboard::run(site, dir, board.as_deref(), json),
    }
}

fn thoughtbox(site: &Site, dir: Option<PathBuf>, as_json: bool) -> Result<ExitCode> {
    let usual = || Some(dirs::home_dir()?.join(".thoughtbox"));
    let dir = dir.or_else(offer::named_dir).or_else(usual).context("give Thoughtbox's data folder")?;
    let (mut source, project) = (Source::open(&dir)?, site.project()?);
    let layout = Layout::survey(&mut source)?;
    for own in [site.home.path(), &project.dir] {
        ensure!(
            !source.holds(own),
            "Witmoot would write to {}, which is inside the folder to import; set WITMOOT_HOME (or WITMOOT_DIR) to another",
            own.display()
        );
    }
    let report = Report::new(source.root(), &project, layout.left_out);
    deliver(site, report, as_json, |sender| {
        // The hub names sessions, and the graph may name both.
        sender.part(Part::Thought, |sender| sessions::send(sender, &source, &layout.sessions, &layout.aliases))?;
        sender.part(Part::Hub, |sender| hub::send(sender, &source, layout.agents.as_deref(), &layout.workspaces))?;
        sender.part(Part::Knowledge, |sender| graph::send_thoughtbox(sender, &source, &layout.graphs))?;
        sender.part(Part::Notebook, |sender| notebooks::send(sender, &source, &layout.notebooks))?;
        offer::note_imported(site, &project, source.root())
    })
}

fn mcp_memory(site: &Site, file: &Path, as_json: bool) -> Result<ExitCode> {
    let (memory, project) = (graph::MemoryFile::read(file)?, site.project()?);
    let report = Report::new(&std::path::absolute(file)?, &project, Vec::new());
    deliver(site, report, as_json, |sender| sender.part(Part::Knowledge, |sender| memory.send(sender)))
}

/// However `send` ends, the report of what it did is printed.
fn deliver(
    site: &Site,
    report: Report,
    as_json: bool,
    send: impl FnOnce(&mut Sender) -> Result<()>,
) -> Result<ExitCode> {
    let host = site.start(&RunArgs::default())?;
    let mut sender = Sender::new(&host.0, site.caller(Role::Operator)?, report)?;
    let sent = send(&mut sender).and_then(|()| sender.check_refusals());
    let stopped = sent.as_ref().err().map(|error| format!("{error:#}"));
    sender.into_report().print(stopped.as_deref(), as_json)?;
    let Err(error) = sent else { return Ok(ExitCode::SUCCESS) };
    terminal::note(&format!(
        "error: {error:#}\nWhat was added is kept. Run the same command again to import the rest."
    ));
    Ok(if error.is::<Interrupted>() { ExitCode::from(Interrupted::EXIT_CODE) } else { ExitCode::FAILURE })
}
