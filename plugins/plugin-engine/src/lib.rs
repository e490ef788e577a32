//! The JavaScript engine inside each JavaScript plugin, as a component of the `plugin-engine` world.
//!
//! `host/javascript` snapshots it after `load`, and adds a glue module with the plugin's typed
//! exports and imports. The rules are in `sdk/js/plugin`; this crate is what they stand on. It is
//! apart from the agents' engine so that neither carries what only the other needs.

mod files;
mod http;
mod memory;
#[path = "../../engine/src/runtime/mod.rs"]
mod runtime;

use std::cell::{Cell, OnceCell};

use rquickjs::{CatchResultExt, Ctx, Exception, Function, Object, Persistent};

use crate::runtime::{JavaScript, Text, loader, prelude};
use crate::witmoot::host::log::{self, Level};
use crate::witmoot::script::glue;

wit_bindgen::generate!({
    path: ["../../wit/host", "../../wit/script"],
    world: "witmoot:script/plugin-engine",
    generate_all,
});

/// Each module comes after those that it imports.
const MODULES: &[(&str, &str)] = prelude![
    "json",
    "specifiers",
    "plugin/errors",
    "plugin/scalars",
    "plugin/memory",
    "plugin/codecs",
    "plugin/frames",
    "plugin/imports",
    "plugin/collection",
    "plugin/files",
    "plugin/sdk",
    "plugin/abort",
    "plugin/messages",
    "plugin/transport",
    "plugin/fetch",
    "plugin/modules",
    "plugin/main"
];

struct Engine {
    javascript: JavaScript,
    /// The exports of `main.js`.
    main: Persistent<Object<'static>>,
}

thread_local! {
    static ENGINE: OnceCell<&'static Engine> = const { OnceCell::new() };
    static IS_BUILDING: Cell<bool> = const { Cell::new(true) };
}

impl Guest for Engine {
    fn initialize() {
        let javascript = JavaScript::new(write_log);
        let main = javascript.set_up(|ctx| {
            let engine = Object::new(ctx.clone())?;
            engine.set("isBuilding", Function::new(ctx.clone(), || IS_BUILDING.get()))?;
            engine.set("crash", Function::new(ctx.clone(), |message: Text| -> () { crash(&message.0) }))?;
            engine.set("callImport", Function::new(ctx.clone(), glue::witmoot_call_import))?;
            engine.set("readModule", Function::new(ctx.clone(), read_module))?;
            files::add_to(&engine)?;
            http::add_to(&engine)?;
            memory::add_to(&engine)?;
            loader::add_to(&engine)?;
            runtime::declare_native(ctx, "plugin/engine", engine)?;
            Ok(Persistent::save(ctx, runtime::load(ctx, MODULES)?))
        });
        // Only now, as the prelude's own modules are found without it.
        javascript.context.runtime().set_loader(loader::Prelude, loader::Prelude);
        ENGINE.with(|engine| {
            engine.get_or_init(|| Box::leak(Box::new(Engine { javascript, main })));
        });
    }

    fn load(plan: String) -> Result<(), String> {
        let engine = Engine::begin();
        let refusal: Option<Text> = engine.call(|main| main.get::<_, Function>("load")?.call((plan,)))?;
        IS_BUILDING.set(false);
        engine.javascript.prepare_for_snapshot();
        refusal.map_or(Ok(()), |refusal| Err(refusal.0))
    }

    fn call_export(index: u32, frame: u32) -> u32 {
        let called = Engine::begin().call(|main| main.get::<_, Function>("callExport")?.call((index, frame)));
        called.unwrap_or_else(|error| crash(&error))
    }
}

impl Engine {
    /// Renews what the snapshot froze.
    fn begin() -> &'static Self {
        let engine = ENGINE.with(|engine| engine.get().copied()).expect("`initialize` comes first");
        let (seed, stack_bytes) = runtime::own_options();
        engine.javascript.begin_run(seed, stack_bytes);
        engine
    }

    fn call<T>(&self, body: impl FnOnce(Object<'_>) -> rquickjs::Result<T>) -> Result<T, String> {
        self.javascript.with(|ctx| {
            self.main.clone().restore(&ctx).and_then(body).catch(&ctx).map_err(|error| {
                format!("the plugin broke a built-in that is needed to run it: {}", error.to_string().trim())
            })
        })
    }
}

fn read_module(ctx: Ctx<'_>, path: Text) -> rquickjs::Result<Option<String>> {
    glue::witmoot_read_module(&path.0).map_err(|why| Exception::throw_message(&ctx, &why))
}

/// The host quotes a guest's last lines when it reports that the guest ended.
fn crash(message: &str) -> ! {
    eprintln!("{}", message.replace('\n', " "));
    std::process::exit(1)
}

fn write_log(level: &str, message: &str) {
    let level = match level {
        "debug" => Level::Debug,
        "warn" => Level::Warn,
        "error" => Level::Error,
        _ => Level::Info,
    };
    // A build is no run, so it has no logs.
    if !IS_BUILDING.get() {
        log::write(level, message);
    }
}

export!(Engine);
