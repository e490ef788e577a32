use witmoot_catalog::Kind;
use witmoot_store::{self as store, Range, Transaction};

use super::Answered;
use super::policy::Use;
use super::wit::jobs;
use crate::dispatch::Call;
use crate::failure::{code, excerpt};
use crate::jobs::{JOBS, Record, now, waiting_for};
use crate::plugin::Target;
use crate::scope::Scope;
use crate::{Failure, convert};

const MAX_NAME_BYTES: usize = 256;
/// Each attempt writes the job again, so it stays small.
const MAX_ARGUMENT_BYTES: usize = 64 << 10;

impl jobs::Host for Call {
    async fn schedule(&mut self, job: jobs::Job) -> Answered<()> {
        self.answer(schedule(self, job).await)
    }

    async fn cancel(&mut self, key: String) -> Answered<bool> {
        self.answer(cancel(self, &key).await)
    }

    async fn raise(&mut self, name: String) -> Answered<()> {
        self.answer(raise(self, &name).await)
    }

    fn current(&mut self) -> wasmtime::Result<Option<jobs::Attempt>> {
        Ok(self.run.account.job.get().map(|job| jobs::Attempt { key: job.key.clone(), number: job.number }))
    }
}

async fn schedule(call: &Call, job: jobs::Job) -> Result<(), Failure> {
    let (key, host, now) = (own_name(call, "a job's key", &job.key)?, &call.run.host, now());
    check(call, &job)?;
    let jobs::Job { operation, arguments, at, signal, timeout_ms, on_failure, .. } = job;
    let (id, at) = (hex::encode(rand::random::<[u8; 8]>()), at.or(signal.is_none().then_some(now)));
    let mut narrowed: Vec<_> = call.place.narrowed.iter().map(|plugin| plugin.name().to_owned()).collect();
    narrowed.sort();
    narrowed.dedup();
    let record = Record {
        line: id.clone(),
        mandate: call.run.caller.mandate(),
        first_go: host.jobs.first_go().filter(|_| at.is_some_and(|at| at <= now)),
        attempts: 0,
        stops: 0,
        id,
        operation,
        arguments,
        at,
        signal,
        timeout_ms,
        on_failure,
        narrowed,
    };
    let (plugin, most) = (call.target.plugin.name(), host.jobs.settings.pending.get());
    let own = Range { prefix: Some(format!("{plugin}/")), ..Range::default() };
    let had_room = write(call, |transaction| {
        match transaction.read(|mut records| Record::read(&mut records, &key))? {
            Some(Record { line, .. }) => Record { line, ..record.clone() }.write(transaction, &key)?,
            None if transaction.read(|mut records| records.count(&JOBS, &own))? >= most.into() => return Ok(false),
            None => record.write(transaction, &key)?,
        }
        Ok(true)
    });
    if !had_room.await? {
        let advice = "cancel some (`witmoot job list`), or have `pending` under [jobs] raised";
        return Err(Failure::new(code::LIMIT, format!("`{plugin}` has {most} jobs in this project already; {advice}")));
    }
    // The job that follows this one is looked at when this one ends.
    if call.run.account.job.get().is_none_or(|current| current.stored_key != key) {
        host.note_job_change(&call.run.project);
    }
    Ok(())
}

