//! Runs a script: source text on the JavaScript engine, or a compiled component.

mod catalog;
mod operations;
mod programs;
mod snapshot;
mod taped;

use serde_json::value::RawValue;
use wasmtime::component::Linker;

use self::bindings::witmoot::script as wit;
pub(crate) use self::operations::Script;
pub(crate) use self::programs::Programs;
use self::taped::{Taped, taped};
use crate::failure::{code, excerpt};
use crate::guest::{Guest, Isolate, Part};
use crate::limits::Limit;
use crate::{Dialect, Failure, Mode, Program, Reply, capability, replay};

mod bindings {
    wasmtime::component::bindgen!({
        path: ["../../wit/host", "../../wit/script"],
        world: "witmoot:script/engine",
        imports: { "witmoot:script/operations": async | trappable, default: trappable },
        exports: { default: async },
        with: { "witmoot:host/types": crate::capability::wit::types, "witmoot:host/log": crate::capability::wit::log },
    });
}

/// The next run may have to wait while a spent instance is freed, so a larger one is freed at once.
const QUICK_TO_FREE_BYTES: usize = 16 << 20;
const LONGEST_ESCAPE: usize = r"\ud83d\ude00".len();

/// The result as JSON text, or why the script failed.
type Returned = (Result<String, String>,);

pub(crate) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wit::operations::add_to_linker::<_, Taped<'static>>(linker, taped)?;
    wit::catalog::add_to_linker::<_, Taped<'static>>(linker, taped)?;
    capability::link_log(linker)
}

/// The reply's result and error. The caller adds the rest, and frees the `spent` instance after replying.
pub(crate) async fn run(script: Script, program: Program, spent: &mut Option<Isolate>) -> Reply {
    let host = script.run.host.clone();
    let limits = &host.limits;
    let json = match evaluate(script, program, spent).await {
        Ok(json) => json,
        Err(failure) => return Reply::refusal(excerpt(&failure.to_string(), limits.result)),
    };
    let Ok(whole) = RawValue::from_string(json) else {
        return Reply::refusal("the script's result is not JSON; `run` must return JSON text");
    };
    let Some((end, _)) = whole.get().char_indices().nth(limits.result).filter(|_| whole.get().len() > limits.result)
    else {
        return Reply { result: Some(whole), ..Reply::default() };
    };
    let (start, size) = (&whole.get()[..end], whole.get().chars().count());
    // A string is cut as a string, short of any escape that the cut would split.
    let as_string = |end: usize| serde_json::from_str::<String>(&format!("{}\"", start.get(..end)?)).ok();
    let start =
        (end.saturating_sub(LONGEST_ESCAPE)..=end).rev().find_map(as_string).unwrap_or_else(|| start.to_owned());
    let cut = format!(
        "{start}\n... [truncated: the result has {size} characters, and the `result` limit is {}; return less]",
        limits.result
    );
    Reply { result: serde_json::value::to_raw_value(&cut).ok(), truncated: true, ..Reply::default() }
}

/// The script's result, as JSON text.
pub(crate) async fn evaluate(script: Script, program: Program, spent: &mut Option<Isolate>) -> Result<String, Failure> {
    let run = script.run.clone();
    if script.mode == Mode::Execute {
        run.tape.begin(&run, &program, script.dialect);
    }
    let outcome = perform(script, program, spent).await;
    replay::keep(&run, &outcome);
    outcome
}

async fn perform(mut script: Script, program: Program, spent: &mut Option<Isolate>) -> Result<String, Failure> {
    let run = &script.run.clone();
    let limits = run.limits();
    if program.source_bytes() > limits.input {
        return Err(limits.exceeded(Limit::Input, "the script"));
    }
    let (ready, source) = match program {
        Program::Component(bytes) => (Programs::compiled(run, bytes).await?, None),
        source => (Programs::engine(run)?, Some(source)),
    };
    let thoughtbox_catalog = script.dialect == Dialect::Thoughtbox;
    let options =
        bindings::Options { seed: run.tape.engine_seed(), stack_bytes: limits.stack as u32, thoughtbox_catalog };
    script.is_source = source.is_some();
    let mut isolate = match source.as_ref().and_then(|_| run.host.programs.take_spare()) {
        Some(spare) => spare.assign(run, Part::Script(script)),
        None => Isolate::new(run, Part::Script(script), &ready.component).await?,
    };
    let entered = isolate.enter(async |store, instance| match source {
        Some(Program::Source(source)) => {
            instance.get_typed_func::<_, Returned>(&mut *store, ready.entry)?.call_async(store, (source, options)).await
        }
        Some(Program::Modules(modules)) => {
            let evaluate = instance.get_typed_func::<_, Returned>(&mut *store, "evaluate-modules")?;
            evaluate.call_async(store, (modules, options)).await
        }
        _ => instance.get_typed_func::<_, Returned>(&mut *store, ready.entry)?.call_async(store, ()).await,
    });
    let outcome = entered.await;
    // The first reason to stop is the cause. What the script made of it is only the effect.
    let outcome = run.stop_reason().cloned().map_or(outcome, Err);
    isolate.guest().script().abandon_calls().await;
    *spent = Some(isolate).filter(|isolate| isolate.memory_bytes() <= QUICK_TO_FREE_BYTES);
    match outcome?.0 {
        Ok(json) if json.len() > limits.output => Err(limits.exceeded(Limit::Output, "the script")),
        Ok(json) => Ok(json),
        Err(message) => Err(Failure::new(code::FAILED, message)),
    }
}
