use super::Answered;
use super::policy::Use;
use super::wit::command::{self, Outcome, Request};
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::code;
use crate::limits::Limit;
use crate::sandbox::{Process, quote};

/// Linux takes no longer argument, and systems limit their sum to not much more.
const MAX_COMMAND_BYTES: usize = 128_000;
const MAX_WORDS: usize = 1_000;

impl command::Host for Call {
    async fn run(&mut self, request: Request) -> Answered<Outcome> {
        let outcome = run(self, request).await;
        self.answer(outcome)
    }
}

async fn run(call: &mut Call, request: Request) -> Result<Outcome, Failure> {
    call.may(Use::Command)?;
    check(call, &request)?;
    let process = Process::prepare(&call.view(), &request)?;
    // The environment and the input are left out, as they are where keys go.
    let words: Vec<_> = [&request.program].into_iter().chain(&request.arguments).map(|word| quote(word)).collect();
    let intent = format!("Running in {}: {}", process.directory, words.join(" "));
    let effect = Effect::announce(call.run.clone(), call.place.steps.clone(), "command", &intent)?;
    let outcome = process.run(&call.run, &request).await;
    effect.conclude(&match &outcome {
        Ok(Outcome { exit_code: Some(status), .. }) => format!("Exited with status {status}"),
        Ok(_) => "Ended, as it ran out of time".into(),
        Err(_) => "It did not start".into(),
    })?;
    outcome
}

fn check(call: &Call, request: &Request) -> Result<(), Failure> {
    let variables = request.environment.iter().flat_map(|(name, value)| [name, value]);
    let words: Vec<_> = [&request.program].into_iter().chain(&request.arguments).chain(variables).collect();
    let problem = if request.program.is_empty() {
        "the program has no name".into()
    } else if words.iter().any(|word| word.contains('\0')) {
        "a command and its environment cannot hold a NUL".into()
    } else if request.environment.iter().any(|(name, _)| name.is_empty() || name.contains('=')) {
        "a variable's name cannot be empty or hold `=`".into()
    } else if words.len() > MAX_WORDS || words.iter().map(|word| word.len()).sum::<usize>() > MAX_COMMAND_BYTES {
        format!(
            "a command and its environment may have {MAX_WORDS} words and {MAX_COMMAND_BYTES} bytes; put the rest in a file"
        )
    } else if request.input.len() > call.run.limits().input {
        return Err(call.run.limits().exceeded(Limit::Input, "the command's input"));
    } else {
        return Ok(());
    };
    Err(Failure::new(code::INVALID_ARGUMENT, problem))
}
