//! QuickJS with the web's globals and an event loop, made to be snapshotted.

mod entropy;
pub(crate) mod loader;
mod plain_json;
mod rejections;
mod web;

use rquickjs::module::{Declarations, Exports, ModuleDef};
use rquickjs::{CatchResultExt, Context, Ctx, FromJs, Function, Module, Object, Result, Runtime, Value};

/// Embeds modules of `sdk/js`, as pairs of name and source.
macro_rules! prelude {
    [$($name:literal),*] => {
        &[$((
            concat!("witmoot/", $name, ".js"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../sdk/js/", $name, ".js")),
        )),*]
    };
}
pub(crate) use prelude;

/// Each module comes after those that it imports.
const MODULES: &[(&str, &str)] =
    prelude!["inspect", "console", "timers", "loop", "origins", "clone", "encoding", "url", "crypto", "web"];

/// Set by the build script, which sizes the stack to match.
const MAX_STACK_BYTES: u32 = match u32::from_str_radix(env!("MAX_STACK_BYTES"), 10) {
    Ok(bytes) => bytes,
    Err(_) => panic!("MAX_STACK_BYTES is not a number"),
};

/// The default `stack` limit. A compiled program cannot ask its host for the one in force.
const DEFAULT_STACK_BYTES: u32 = 6 << 20;

/// With less, the engine could not report that a script had run out. It also keeps out 0, which
/// QuickJS reads as no limit.
const MIN_STACK_BYTES: u32 = 64 << 10;

/// What a run may allocate before memory grows or cycles are collected. The first is a system call,
/// and the second writes to every object in the snapshot.
const HEADROOM_BYTES: usize = 2 << 20;

pub(crate) struct JavaScript {
    pub(crate) context: Context,
}

impl JavaScript {
    /// `log` receives the level and text of what `console` prints.
    pub(crate) fn new(log: fn(&str, &str)) -> Self {
        let runtime = Runtime::new().expect("memory for QuickJS");
        runtime.set_host_promise_rejection_tracker(Some(Box::new(rejections::track)));
        let javascript = Self { context: Context::full(&runtime).expect("memory for a context") };
        javascript.set_up(|ctx| {
            let native = Object::new(ctx.clone())?;
            native.set("log", Function::new(ctx.clone(), move |level: Text, text: Text| log(&level.0, &text.0)))?;
            native.set("runJobs", Function::new(ctx.clone(), run_jobs))?;
            entropy::add_to(&native)?;
            plain_json::add_to(&native)?;
            rejections::add_to(&native)?;
            web::add_to(&native)?;
            declare_native(ctx, "native", native)?;
            load(ctx, MODULES).map(drop)
        });
        javascript
    }

    /// Runs a step whose failure could only be a fault of the engine.
    pub(crate) fn set_up<T>(&self, step: impl FnOnce(&Ctx<'_>) -> Result<T>) -> T {
        self.with(|ctx| step(&ctx).catch(&ctx).unwrap_or_else(|error| panic!("the prelude failed: {error}")))
    }

    pub(crate) fn prepare_for_snapshot(&self) {
        let runtime = self.context.runtime();
        runtime.run_gc();
        runtime.set_gc_threshold(runtime.memory_usage().malloc_size as usize + HEADROOM_BYTES);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(HEADROOM_BYTES)));
    }

    /// Renews what the snapshot froze. Returns the stack limit that is in force.
    pub(crate) fn begin_run(&self, seed: (u64, u64), stack_bytes: u32) -> u32 {
        entropy::renew(seed);
        let stack_bytes = stack_bytes.clamp(MIN_STACK_BYTES, MAX_STACK_BYTES);
        self.context.runtime().set_max_stack_size(stack_bytes as usize);
        stack_bytes
    }

    pub(crate) fn with<T>(&self, body: impl FnOnce(Ctx<'_>) -> T) -> T {
        self.context.with(body)
    }
}

/// The seed and stack limit for a run that is not given them.
pub(crate) fn own_options() -> ((u64, u64), u32) {
    ((getrandom::u64().expect("WASI's randomness"), 0), DEFAULT_STACK_BYTES)
}

/// Evaluates modules in order, and returns the exports of the last.
pub(crate) fn load<'js>(ctx: &Ctx<'js>, modules: &[(&str, &str)]) -> Result<Object<'js>> {
    let mut exports = Object::new(ctx.clone())?;
    for (name, source) in modules {
        let (module, evaluated) = Module::declare(ctx.clone(), *name, *source)?.eval()?;
        evaluated.finish::<()>()?;
        exports = module.namespace()?;
    }
    Ok(exports)
}

/// Makes `functions` the default export of the prelude's module `./NAME.js`.
pub(crate) fn declare_native<'js>(ctx: &Ctx<'js>, name: &str, functions: Object<'js>) -> Result<()> {
    /// A `ModuleDef` cannot capture anything, so the object reaches it through a global.
    const HANDOVER: &str = "$native";
    struct Native;
    impl ModuleDef for Native {
        fn declare(declarations: &Declarations<'_>) -> Result<()> {
            declarations.declare("default").map(drop)
        }

        fn evaluate<'js>(ctx: &Ctx<'js>, exports: &Exports<'js>) -> Result<()> {
            exports.export("default", ctx.globals().get::<_, Value>(HANDOVER)?)?;
            ctx.globals().remove(HANDOVER)
        }
    }
    ctx.globals().set(HANDOVER, functions)?;
    Module::evaluate_def::<Native, _>(ctx.clone(), format!("witmoot/{name}.js"))?.1.finish()
}

fn run_jobs(ctx: Ctx<'_>) -> Result<()> {
    ctx.drain_jobs().or_else(|error| Err(ctx.throw(error.into_value(&ctx)?)))
}

/// A JavaScript string, with any half of a surrogate pair replaced rather than refused.
pub(crate) struct Text(pub(crate) String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let string = rquickjs::String::from_js(ctx, value)?;
        // A half takes three bytes, and rquickjs replaces each of them.
        string
            .to_string()
            .or_else(|_| Ok(string.to_string_lossy()?.replace("\u{FFFD}\u{FFFD}\u{FFFD}", "\u{FFFD}")))
            .map(Self)
    }
}