/// What would otherwise fail later, with nobody to tell.
fn check(call: &Call, job: &jobs::Job) -> Result<(), Failure> {
    let target = own_operation(call, &job.operation)?;
    if job.arguments.len() > MAX_ARGUMENT_BYTES {
        return Err(invalid(format!("a job's arguments take at most {MAX_ARGUMENT_BYTES} bytes; pass a record's key")));
    } else if call.run.disclosed.appear_in(&job.arguments) {
        return Err(Failure::new(code::DENIED, "the job's arguments hold a secret, which may not be stored"));
    } else if let Err(problem) = convert::arguments(&target.operation().function, &job.arguments) {
        return Err(invalid(format!("{problem}. The job's operation is {}", target.operation().signature())));
    } else if job.timeout_ms == Some(0) {
        return Err(invalid("a job's `timeout-ms` cannot be 0; leave it out for the longest".into()));
    }
    if let Some(signal) = &job.signal {
        let (raiser, name) = signal.split_once('/').ok_or_else(|| {
            invalid(format!(
                "name the signal {:?} as PLUGIN/NAME, after the plugin that raises it",
                excerpt(signal, 64)
            ))
        })?;
        [raiser, name].into_iter().try_for_each(|part| check_name(call, "each part of a signal", part))?;
    }
    if let Some(handler) = job.on_failure.as_deref().map(|name| own_operation(call, name)).transpose()? {
        let (handler, sample) = (handler.operation(), r#"{"key": "k", "arguments": {}, "code": "c", "message": "m"}"#);
        if handler.kind != Kind::Write || convert::arguments(&handler.function, sample).is_err() {
            let wanted = "a `write` operation that takes {key, arguments: json, code, message}";
            return Err(invalid(format!("`on-failure` must be {wanted}, which `{}` is not", handler.name)));
        }
    }
    Ok(())
}

async fn cancel(call: &Call, key: &str) -> Result<bool, Failure> {
    let key = own_name(call, "a job's key", key)?;
    let existed = write(call, |transaction| transaction.delete(&JOBS, &key)).await?;
    if existed {
        call.run.host.note_job_change(&call.run.project);
    }
    Ok(existed)
}

async fn raise(call: &Call, name: &str) -> Result<(), Failure> {
    let (signal, first_go, now) = (own_name(call, "a signal's name", name)?, call.run.host.jobs.first_go(), now());
    let woke_any = write(call, |transaction| {
        let waiting = transaction.read(|mut records| waiting_for(&mut records, &signal))?;
        for (key, record) in &waiting {
            let at = Some(record.at.map_or(now, |at| at.min(now)));
            Record { at, signal: None, first_go, ..record.clone() }.write(transaction, key)?;
        }
        Ok(!waiting.is_empty())
    });
    if woke_any.await? {
        call.run.host.note_job_change(&call.run.project);
    }
    Ok(())
}

async fn write<T>(call: &Call, change: impl Fn(&mut Transaction) -> store::Result<T>) -> Result<T, Failure> {
    let write_in = |scope: &Scope| Ok(scope.write(&JOBS, &change)?);
    match &call.place.scope {
        Some(scope) => write_in(scope),
        None => Scope::transact(&call.run, &call.place.steps, |scope| std::future::ready(write_in(&scope))).await,
    }
}

/// `PLUGIN/NAME`, if the call may change jobs at all.
fn own_name(call: &Call, what: &str, name: &str) -> Result<String, Failure> {
    call.may(Use::Jobs)?;
    call.may(Use::WriteStore)?;
    if call.run.project.dir == call.run.host.home.shared_project(&call.run.caller).dir {
        return Err(Failure::new(code::DENIED, "the shared store has no jobs; schedule them in the project"));
    }
    check_name(call, what, name).map(|()| format!("{}/{name}", call.target.plugin.name()))
}

fn check_name(call: &Call, what: &str, name: &str) -> Result<(), Failure> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(invalid(format!("{what} takes 1 to {MAX_NAME_BYTES} bytes, with no control characters")));
    } else if call.run.disclosed.appear_in(name) {
        return Err(Failure::new(code::DENIED, format!("{what} holds a secret, which may not be stored")));
    }
    Ok(())
}

fn own_operation(call: &Call, name: &str) -> Result<Target, Failure> {
    match call.run.registry()?.resolve(name)? {
        target if target.plugin.name() == call.target.plugin.name() => Ok(target),
        _ => {
            Err(Failure::new(code::DENIED, format!("a job calls its own plugin's operations, and `{name}` is not one")))
        }
    }
}

fn invalid(message: String) -> Failure {
    Failure::new(code::INVALID_ARGUMENT, message)
}
