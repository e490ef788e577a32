//! What becomes of a call that a rule marks.

use std::sync::Arc;

use serde_json::json;
use wasmtime::component::Val;

use super::record::{self, ApprovalState, Call, REQUESTS, Request, unexpired};
use crate::dispatch::Place;
use crate::failure::code;
use crate::observe::{self, Denier};
use crate::plugin::Target;
use crate::rights::now;
use crate::run::Run;
use crate::scope::Scope;
use crate::{Failure, convert};

const REQUIRED: &str = "approval-required";
const DENIED: &str = "approval-denied";
/// Far more than a person would read.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;
/// In each project. One caller who asks in a loop leaves room for the others.
const MAX_PENDING_OF_CALLER: u64 = 100;
const MAX_PENDING: u64 = 1_000;

/// An operation under way that a person has approved.
pub(crate) struct Cleared {
    run: Arc<Run>,
    plugin: String,
}

enum Answer {
    Approved(Box<Request>),
    /// By the request with this id.
    Awaited(String),
}

/// Lets a marked call through, using up its approval, or says why not. `scope` is the one that it would run in.
pub(crate) async fn pass(
    run: &Arc<Run>,
    from: &Place,
    scope: Option<&Arc<Scope>>,
    (target, arguments): (&Target, &[Val]),
    lifetime_ms: u64,
) -> Result<Arc<Cleared>, Failure> {
    let cleared = Arc::new(Cleared { run: run.clone(), plugin: target.plugin.name().to_owned() });
    // A plugin's calls to itself are its own code, which was approved. Scripts and agents have runs of their own.
    let covers = |outer: &Cleared| outer.plugin == cleared.plugin && (Arc::ptr_eq(&outer.run, run) || from.is_shared());
    if from.cleared.as_deref().is_some_and(covers) {
        return Ok(cleared);
    }
    let request = describe(run, from, target, arguments, lifetime_ms)?;
    let spend = |scope: &Scope| match consult(scope, &request, 0)? {
        Answer::Approved(approval) => use_up(scope, *approval),
        Answer::Awaited(id) => Err(required(&format!("the call to {}", request.operation), &[id])),
    };
    match scope.filter(|scope| scope.writes()) {
        Some(scope) => spend(scope)?,
        None => {
            let spent = Scope::transact(run, &from.steps, |scope| std::future::ready(spend(&scope))).await;
            // What follows cannot be undone, so the approval is gone from the disk first.
            run.sync().and(spent)?;
        }
    }
    Ok(cleared)
}

/// Asks at once for all that a batch lacks, so that a person sees the whole of it. It uses up nothing.
/// A failure comes with the place of the call that it is about.
pub(crate) fn ask_for_all<'a>(
    run: &Arc<Run>,
    from: &Place,
    scope: &Scope,
    calls: impl Iterator<Item = (&'a Target, &'a [Val])>,
) -> Result<(), (usize, Failure)> {
    let (mut digests, mut awaited, mut first) = (Vec::new(), Vec::new(), None);
    for (index, (target, arguments)) in calls.enumerate() {
        let answer = run.needs_approval(target).and_then(|lifetime_ms| {
            let Some(lifetime_ms) = lifetime_ms else { return Ok(None) };
            let request = describe(run, from, target, arguments, lifetime_ms)?;
            let earlier = digests.iter().filter(|digest| *digest == request.digest()).count();
            digests.push(request.digest().to_owned());
            consult(scope, &request, earlier).map(Some)
        });
        match answer {
            Ok(Some(Answer::Awaited(id))) => {
                first.get_or_insert(index);
                awaited.push(id);
            }
            Ok(_) => {}
            // The rest are asked for once these have been decided.
            Err(failure) if failure.code == code::LIMIT && first.is_some() => break,
            Err(failure) => {
                scope.with_requests(Vec::clear);
                return Err((index, failure));
            }
        }
    }
    first.map_or(Ok(()), |index| Err((index, required("this batch", &awaited))))
}

