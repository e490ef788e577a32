//! `plugin test`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use witmoot_authoring::Project;
use witmoot_catalog::{check_secret_name, fold, without_signature};
use witmoot_runtime::{Home, Host, Mode, Plugins, Reply, Role, RunRequest};

use super::package::Packed;
use crate::commands::manage::with_plugins;
use crate::commands::run::{block_on, read_program};
use crate::input;
use crate::site::{BUILT_IN, RunArgs, Site};
use crate::terminal::{count, say};

const SANDBOX_HELP: &str = "What plugins with the `files` permission see: strict (an empty /workspace), relaxed (and \
    /project) or unrestricted (and /host)";

// Nobody has approved what the plugin asks for, so by default it sees none of the user's files.
#[derive(clap::Args)]
#[command(mut_arg("sandbox", |level| level.default_value("strict").help(SANDBOX_HELP)))]
pub(crate) struct Args {
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Another plugin that the tests need, as a file or a project; may be repeated [default: installed ones that it imports]
    #[arg(long, value_name = "PLUGIN")]
    with: Vec<PathBuf>,
    /// A value for one of its settings; may be repeated
    #[arg(long, value_name = "SETTING=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Give it the secret that is in the environment variable of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
}

pub(super) fn run(site: &Site, args: Args) -> Result<()> {
    let project = Project::open(&args.dir)?;
    let scripts = project.test_scripts()?;
    let secrets = args.secret.iter().map(|name| Ok((name, secret(name)?))).collect::<Result<Vec<_>>>()?;
    let plugin = Packed::build(&project)?;
    let name = plugin.name().to_owned();
    let given = args.with.iter().map(|path| read(path).with_context(|| format!("--with {}", path.display())));
    let mut wanted = given.collect::<Result<Vec<_>>>()?;
    wanted.push(plugin);
    let in_order = providers_first(site, wanted)?;

    let scratch = tempfile::tempdir().context("cannot make a throwaway home")?;
    let home = Home::new(scratch.path().join("home"));
    let throwaway = Site {
        config: crate::config::Config::of(&home),
        home,
        storage_fault: None,
        named_project: None,
        identity: None,
        board_dir: None,
    };
    let (host, operator) = (throwaway.start(&args.run)?, throwaway.caller(Role::Operator)?);
    let plugins = host.0.plugins(&operator);
    for plugin in in_order {
        // The throwaway home trusts no key.
        let candidate = plugins.examine(without_signature(&plugin.bytes)?.to_vec(), true);
        let installed = candidate.and_then(|candidate| plugins.install(&candidate));
        installed.with_context(|| format!("cannot test with `{}`", plugin.name()))?;
    }
    args.set.iter().try_for_each(|(setting, value)| plugins.set(&name, setting, Some(value)))?;
    secrets.iter().try_for_each(|(secret, value)| plugins.set_secret(secret, Some(value)))?;

    let mut failed = 0;
    for (index, script) in scripts.iter().enumerate() {
        let reply = run_script(&throwaway, &host.0, &args.run, script, format!("test-{index}"));
        let reply = reply.unwrap_or_else(|error| Reply::refusal(format!("{error:#}")));
        failed += u64::from(reply.error.is_some());
        report(script.strip_prefix(project.dir()).unwrap_or(script), &reply)?;
    }
    let all = count(scripts.len() as u64, "test", "tests");
    ensure!(failed == 0, "{failed} of {all} failed");
    Ok(say(&format!("{all} passed"))?)
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (setting, value) = text.split_once('=').context("write it as SETTING=VALUE")?;
    Ok((setting.to_owned(), value.to_owned()))
}

/// The error does not quote the name until it is known not to be a value.
fn secret(name: &str) -> Result<String> {
    ensure!(
        check_secret_name(name).is_ok(),
        "--secret takes only a name, such as API_KEY; set that variable to the value"
    );
    std::env::var(name)
        .ok()
        .with_context(|| format!("--secret {name}: set the environment variable {name} to its value"))
}

fn read(path: &Path) -> Result<Packed> {
    match path.is_dir() {
        true => Packed::build(&Project::open(path)?),
        false => Packed::read(input::read(path, Plugins::MAX_PACKAGE_BYTES)?),
    }
}

/// Adds what the plugins import, from the user's own home, and orders them as they can be installed.
fn providers_first(site: &Site, mut wanted: Vec<Packed>) -> Result<Vec<Packed>> {
    let mut ordered = Vec::new();
    let mut visited: BTreeSet<String> = BUILT_IN.iter().map(|plugin| fold(plugin.name)).collect();
    let mut importers: Vec<Packed> = Vec::new();
    while let Some(plugin) = importers.pop().or_else(|| wanted.pop()) {
        visited.insert(fold(plugin.name()));
        let Some(import) = plugin.description.imports.iter().find(|import| !visited.contains(&fold(&import.provider)))
        else {
            ensure!(
                !ordered.iter().any(|other: &Packed| other.name() == plugin.name()),
                "`{}` is given twice",
                plugin.name()
            );
            ordered.push(plugin);
            continue;
        };
        let provider = match wanted.iter().position(|given| fold(given.name()) == fold(&import.provider)) {
            Some(position) => wanted.remove(position),
            None => installed(site, &import.provider).with_context(|| {
                format!(
                    "the import `{}` is unmet; install `{}`, or give it with --with",
                    import.interface, import.provider
                )
            })?,
        };
        importers.extend([plugin, provider]);
    }
    Ok(ordered)
}

fn installed(site: &Site, name: &str) -> Result<Packed> {
    Packed::read(with_plugins(site, |plugins| plugins.package(name))?)
}

/// Naming a project gives the script an empty store in the throwaway home, whatever `WITMOOT_DIR` says.
fn run_script(site: &Site, host: &Host, args: &RunArgs, script: &Path, project: String) -> Result<Reply> {
    let (caller, program) = (site.runner(args, Role::Agent)?, read_program(script, host.limits())?);
    block_on(host.run(RunRequest { project: Some(project), ..RunRequest::new(caller, Mode::Execute, program) }))
}

fn report(script: &Path, reply: &Reply) -> Result<()> {
    let Some(error) = &reply.error else { return Ok(say(&format!("ok      {}", script.display()))?) };
    say(&format!("FAILED  {}", script.display()))?;
    let mut lines = reply.logs.iter().chain([error]).flat_map(|text| text.lines());
    Ok(lines.try_for_each(|line| say(&format!("        {line}")))?)
}
