//! Whether scripts and plugins run, and have the programs that they use.

use std::process::{Command, Stdio};

use anyhow::{Error, Result};
use witmoot_runtime::{Caller, Halt, Host, Listing, Mode, Program, RunRequest, sandbox};

use super::report::Finding;
use crate::commands::run::block_on;
use crate::terminal::count;

pub(super) fn engine(host: &Host, operator: &Caller) -> Finding {
    let script = Program::Source("const answer: number = 6 * 7; return answer".into());
    let why = match block_on(host.run(RunRequest::new(operator.clone(), Mode::Search, script))) {
        Ok(reply) if reply.result.as_ref().is_some_and(|result| result.get() == "42") => {
            return Finding::ok("a script ran in the sandbox");
        }
        Ok(reply) => reply.error.unwrap_or_else(|| "its result was wrong".into()),
        Err(error) => format!("{error:#}"),
    };
    let fix = "raise the limit if one is named; else delete the cache, and lift any `ulimit -v`";
    Finding::failed(format!("a trivial script failed: {why}"), fix)
}

pub(super) fn unstarted(error: &Error) -> Finding {
    let message = format!("it cannot start, so nothing that needs it was checked: {error:#}");
    Finding::failed(message, "correct that, and run `witmoot doctor` again")
}

pub(super) fn plugins(host: &Host, operator: &Caller) -> Result<Vec<Finding>> {
    let (plugins, mut findings, mut loaded) = (host.plugins(operator), Vec::new(), Vec::new());
    for Listing { name, halt, built_in, .. } in plugins.list()? {
        let remove = format!("or remove it with `witmoot plugin remove {name}`");
        match halt {
            Some(Halt::Disabled { .. }) => {}
            Some(halt) => {
                let fix = format!("install a version that you trust, {remove}");
                findings.push(Finding::warning(format!("{name} may not run: {halt}"), fix));
            }
            None => match plugins.link_now(&name) {
                Ok(()) => loaded.push(name),
                Err(failure) if built_in => findings.push(Finding::failed(failure, "install Witmoot again")),
                Err(failure) => findings.push(Finding::failed(failure, format!("install it again, {remove}"))),
            },
        }
    }
    let number = count(loaded.len() as u64, "plugin loads", "plugins load");
    findings.insert(0, Finding::ok(format!("{number}: {}", loaded.join(", "))));
    Ok(findings)
}

pub(super) fn confinement() -> Finding {
    match sandbox::confiner() {
        Ok(program) => Finding::ok(format!("{} confines them", program.display())),
        Err(why) => Finding::warning(
            format!("plugins cannot run confined commands: {why}"),
            "install bubblewrap, and let ordinary users make user namespaces; only `shell` and its like need it",
        ),
    }
}

pub(super) fn git() -> Finding {
    match Command::new("git").arg("--version").stdin(Stdio::null()).output() {
        Ok(ran) if ran.status.success() => Finding::ok(String::from_utf8_lossy(&ran.stdout).trim()),
        _ => Finding::warning("git does not run, so the board cannot see commits", "install git, and put it on PATH"),
    }
}
