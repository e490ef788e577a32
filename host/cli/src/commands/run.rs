//! `exec`, `search` and `call`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use witmoot_runtime::{Duty, Host, Limits, Mode, Program, Role, RunRequest};

use crate::site::{RunArgs, Site};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct ScriptArgs {
    /// A JavaScript or TypeScript file, a compiled script (.wasm), or - for standard input
    #[arg(required_unless_present = "code", conflicts_with = "code")]
    file: Option<PathBuf>,
    /// The script itself
    #[arg(short = 'e', long = "eval", value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
    #[command(flatten)]
    when: When,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.required_unless_present("types")), mut_arg("at", |at| at.hide(true)))]
pub(crate) struct SearchArgs {
    /// Print TypeScript declarations of every operation, and of a script's globals
    #[arg(long, conflicts_with_all = ["file", "code"])]
    types: bool,
    #[command(flatten)]
    script: ScriptArgs,
}

#[derive(Args)]
pub(crate) struct CallArgs {
    /// Such as thought.forward
    operation: String,
    /// One JSON object, or - for standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    when: When,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Args)]
struct When {
    /// Only read, and see the project as it stood after this entry of `witmoot timeline`
    #[arg(long, value_name = "SEQ", value_parser = super::timeline::entry_number)]
    at: Option<u64>,
}

impl When {
    /// Jobs belong to the present.
    fn set(&self, host: &Host) -> Result<()> {
        match self.at {
            Some(seq) => host.go_back_to(seq)?,
            None => host.run_jobs(Duty::OnDemand),
        }
        Ok(())
    }
}

pub(crate) fn script(site: &Site, mode: Mode, args: ScriptArgs) -> Result<ExitCode> {
    let host = site.start(&args.run)?;
    let program = match args.file {
        Some(file) => read_program(&file, host.0.limits())?,
        None => Program::Source(args.code.unwrap_or_default()),
    };
    let caller = site.runner(&args.run, Role::Agent)?;
    args.when.set(&host.0)?;
    let reply = block_on(host.0.run(RunRequest::new(caller, mode, program)))?;
    terminal::say_json(&reply.to_json())?;
    Ok(if reply.error.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub(crate) fn search(site: &Site, args: SearchArgs) -> Result<ExitCode> {
    if !args.types {
        return script(site, Mode::Search, args.script);
    }
    let (host, caller) = (site.start(&args.script.run)?, site.caller(Role::Reader)?);
    terminal::say(witmoot_authoring::SCRIPT_GLOBALS.replace("\r\n", "\n").trim_end())?;
    for listing in host.0.plugins(&caller).list()? {
        match listing.halt.map_or(listing.description, |halt| Err(halt.to_string())) {
            Ok(plugin) => terminal::say(&format!("\n{}", plugin.declarations().trim_end()))?,
            Err(why) => terminal::note(&format!("`{}` is left out, as it cannot run: {why}", listing.name)),
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn call(site: &Site, args: CallArgs) -> Result<()> {
    let plugin = args.operation.split('.').next().unwrap_or_default();
    let host = site.start_for(plugin, site.project()?, &args.run, |_| ())?;
    let arguments = match args.arguments.as_str() {
        "-" => text_up_to(Path::new("-"), input::read_up_to(Path::new("-"), host.0.limits().input)?, host.0.limits())?,
        _ => args.arguments,
    };
    let caller = site.runner(&args.run, Role::Operator)?;
    args.when.set(&host.0)?;
    let called = block_on(host.0.call(caller, args.operation, arguments))?;
    called.logs.iter().for_each(|line| terminal::note(line));
    Ok(terminal::say_json(&called.outcome?)?)
}

pub(super) fn read_program(file: &Path, limits: &Limits) -> Result<Program> {
    let bytes = input::read_up_to(file, limits.input.max(limits.component))?;
    let is_named_wasm = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"));
    if is_named_wasm || bytes.starts_with(b"\0asm") {
        return Ok(Program::Component(bytes));
    }
    text_up_to(file, bytes, limits).map(Program::Source)
}

/// Text that is over the limit was cut while it was read. It goes on as it is, for the host to refuse.
fn text_up_to(file: &Path, bytes: Vec<u8>, limits: &Limits) -> Result<String> {
    if bytes.len() > limits.input { Ok(String::from_utf8_lossy(&bytes).into()) } else { input::decode(file, &bytes) }
}

pub(super) fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(work))
}
