//! The `witmoot` binary: it parses, calls and prints.

mod arguments;
mod commands;
mod config;
mod http_setup;
mod input;
mod output;
mod platform;
mod project;
mod site;
mod storage;
mod telemetry;
mod terminal;
mod wit_files;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use witmoot_runtime::Mode;

use crate::commands::{
    board, doctor, import, javascript, job, key, ledger, model, plugin, projects, provider, run, secret, serve, token,
    trust, upstream,
};
use crate::site::{Site, SiteArgs};

/// A call makes hundreds of small allocations, and the system's allocator took a tenth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A shared, auditable place for AI agents to reason and work, where all code runs in WebAssembly.
#[derive(Parser)]
#[command(name = "witmoot", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    site: SiteArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on standard input and output
    Mcp(serve::McpArgs),
    /// Serve MCP over HTTP at /mcp, and the web console at /
    Serve(serve::ServeArgs),
    /// Run a script and print its reply
    Exec(run::ScriptArgs),
    /// Run a script that can only read the catalog
    Search(run::SearchArgs),
    /// Call one operation and print its result
    Call(run::CallArgs),
    /// Run a recorded script again, with no side effects, and show where it differs
    Replay(commands::replay::ReplayArgs),
    /// List, show and erase the recordings of runs
    Runs(commands::replay::RunsArgs),
    /// Talk with a resident agent
    Chat(commands::chat::ChatArgs),
    /// Make this folder, or its git repository, a project with a store of its own
    Init,
    /// List or remove projects
    #[command(subcommand)]
    Project(projects::Command),
    /// Copy a project between a folder and PostgreSQL
    #[command(subcommand)]
    Store(commands::store::Command),
    /// Write, publish, install and confine plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Compile a script, so that it can be signed and shared
    #[command(subcommand)]
    Script(javascript::Command),
    /// Make and list the keys that you sign plugins with
    #[command(subcommand)]
    Key(key::Command),
    /// Choose whose plugins may run
    #[command(subcommand)]
    Trust(trust::Command),
    /// Make, list and revoke the tokens of HTTP clients
    #[command(subcommand)]
    Token(token::Command),
    /// Make risky calls wait for a person, and decide them
    #[command(subcommand)]
    Approvals(commands::approvals::Command),
    /// Keep secrets for plugins to use
    #[command(subcommand)]
    Secret(secret::Command),
    /// Put the tools of other MCP servers in the catalog
    #[command(subcommand)]
    Upstream(upstream::Command),
    /// Download and choose the model that searches by meaning
    #[command(subcommand)]
    Model(model::Command),
    /// Choose the servers of language models that agents use
    #[command(subcommand)]
    Provider(provider::Command),
    /// List or cancel the calls that plugins have scheduled
    #[command(subcommand)]
    Job(job::Command),
    /// Add, list and remove the skills that resident agents can load
    #[command(subcommand)]
    Skill(commands::skill::Command),
    /// Bring in the data of Thoughtbox or of the MCP memory server
    #[command(subcommand)]
    Import(import::Command),
    /// Coordinate coding agents in a repository, and hold their commits for review
    #[command(version)]
    Board(board::BoardArgs),
    /// Check the installation, and say how to fix what is wrong
    Doctor(doctor::DoctorArgs),
    #[command(flatten)]
    Setup(board::setup::Command),
    #[command(flatten)]
    Ledger(ledger::Command),
    #[command(flatten)]
    Manuals(commands::manuals::Command),
}

fn main() -> ExitCode {
    let cli = match arguments::parse(std::env::args_os().collect()) {
        Ok(cli) => cli,
        Err(status) => return status,
    };
    run(cli).unwrap_or_else(|error| {
        // A reader such as `head` has seen all that it wants.
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            terminal::note(&format!("error: {error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    // A shell may ask at each start, so a broken configuration must not matter.
    if let Command::Manuals(command) = &cli.command {
        return commands::manuals::run(command).map(|()| ExitCode::SUCCESS);
    }
    // Hooks and set-up have their own ways to report a store that cannot be reached.
    let checks_later = matches!(cli.command, Command::Board(_) | Command::Setup(_));
    let site =
        Site::new(cli.site).and_then(|site| if checks_later { Ok(site) } else { site.check_storage().map(|()| site) });
    let site = match (site, &cli.command) {
        (Err(error), Command::Doctor(args)) => return doctor::report_no_site(&error, args),
        (site, _) => site?,
    };
    let _telemetry = match &cli.command {
        Command::Mcp(args) => args.logs.start(&site)?,
        Command::Serve(args) => args.mcp.logs.start(&site)?,
        Command::Exec(_) => telemetry::start_command(&site, "witmoot exec")?,
        Command::Search(_) => telemetry::start_command(&site, "witmoot search")?,
        Command::Call(_) => telemetry::start_command(&site, "witmoot call")?,
        _ => telemetry::start_plain(),
    };
    match cli.command {
        Command::Exec(args) => return run::script(&site, Mode::Execute, args),
        Command::Search(args) => return run::search(&site, args),
        Command::Chat(args) => return commands::chat::run(&site, args),
        Command::Board(args) => return board::run(&site, args),
        Command::Setup(command) => return board::setup::run(&site, None, command),
        Command::Doctor(args) => return doctor::run(&site, args),
        Command::Ledger(command) => return ledger::run(&site, command),
        Command::Import(command) => return import::run(&site, command),
        Command::Replay(args) => return commands::replay::replay(&site, args),
        Command::Runs(args) => commands::replay::runs(&site, args)?,
        Command::Call(args) => run::call(&site, args)?,
        Command::Mcp(args) => serve::stdio(&site, args)?,
        Command::Serve(args) => serve::http(&site, args)?,
        Command::Script(command) => javascript::run(&site, command)?,
        Command::Key(command) => key::run(&site, command)?,
        Command::Trust(command) => trust::run(&site, command)?,
        Command::Token(command) => token::run(&site, command)?,
        Command::Approvals(command) => commands::approvals::run(&site, command)?,
        Command::Secret(command) => secret::run(&site, command)?,
        Command::Upstream(command) => upstream::run(&site, command)?,
        Command::Model(command) => model::run(&site, command)?,
        Command::Provider(command) => provider::run(&site, command)?,
        Command::Job(command) => job::run(&site, command)?,
        Command::Skill(command) => commands::skill::run(&site, command)?,
        Command::Manuals(_) => {}
        Command::Init => projects::init(&site)?,
        Command::Project(command) => projects::run(&site, command)?,
        Command::Store(command) => commands::store::run(&site, command)?,
        Command::Plugin(command) => plugin::run(&site, command)?,
    }
    Ok(ExitCode::SUCCESS)
}
