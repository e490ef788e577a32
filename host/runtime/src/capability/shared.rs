use std::sync::Arc;
use std::time::Duration;

use super::Answered;
use super::policy::Use;
use super::wit::shared;
use crate::Failure;
use crate::dispatch::{self, Call};
use crate::logs::Logs;

impl shared::Host for Call {
    async fn call(&mut self, operation: String, arguments: String) -> Answered<String> {
        self.answer(call_shared(self, &operation, &arguments).await)
    }
}

async fn call_shared(call: &Call, operation: &str, arguments: &str) -> Result<String, Failure> {
    let target = call.run.registry()?.resolve(operation)?;
    call.may(Use::Shared(&target))?;
    call.run.account.trace.note_other_store();
    let project = call.run.host.home.shared_project(&call.run.caller);
    let inner = Arc::new(call.run.inner(project, Duration::MAX, Logs::Parents));
    let outcome = dispatch::call(&inner, &call.place.in_shared_store(&call.target.plugin), target, arguments).await;
    inner.sync().and(outcome)
}
