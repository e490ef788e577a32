//! Reads the command line, also under the names of Octopus Blackboard's programs.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Arg, CommandFactory, FromArgMatches, Parser};

use crate::{Cli, Command, input};

/// The error is the status to exit with. The help, the version or the mistake has been printed.
pub(crate) fn parse(words: Vec<OsString>) -> Result<Cli, ExitCode> {
    let words = without_alias(words.into_iter().map(input::without_bom).collect());
    let mut cli =
        Cli::try_parse_from(&words).or_else(|error| with_dashed_text(&words).ok_or(error)).map_err(|error| {
            error.print().ok();
            match error.exit_code() {
                0 => ExitCode::SUCCESS,
                // Blackboard's scripts know only 0 and 1, and to a hook of Claude Code, 2 means "block the agent".
                _ if is_for_board(&words) => ExitCode::FAILURE,
                _ => ExitCode::from(2),
            }
        })?;
    // After `task add`, `--project` is the task's. The parser gives one value to every flag of that name.
    if let Command::Board(board) = &mut cli.command
        && let Some(project_of_task) = board.project_of_new_task()
    {
        let task = words.iter().position(|word| word == "task").unwrap_or_default();
        let add = words.iter().skip(task).position(|word| word == "add").unwrap_or_default();
        let (before, after) = words.split_at(task + add);
        (cli.site.project, *project_of_task) = (project_flag(before), project_flag(after));
    }
    Ok(cli)
}

/// Reads again a command line with text such as "- a point", which has a space and so is no flag.
fn with_dashed_text(words: &[OsString]) -> Option<Cli> {
    fn lenient(command: clap::Command) -> clap::Command {
        let takes_one = |arg: &Arg| arg.get_action().takes_values() && arg.get_num_args().is_none();
        command
            .mut_args(|arg| if takes_one(&arg) { arg.allow_hyphen_values(true) } else { arg })
            .mut_subcommands(lenient)
    }
    let is_text =
        |word: &OsString| word.to_str().is_some_and(|it| it.starts_with('-') && it.contains(char::is_whitespace));
    let matches = words.iter().any(is_text).then(|| lenient(Cli::command()).try_get_matches_from(words))?;
    Cli::from_arg_matches(&matches.ok()?).ok()
}

fn without_alias(mut words: Vec<OsString>) -> Vec<OsString> {
    let program = words.first().and_then(|program| Path::new(program).file_stem()?.to_str());
    // Hooks and clients' configurations spell these out, whatever the program's file is called.
    let is_spelt_out = words.get(1).is_some_and(|first| first == "board" || first == "mcp");
    let implied: &[&str] = match program {
        Some("blackboard" | "octoboard") if !is_spelt_out => &["witmoot", "board"],
        Some("octopus-blackboard" | "octopus-blackboard-mcp") if !is_spelt_out => {
            &["witmoot", "mcp", "--surface=board"]
        }
        _ => return words,
    };
    words.splice(..1, implied.iter().map(OsString::from));
    words
}

fn is_for_board(words: &[OsString]) -> bool {
    let lenient = Cli::command().ignore_errors(true).try_get_matches_from(words);
    lenient.map_or(words.get(1).is_some_and(|first| first == "board"), |read| read.subcommand_name() == Some("board"))
}

fn project_flag(words: &[OsString]) -> Option<String> {
    let mut flags = words.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--");
    let flag = flags.find(|word| word == "--project" || word.starts_with("--project="))?;
    flag.strip_prefix("--project=").map(str::to_owned).or_else(|| Some(flags.next()?.into_owned()))
}