/// The request that a call would make.
fn describe(run: &Run, from: &Place, target: &Target, arguments: &[Val], lifetime_ms: u64) -> Result<Request, Failure> {
    if run.looks_back_to().is_some() {
        let why = "it needs a person's approval, which cannot be asked for or used in the past; leave out `--at`";
        return Err(Failure::new(code::DENIED, why));
    } else if run.caller.only_looks() {
        return Err(Failure::new(code::DENIED, "it needs a person's approval; sign in to ask for it"));
    }
    let (operation, caller) = (target.operation(), &run.caller);
    let arguments = convert::canonical(&operation.function, arguments, run.limits())?;
    if arguments.len() > MAX_ARGUMENT_BYTES {
        let why = format!(
            "it needs a person's approval, and a request holds at most {MAX_ARGUMENT_BYTES} bytes of arguments, not {}; \
             send it in parts",
            arguments.len()
        );
        return Err(Failure::new(code::LIMIT, why));
    }
    let asker = caller.identity_key();
    let digest =
        witmoot_catalog::digest(json!([asker, caller.deputy, operation.name, arguments]).to_string().as_bytes());
    let asked_at = now();
    Ok(Request {
        id: format!("ap_{}", hex::encode(rand::random::<[u8; 6]>())),
        state: ApprovalState::Pending,
        operation: operation.name.clone(),
        caller: caller.identity().to_owned(),
        authenticated: caller.credential().is_some(),
        asker,
        persona: caller.deputy.persona.clone(),
        via: from.steps.iter().map(|step| step.name.clone()).collect(),
        run: hex::encode(run.account.id),
        asked_at,
        expires_at: asked_at + lifetime_ms,
        lifetime_ms,
        call: Some(Call { digest, arguments: without_secrets(run, arguments) }),
        ran: None,
        used_at: None,
        decided_by: None,
        decided_at: None,
        reason: None,
    })
}

/// Also those that no plugin has been given in this run: a caller may have one from elsewhere.
fn without_secrets(run: &Run, arguments: String) -> String {
    run.host.known_secrets.now(&run.host.home.secrets()).mask_json(run.disclosed.mask_json(arguments))
}

/// What stands for a call, after `earlier` ones just like it have each had theirs. If nothing does, it asks.
fn consult(scope: &Scope, request: &Request, earlier: usize) -> Result<Answer, Failure> {
    let mut alike = scope.read(&REQUESTS, |mut records| {
        let mut found = Vec::new();
        record::each(&mut records, &unexpired("call", &[request.digest()], now()), false, |request| {
            found.push(request);
            true
        })?;
        Ok(found)
    })?;
    let unfiled = scope.with_requests(|unfiled| {
        alike.extend(unfiled.iter().filter(|other| other.digest() == request.digest()).cloned());
        unfiled.len() as u64
    });
    let (approved, mut others): (Vec<_>, Vec<_>) =
        alike.into_iter().partition(|it| it.state == ApprovalState::Approved);
    let unmet = earlier.saturating_sub(approved.len());
    if let Some(approval) = approved.into_iter().nth(earlier) {
        return Ok(Answer::Approved(Box::new(approval)));
    } else if let Some(denial) = others.iter().find(|other| other.state == ApprovalState::Denied) {
        return Err(denied(denial));
    } else if unmet < others.len() {
        return Ok(Answer::Awaited(others.swap_remove(unmet).id));
    }
    let (own, all) = (unexpired("asker", &["pending", &request.asker], now()), unexpired("state", &["pending"], now()));
    for (range, most, whose) in [(own, MAX_PENDING_OF_CALLER, "this caller"), (all, MAX_PENDING, "this project")] {
        if scope.read(&REQUESTS, |mut records| records.count(&REQUESTS, &range))? + unfiled >= most {
            let why = format!(
                "it needs a person's approval, and {whose} has {most} requests waiting already; ask again when some have \
                 been decided"
            );
            return Err(Failure::new(code::LIMIT, why));
        }
    }
    scope.with_requests(|unfiled| unfiled.push(request.clone()));
    Ok(Answer::Awaited(request.id.clone()))
}

fn use_up(scope: &Scope, mut approval: Request) -> Result<(), Failure> {
    (approval.state, approval.ran, approval.used_at) = (ApprovalState::Used, approval.call.take(), Some(now()));
    scope.write(&REQUESTS, |transaction| approval.write(transaction))?;
    scope.note_step(record::step("use"));
    scope.summarize(&format!("Used the approval of {} ({})", approval.operation, approval.id));
    Ok(())
}

/// Scripts find the ids in the message, since that is all that a plugin in between passes on.
fn required(what: &str, ids: &[String]) -> Failure {
    observe::denied(Denier::Gate);
    let ids = ids.join(" ");
    let message = format!(
        "{what} was not made, as a person must approve it first. Ask the operator to decide in the console, or to run \
         `witmoot approvals approve {ids}`. Then repeat your call with the same arguments, but not those that \
         succeeded before it"
    );
    Failure::new(REQUIRED, message)
}

fn denied(Request { id, operation, decided_by, reason, .. }: &Request) -> Failure {
    observe::denied(Denier::Gate);
    let (by, reason) = (decided_by.as_deref().unwrap_or_default(), reason.as_deref().unwrap_or("no reason was given"));
    Failure::new(DENIED, format!("the call to {operation} ({id}) was denied by {by}: {reason}"))
}

impl Request {
    fn digest(&self) -> &str {
        self.call.as_ref().map_or("", |call| &call.digest)
    }
}
