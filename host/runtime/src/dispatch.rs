//! The one gate. Whoever calls an operation, this decides whether they may, checks the arguments
//! against the WIT, and runs it in a fresh instance inside the right transaction.

use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
use wasmtime::component::Val;
use witmoot_catalog::Kind;
use witmoot_store::Step;

use crate::approvals::{self, Cleared};
use crate::failure::code;
use crate::guest::{Isolate, Part};
use crate::limits::Limit;
use crate::observe::{self, Denier};
use crate::plugin::{Plugin, Target};
use crate::run::Run;
use crate::sandbox::View;
use crate::scope::Scope;
use crate::{Failure, convert};

/// One operation under way: the state behind its instance's capabilities.
pub(crate) struct Call {
    pub(crate) run: Arc<Run>,
    pub(crate) target: Target,
    pub(crate) place: Place,
    /// Why a capability was last refused, where WASI has no way to tell the guest.
    pub(crate) refusal: Option<String>,
    /// The same, from a request that is under way on another thread.
    pub(crate) network_refusal: Option<Arc<OnceLock<String>>>,
    /// Made on first use, as most calls touch no file.
    pub(crate) view: Option<Arc<View>>,
}

/// Where a call is made from.
#[derive(Clone, Default)]
pub(crate) struct Place {
    /// None outside every operation, and in one that waits.
    pub(crate) scope: Option<Arc<Scope>>,
    /// The operations that led here, outermost first.
    pub(crate) steps: Vec<Step>,
    /// The innermost one's kind.
    kind: Option<Kind>,
    /// Those of their plugins that the operator has held to some paths or a lower level. It binds what they call too.
    pub(crate) narrowed: Vec<Arc<Plugin>>,
    /// In the caller's shared store: the one plugin that may be called there.
    sharer: Option<Arc<Plugin>>,
    /// The innermost one, if a person approved it.
    pub(crate) cleared: Option<Arc<Cleared>>,
}

impl Place {
    /// No snapshot or transaction reaches from one store into another.
    pub(crate) fn in_shared_store(&self, plugin: &Arc<Plugin>) -> Self {
        Self { scope: None, sharer: Some(plugin.clone()), ..self.clone() }
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.sharer.is_some()
    }
}

/// A call that has passed the gate.
struct Admitted {
    target: Target,
    arguments: Vec<Val>,
}

/// Calls an operation, and returns its result as JSON.
pub(crate) fn call<'a>(
    run: &'a Arc<Run>,
    from: &'a Place,
    target: Target,
    arguments: &'a str,
) -> BoxFuture<'a, Result<String, Failure>> {
    Box::pin(async move {
        let name = &target.operation().name;
        let call = async { admit(run, from, target.clone(), arguments)?.run_from(run, from).await };
        observe::operation(run, name, call).await.map_err(|failure| failure.of(name))
    })
}

pub(crate) async fn call_by_name(run: &Arc<Run>, name: &str, arguments: &str) -> Result<String, Failure> {
    call(run, &Place::default(), named(run, name)?, arguments).await
}

/// The operation that a caller names. Its allow-lists govern these, and not what plugins import.
pub(crate) fn named(run: &Run, name: &str) -> Result<Target, Failure> {
    let target = run.registry()?.resolve_for(Some(&run.caller), name)?;
    let refusal = match target.operation() {
        operation if operation.is_internal => "only its own plugin may call it",
        operation if !run.caller.may_name(&operation.name) => {
            "it is not among the operations that the caller is allowed"
        }
        _ => return Ok(target),
    };
    run.note_denial(Denier::Gate, &target.operation().name, refusal);
    Err(Failure::new(code::DENIED, refusal).of(name))
}

/// Makes every call in one transaction, or none. All pass the gate before the first one runs.
pub(crate) async fn batch(run: &Arc<Run>, from: &Place, requests: &[(String, String)]) -> Result<Vec<String>, Failure> {
    let in_batch = |index: usize, mut failure: Failure| {
        failure.message = format!("{} (call {} of the batch; nothing was written)", failure.message, index + 1);
        failure.of(&requests[index].0)
    };
    if requests.iter().map(|(_, arguments)| arguments.len()).sum::<usize>() > run.limits().input {
        return Err(run.limits().exceeded(Limit::Input, "the batch").of("batch"));
    } else if requests.len() > run.limits().calls {
        return Err(run.limits().exceeded(Limit::Calls, "the batch").of("batch"));
    }
    let from = Place { kind: Some(Kind::Write), ..from.clone() };
    let admit_one = |(index, (name, arguments)): (usize, &(String, String))| {
        let admitted = named(run, name).and_then(|target| admit(run, &from, target, arguments));
        admitted.map_err(|failure| in_batch(index, failure))
    };
    let calls = requests.iter().enumerate().map(admit_one).collect::<Result<Vec<_>, _>>()?;
    let (calls, from) = (&calls, &from);
    let all = Scope::transact(run, &from.steps, |scope| async move {
        let asked = approvals::ask_for_all(run, from, &scope, calls.iter().map(Admitted::parts));
        asked.map_err(|(index, failure)| in_batch(index, failure))?;
        let (mut results, mut bytes) = (Vec::new(), 0);
        for (index, call) in calls.iter().enumerate() {
            let invoked = call.invoke(run, from, Some(scope.clone()));
            let result = observe::operation(run, &call.target.operation().name, invoked).await;
            let result = result.map_err(|failure| in_batch(index, failure))?;
            bytes += result.len();
            if bytes > run.limits().output {
                return Err(in_batch(index, run.limits().exceeded(Limit::Output, "the batch")));
            }
            results.push(result);
        }
        Ok(results)
    });
    all.await
}

