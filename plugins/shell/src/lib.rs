//! A command line, through the `command` capability. The confinement is the host's.

use bindings::exports::witmoot::shell::shell::{Guest, Outcome, Request};
use witmoot_sdk::host::command::{self, Output};
use witmoot_sdk::{Error, Result};

witmoot_sdk::plugin!(Shell, wit = "../../wit/shell");
struct Shell;

/// Both outputs together fit in a script's reply.
const DEFAULT_OUTPUT_BYTES: u32 = 10_000;
/// Both fit in a result, even if JSON has to escape every byte.
const MAX_OUTPUT_BYTES: u32 = 2 << 20;

impl Guest for Shell {
    fn run(request: Request) -> Result<Outcome> {
        let max_output = request.max_output.unwrap_or(DEFAULT_OUTPUT_BYTES);
        if request.command.trim().is_empty() {
            return Err(Error::invalid_argument("`command` is empty."));
        } else if !(1..=MAX_OUTPUT_BYTES).contains(&max_output) {
            return Err(Error::invalid_argument(format!("`maxOutput` must be from 1 to {MAX_OUTPUT_BYTES}.")));
        } else if request.timeout_ms == Some(0) {
            return Err(Error::invalid_argument("`timeoutMs` must be at least 1. Leave it out for the longest time."));
        }
        let command::Outcome { exit_code, stdout, stderr } = command::run(&command::Request {
            program: "/bin/sh".into(),
            arguments: vec!["-c".into(), request.command],
            directory: request.cwd,
            environment: request.env.iter().flatten().map(|line| variable(line)).collect::<Result<_>>()?,
            input: request.stdin.unwrap_or_default().into(),
            timeout_ms: request.timeout_ms,
            max_output,
        })?;
        let truncated = stdout.omitted > 0 || stderr.omitted > 0;
        Ok(Outcome { exit_code, stdout: text(stdout), stderr: text(stderr), timed_out: exit_code.is_none(), truncated })
    }
}

fn variable(line: &str) -> Result<(String, String)> {
    let pair = line.split_once('=').map(|(name, value)| (name.into(), value.into()));
    pair.ok_or_else(|| Error::invalid_argument("Each item of `env` must be like \"NAME=value\"."))
}

fn text(Output { head, omitted, tail }: Output) -> String {
    let gap = if omitted == 0 { String::new() } else { format!("\n[{omitted} bytes left out]\n") };
    String::from_utf8_lossy(&[head, gap.into(), tail].concat()).into_owned()
}
