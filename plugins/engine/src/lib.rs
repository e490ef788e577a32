//! The JavaScript engine, as a component of the `engine` world.
//!
//! - `runtime` is QuickJS with the web's globals and an event loop. It knows nothing of agents.
//! - `host` gives the prelude in `sdk/js` the world's imports.
//! - `source` turns what an agent wrote into one JavaScript function.
//! - `modules` runs ES modules that import each other, as a notebook's cells do.
//! - `compiled` keeps one script in the snapshot, for `witmoot script build`.
//!
//! The host snapshots memory after `initialize` and throws each instance away after one `evaluate`.
//! A run costs about as much as the pages that it writes to, so nothing is set up late or torn down.

mod compiled;
mod host;
mod modules;
mod runtime;
mod source;

use std::cell::OnceCell;

use rquickjs::context::EvalOptions;
use rquickjs::{CatchResultExt, Ctx, Function, Object, Persistent, Value};

use crate::runtime::{JavaScript, Text, prelude};

wit_bindgen::generate!({
    path: ["../../wit/host", "../../wit/script"],
    world: "witmoot:script/engine",
    generate_all,
});

/// The SDK and the code that runs a script, each module after those that it imports.
const MODULES: &[(&str, &str)] = prelude![
    "json",
    "calls",
    "catalog",
    "thoughtbox/native",
    "thoughtbox/thought",
    "thoughtbox/export",
    "thoughtbox/session",
    "thoughtbox/hub/records",
    "thoughtbox/hub",
    "thoughtbox/knowledge",
    "thoughtbox/notebook",
    "thoughtbox/vars",
    "thoughtbox/dialect",
    "thoughtbox/descriptions",
    "thoughtbox/catalog",
    "tb",
    "require",
    "explain",
    "script"
];

struct Engine {
    javascript: JavaScript,
    /// `run` of `script.js`.
    run: Persistent<Function<'static>>,
    parser: source::Parser,
    /// The script that this instance runs.
    source: OnceCell<String>,
}

thread_local! {
    static ENGINE: OnceCell<&'static Engine> = const { OnceCell::new() };
}

impl Guest for Engine {
    fn initialize() {
        let javascript = JavaScript::new(host::log);
        let run = javascript.set_up(|ctx| {
            host::declare(ctx)?;
            let source = Object::new(ctx.clone())?;
            source.set("firstLineOfCall", Function::new(ctx.clone(), first_line_of_call))?;
            runtime::declare_native(ctx, "source", source)?;
            let run: Function = runtime::load(ctx, MODULES)?.get("run")?;
            Ok(Persistent::save(ctx, run))
        });
        let parser = source::Parser::new();
        javascript.prepare_for_snapshot();
        ENGINE.with(|engine| {
            engine.get_or_init(|| Box::leak(Box::new(Engine { javascript, run, parser, source: OnceCell::new() })));
        });
    }

    fn evaluate(source: String, options: Options) -> Result<String, String> {
        let engine = ENGINE.with(|engine| engine.get().copied()).ok_or("the engine was not initialized")?;
        let source = engine.source.get_or_init(|| source);
        let function = engine.parser.to_function(source).map_err(|error| error.to_string())?;
        engine.finish(options, |ctx| {
            let mut how = EvalOptions::default();
            how.strict = false;
            how.filename = Some("script".into());
            Ok(ctx.eval_with_options(function, how).unwrap_or_else(|_| ctx.catch()))
        })
    }

    fn evaluate_modules(modules: Vec<(String, String)>, options: Options) -> Result<String, String> {
        modules::evaluate(modules, options)
    }

    fn embed(source: String) -> Result<(), String> {
        compiled::embed(source)
    }

    fn run() -> Result<String, String> {
        compiled::run()
    }

    fn prepare_module(path: String, source: String) -> Result<String, String> {
        source::prepare_module(&path, &source)
    }
}

impl Engine {
    /// Runs a script to its end. `script` gives its function, or the syntax error that QuickJS found in it.
    fn finish(
        &self,
        options: Options,
        script: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<Value<'js>>,
    ) -> Result<String, String> {
        let stack_bytes = self.javascript.begin_run(options.seed, options.stack_bytes);
        self.javascript.with(|ctx| {
            let run = || -> rquickjs::Result<Result<String, String>> {
                let compiled = script(&ctx)?;
                let run = self.run.clone().restore(&ctx)?;
                let reply: Object = run.call((compiled, stack_bytes, options.thoughtbox_catalog)).or_else(|error| {
                    // QuickJS throws some errors, such as a string that is too long, past every `catch`.
                    match ctx.catch() {
                        escaped if escaped.is_uncatchable_error() => run.call((escaped, stack_bytes)),
                        other if error.is_exception() => Err(ctx.throw(other)),
                        _ => Err(error),
                    }
                })?;
                Ok(match reply.get::<_, Option<Text>>("error")? {
                    Some(error) => Err(error.0),
                    None => Ok(reply.get::<_, Text>("result")?.0),
                })
            };
            run().catch(&ctx).unwrap_or_else(|error| {
                Err(format!("the script broke a built-in that is needed to finish it: {}", error.to_string().trim()))
            })
        })
    }
}

fn first_line_of_call(names: Vec<Text>, line: usize) -> Option<usize> {
    let engine = ENGINE.with(|engine| engine.get().copied())?;
    let names: Vec<_> = names.into_iter().map(|name| name.0).collect();
    engine.parser.first_line_of_call(engine.source.get()?, &names, line)
}

export!(Engine);
