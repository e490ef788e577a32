//! A script that is kept in the snapshot. It runs just as its source would.

use std::cell::Cell;

use crate::runtime::own_options;
use crate::{ENGINE, Engine, Guest, Options};

thread_local! {
    static SOURCE: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub(crate) fn embed(source: String) -> Result<(), String> {
    let source = &*source.leak();
    SOURCE.set(Some(source));
    let engine = ENGINE.with(|engine| engine.get().copied()).ok_or("the engine was not initialized")?;
    let function = engine.parser.to_function(source).map_err(|error| error.to_string())?;
    let (seed, stack_bytes) = own_options();
    engine.javascript.begin_run(seed, stack_bytes);
    // This only makes the function. None of the script runs.
    let compiles = engine.javascript.with(|ctx| {
        let mut options = rquickjs::context::EvalOptions::default();
        options.strict = false;
        ctx.eval_with_options::<(), _>(function, options).map_err(|_| ctx.catch()).is_ok()
    });
    engine.javascript.prepare_for_snapshot();
    // A run words the syntax errors that only QuickJS finds.
    if compiles { Ok(()) } else { run().map(drop) }
}

pub(crate) fn run() -> Result<String, String> {
    let source = SOURCE.get().ok_or("the engine holds no script; make one with `witmoot script build`")?;
    let (seed, stack_bytes) = own_options();
    Engine::evaluate(source.to_owned(), Options { seed, stack_bytes, thoughtbox_catalog: false })
}
