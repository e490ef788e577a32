use std::sync::Arc;
use std::time::Duration;

use super::Answered;
use super::policy::Use;
use super::wit::scripts::{self, Outcome};
use crate::dispatch::Call;
use crate::limits::Limit;
use crate::logs::Logs;
use crate::run::OUT_OF_TIME;
use crate::script::{self, Script};
use crate::{Caller, Failure, Mode, Program};

impl scripts::Host for Call {
    async fn run(&mut self, program: scripts::Program, timeout_ms: Option<u32>) -> Answered<Outcome> {
        self.answer(run(self, self.run.caller.clone(), program, Mode::Execute, timeout_ms).await)
    }
}

pub(super) async fn run(
    call: &Call,
    caller: Caller,
    program: scripts::Program,
    mode: Mode,
    timeout_ms: Option<u32>,
) -> Result<Outcome, Failure> {
    let program = match program {
        scripts::Program::Script(source) => Program::Source(source),
        scripts::Program::Modules(modules) => {
            Program::Modules(modules.into_iter().map(|module| (module.path, module.source)).collect())
        }
    };
    call.may(Use::Script)?;
    call.run.count_call()?;
    let spare = call.run.time_to_spare();
    let timeout = timeout_ms.map(|ms| Duration::from_millis(ms.into())).filter(|timeout| *timeout < spare);
    let transcript = Logs::Transcript(Vec::new(), 0);
    let inner =
        Arc::new(call.run.inner(call.run.project.clone(), timeout.unwrap_or(spare), transcript).acting_as(caller));

    // Neither side waits for the disk until it reads, reaches outside or replies, so their writes share commits.
    inner.depend_on_run(&call.run);
    let script = Script::new(&inner, call.place.clone(), mode);
    let outcome = script::evaluate(script, program, &mut None).await;
    call.run.depend_on_run(&inner);
    call.run.check_saved()?;
    call.run.check()?;
    if let Some(session) = inner.session.lock().take() {
        *call.run.session.lock() = Some(session);
    }

    let outcome = outcome.map_err(|failure| match timeout {
        _ if failure.message != OUT_OF_TIME => failure,
        Some(timeout) => {
            Failure { message: format!("{OUT_OF_TIME} after {}", humantime::format_duration(timeout)), ..failure }
        }
        None => call.run.limits().exceeded(Limit::Time, "the script"),
    });
    let (value, failure) = outcome.map_or_else(|failure| (None, Some(failure.into())), |json| (Some(json), None));
    Ok(Outcome { lines: inner.take_logs().transcript(), value, failure })
}
