use std::sync::Arc;
use std::time::Duration;

use witmoot_catalog::{Entry, Role};

use super::policy::Use;
use super::wit::deputy::{self, Bounds};
use super::wit::scripts::{Outcome, Program};
use super::{Answered, scripts};
use crate::dispatch::{self, Call};
use crate::failure::{code, excerpt};
use crate::logs::Logs;
use crate::plugin::Target;
use crate::rights::Rights;
use crate::run::Run;
use crate::sandbox::Level;
use crate::{Caller, Failure, Mode};

/// Bounds are copied into each job, so they stay small.
const MAX_RIGHTS_BYTES: usize = 64 << 10;
const MAX_ID_BYTES: usize = 128;

impl deputy::Host for Call {
    fn mandate(&mut self) -> wasmtime::Result<String> {
        Ok(serde_json::to_string(&self.run.caller.rights())?)
    }

    async fn call(&mut self, bounds: Bounds, operation: String, arguments: String) -> Answered<String> {
        self.answer(call_within(self, bounds, |run| dispatch::named(run, &operation), &arguments).await)
    }

    async fn call_own(&mut self, bounds: Bounds, operation: String, arguments: String) -> Answered<String> {
        let own = |run: &Run| match run.registry()?.resolve(&operation)? {
            target if target.plugin.name() == self.target.plugin.name() => Ok(target),
            _ => Err(Failure::new(code::DENIED, "`call-own` takes one of the plugin's own operations")),
        };
        let outcome = call_within(self, bounds, own, &arguments).await;
        self.answer(outcome)
    }

    async fn run(
        &mut self,
        bounds: Bounds,
        program: Program,
        search_only: bool,
        timeout_ms: Option<u32>,
    ) -> Answered<Outcome> {
        let mode = if search_only { Mode::Search } else { Mode::Execute };
        let outcome = async { scripts::run(self, bounded(self, bounds)?, program, mode, timeout_ms).await };
        self.answer(outcome.await)
    }

    fn operations(&mut self, bounds: Bounds) -> Answered<Vec<deputy::Operation>> {
        self.answer(bounded(self, bounds).and_then(|caller| {
            let callable = self.run.registry()?.operations().iter().filter(|it| caller.may_call(it.operation()));
            Ok(callable.map(described).collect())
        }))
    }
}

async fn call_within(
    call: &Call,
    bounds: Bounds,
    resolve: impl FnOnce(&Run) -> Result<Target, Failure>,
    arguments: &str,
) -> Result<String, Failure> {
    let caller = bounded(call, bounds)?;
    match (&call.place.scope, &caller.deputy.persona) {
        (None, _) => call.run.sync()?,
        (Some(scope), Some(persona)) => scope.note_persona(persona.clone()),
        (Some(_), None) => {}
    }
    let inner = Arc::new(call.run.inner(call.run.project.clone(), Duration::MAX, Logs::Parents).acting_as(caller));
    let outcome = dispatch::call(&inner, &call.place, resolve(&inner)?, arguments).await;
    inner.sync().and(outcome)
}

fn bounded(call: &Call, bounds: Bounds) -> Result<Caller, Failure> {
    call.may(Use::Deputy)?;
    let Bounds { mandates, allow, sandbox, read_only, workspace, context, persona } = bounds;
    let invalid = |message: String| Failure::new(code::INVALID_ARGUMENT, message);
    let mut rights = Rights {
        role: if read_only { Role::Reader } else { Role::Agent },
        level: match sandbox {
            Some(deputy::Level::Strict) => Level::Strict,
            Some(deputy::Level::Relaxed) => Level::Relaxed,
            Some(deputy::Level::Unrestricted) | None => Level::Unrestricted,
        },
        allow: allow.into_iter().collect(),
        credentials: Vec::new(),
    };
    if mandates.iter().chain(rights.allow.iter().flatten()).map(|text| text.len() + 1).sum::<usize>() > MAX_RIGHTS_BYTES
    {
        return Err(invalid(format!("mandates and allow-list take at most {MAX_RIGHTS_BYTES} bytes; use patterns")));
    }
    for mandate in mandates {
        let refusal = |_| Failure::new(code::DENIED, "a mandate must be just as `deputy.mandate` gave it");
        rights.narrow_to(serde_json::from_str(&mandate).map_err(refusal)?);
    }
    call.run.host.check_credentials(&rights.credentials)?;

    let (mut caller, plugin) = (call.run.caller.clone().narrowed_to(rights), call.target.plugin.name());
    let is_plain =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if let Some(id) = [&workspace, &context, &persona].into_iter().flatten().find(|id| id.len() > MAX_ID_BYTES) {
        return Err(invalid(format!("{:?} is too long for bounds; use at most {MAX_ID_BYTES} bytes", excerpt(id, 40))));
    } else if let Some(name) = &workspace
        && !name.split_once('/').is_some_and(|(owner, name)| owner == plugin && is_plain(name))
    {
        return Err(invalid(format!("name the workspace {plugin}/NAME, in letters, digits and dashes, not {name:?}")));
    }
    caller.deputy.workspace = workspace.or(caller.deputy.workspace);
    caller.deputy.persona = persona.or(caller.deputy.persona);
    // No client's label has a line break, so this is nobody else's context.
    Ok(context.into_iter().fold(caller, |caller, context| caller.in_context(format!("{plugin}\n{context}"))))
}

fn described(target: &Target) -> deputy::Operation {
    let mut entry = serde_json::json!(Entry::whole(&target.plugin.description, target.operation()));
    let input_schema = entry["inputSchema"].take().to_string();
    let [name, description, kind] =
        ["name", "description", "kind"].map(|field| entry[field].as_str().unwrap_or_default().to_owned());
    deputy::Operation { name, description, kind, input_schema }
}
