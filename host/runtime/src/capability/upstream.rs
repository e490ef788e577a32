use std::time::Duration;

use witmoot_upstream::Error;

use super::Answered;
use super::policy::Use;
use super::wit::upstream::{self, Answer};
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::code;
use crate::limits::Limit;

const UNAVAILABLE: &str = "upstream-unavailable";
const FAILED: &str = "upstream-failed";
const TIMED_OUT: &str = "timeout";

impl upstream::Host for Call {
    async fn call(&mut self, arguments: String) -> Answered<Answer> {
        self.answer(call_tool(self, arguments).await)
    }
}

async fn call_tool(call: &Call, arguments: String) -> Result<Answer, Failure> {
    call.may(Use::Upstream)?;
    let (run, operation, bytes) = (&call.run, call.target.operation(), arguments.len());
    let tool = operation.function.foreign.as_ref();
    let tool = tool.ok_or_else(|| Failure::new(code::DENIED, "call a tool by its name, `mcp.SERVER.TOOL`"))?;
    let arguments = serde_json::from_str(&arguments)
        .map_err(|error| Failure::new(code::INVALID_ARGUMENT, format!("the arguments cannot be sent: {error}")))?;
    let about = |code: &str, clause: String| Failure::new(code, format!("the server `{}` {clause}", tool.server));

    // Not the run's own view of the servers: one that has just been removed must not be started again.
    let prepared = run.host.registry()?.upstreams.prepare(&run.host, &tool.server, &run.disclosed);
    let (server, timeout) = prepared.map_err(|why| about(UNAVAILABLE, format!("cannot be used: {why}")))?;

    // The ledger gets sizes, not text: text quoted here would outlive the redaction of its source.
    let intent = format!("Calling {} ({bytes} bytes)", operation.name);
    let effect = Effect::announce(run.clone(), call.place.steps.clone(), "upstream", &intent)?;
    let spare = Duration::from_millis(run.time_to_spare().as_millis() as u64);
    let outcome = tokio::time::timeout(spare, run.host.upstreams.call(server, &tool.tool, arguments, timeout)).await;
    let is_last_moment = outcome.is_err();
    let outcome = outcome.unwrap_or(Err(Error::TimedOut(spare)));
    effect.conclude(&match &outcome {
        Ok(answer) => {
            let bytes = answer.content.len() + answer.structured.as_ref().map_or(0, String::len);
            format!("{} ({bytes} bytes)", if answer.is_error { "The tool reported an error" } else { "It answered" })
        }
        Err(Error::Unavailable(_)) => "The server could not be reached".into(),
        Err(Error::Interrupted(_)) => "The connection was lost; the outcome is unknown".into(),
        Err(Error::TimedOut(_)) => "It ran out of time; the outcome is unknown".into(),
        Err(Error::TooLarge) => "Its answer was too large".into(),
        Err(Error::BadArguments(_) | Error::Failed(_)) => "The server answered with an error".into(),
    })?;

    let answer = outcome.map_err(|error| match &error {
        Error::Unavailable(why) => about(UNAVAILABLE, format!("is unavailable: {why}")),
        Error::Interrupted(why) => about(UNAVAILABLE, format!("was lost, and may have carried out the call: {why}")),
        Error::TimedOut(time) => {
            let limit = if is_last_moment { "all that the run had left" } else { "its `--timeout`" };
            about(TIMED_OUT, format!("gave no answer within {time:?}, which is {limit}; the call was cancelled"))
        }
        Error::TooLarge => run.limits().exceeded(Limit::Output, "the tool's answer"),
        Error::BadArguments(why) => about(code::INVALID_ARGUMENT, format!("refused the call: {why}")),
        Error::Failed(why) => about(FAILED, format!("failed: {why}")),
    })?;
    Ok(Answer { content: answer.content, structured: answer.structured, is_error: answer.is_error })
}