fn admit(run: &Arc<Run>, from: &Place, target: Target, arguments: &str) -> Result<Admitted, Failure> {
    let (operation, limits, role) = (target.operation(), run.limits(), run.caller.role());
    let refusal = match (from.kind, operation.kind) {
        _ if role < operation.role => {
            Some(format!("it needs the role `{}`, and the caller's is `{role}`", operation.role))
        }
        _ if from.sharer.as_ref().is_some_and(|sharer| sharer.name() != target.plugin.name()) => {
            Some("in the shared store and in `on-failure`, a plugin can call only its own operations".into())
        }
        _ if let Some(refusal) = run.refusal_in_past(operation.kind) => Some(refusal),
        (Some(Kind::Read | Kind::Write), Kind::Waits) => {
            Some("it may wait, so it cannot run inside a batch, a read or a write; call it by itself".into())
        }
        (Some(Kind::Read), Kind::Write) => Some("it writes, so a `read` operation cannot call it".into()),
        _ => None,
    };
    if let Some(refusal) = refusal {
        run.note_denial(Denier::Gate, &operation.name, &refusal);
        return Err(Failure::new(code::DENIED, refusal));
    } else if from.steps.len() >= limits.call_depth {
        return Err(limits.exceeded(Limit::CallDepth, "the call"));
    } else if arguments.len() > limits.input {
        return Err(limits.exceeded(Limit::Input, "the call's argument"));
    }
    let arguments = convert::arguments(&operation.function, arguments).map_err(|problem| {
        Failure::new(code::INVALID_ARGUMENT, format!("{problem}. The signature is {}", operation.signature()))
    })?;
    target.plugin.prepare(run)?;
    Ok(Admitted { target, arguments })
}

impl Admitted {
    fn parts(&self) -> (&Target, &[Val]) {
        (&self.target, &self.arguments)
    }

    async fn run_from(&self, run: &Arc<Run>, from: &Place) -> Result<String, Failure> {
        match (&from.scope, self.target.operation().kind) {
            (Some(scope), Kind::Write) => scope.nest(self.invoke(run, from, Some(scope.clone()))).await,
            (Some(scope), _) => self.invoke(run, from, Some(scope.clone())).await,
            (None, Kind::Write) => Scope::transact(run, &from.steps, |scope| self.invoke(run, from, Some(scope))).await,
            // These see only what is on disk, which has to include what this run wrote.
            (None, kind) => {
                run.sync()?;
                self.invoke(run, from, (kind == Kind::Read).then(|| Scope::reading(run))).await
            }
        }
    }

    async fn invoke(&self, run: &Arc<Run>, from: &Place, scope: Option<Arc<Scope>>) -> Result<String, Failure> {
        let (operation, step) = (self.target.operation(), self.target.step());
        run.count_call()?;
        run.account.trace.note_call(&self.target);
        let cleared = match run.needs_approval(&self.target)? {
            Some(lifetime) => Some(Box::pin(approvals::pass(run, from, scope.as_ref(), self.parts(), lifetime)).await?),
            None => None,
        };
        if let Some(scope) = &scope {
            scope.note_call(&step);
            scope.check()?;
        }
        let steps = from.steps.iter().cloned().chain([step]).collect();
        let (plugin, chosen) = (&self.target.plugin, &self.target.plugin.grants.chosen);
        if operation.kind == Kind::Waits && plugin.description.manifest.permissions.jobs {
            run.host.await_jobs(&run.project);
        }
        let mut narrowed = from.narrowed.clone();
        narrowed.extend((chosen.paths.is_some() || chosen.sandbox.is_some()).then(|| plugin.clone()));
        let place = Place { scope, steps, kind: Some(operation.kind), narrowed, sharer: from.sharer.clone(), cleared };
        let call = Call {
            run: run.clone(),
            target: self.target.clone(),
            place,
            refusal: None,
            network_refusal: None,
            view: None,
        };
        let (component, export) = self.target.linked(run)?;

        let mut results: Vec<_> = operation.function.result.iter().map(|_| Val::Bool(false)).collect();
        let mut isolate = Isolate::new(run, Part::Plugin(call), component).await?;
        let entered = isolate.enter(async |store, instance| {
            let function = instance.get_func(&mut *store, export);
            let function = function.ok_or_else(|| wasmtime::format_err!("its export is not a function"))?;
            function.call_async(store, &self.arguments, &mut results).await
        });
        let outcome = entered.await;

        // Checked inside the transaction: a result that cannot be delivered must not be committed.
        let outcome = outcome.and_then(|()| convert::outcome(&operation.function, results.first(), run.limits()));
        outcome.map(|json| run.disclosed.mask_json(json)).map_err(|mut failure| {
            let call = isolate.guest().call();
            let refusal = call.refusal.take().or_else(|| call.network_refusal.as_ref()?.get().cloned());
            if let Some(refusal) = refusal.or_else(|| call.view.as_ref()?.take_refusal()) {
                failure.message = format!("{} ({refusal})", failure.message);
            }
            let (code, message) = (run.disclosed.mask(failure.code), run.disclosed.mask(failure.message));
            Failure { code, message, payload: failure.payload.map(|json| run.disclosed.mask_json(json)), ..failure }
        })
    }
}
