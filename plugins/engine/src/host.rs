//! The world's imports, as the module that `sdk/js/host.d.ts` describes.

use std::cell::Cell;

use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Object, Result, Value};

use crate::runtime::{Text, declare_native};
use crate::witmoot::host::log::{self, Level};
use crate::witmoot::script::catalog::{self, Section};
use crate::witmoot::script::operations::{self, Failure, Finished, Request};

pub(crate) fn declare(ctx: &Ctx<'_>) -> Result<()> {
    let host = Object::new(ctx.clone())?;
    host.set("start", Function::new(ctx.clone(), |name: Text, json: Text| operations::start(&name.0, &json.0)))?;
    host.set("settled", Function::new(ctx.clone(), settled))?;
    host.set("next", Function::new(ctx.clone(), next))?;
    host.set("batch", Function::new(ctx.clone(), batch))?;
    host.set("read", Function::new(ctx.clone(), read))?;
    host.set("describe", Function::new(ctx.clone(), |name: Text| catalog::describe(&name.0)))?;
    host.set("find", Function::new(ctx.clone(), |text: Text, limit: u32| catalog::find(&text.0, limit)))?;
    declare_native(ctx, "host", host)
}

pub(crate) fn log(level: &str, message: &str) {
    let level = match level {
        "debug" => Level::Debug,
        "warn" => Level::Warn,
        "error" => Level::Error,
        _ => Level::Info,
    };
    log::write(level, message);
}

thread_local! {
    /// A failure that `settled` came upon, and left for `next`.
    static FAILED: Cell<Option<Finished>> = const { Cell::new(None) };
}

/// The result of the only call under way, if it has already succeeded.
fn settled(ctx: Ctx<'_>) -> Result<Value<'_>> {
    match operations::next(Some(0)) {
        Some(Finished { outcome: Ok(json), .. }) => ctx.json_parse(json),
        failed => {
            FAILED.set(failed);
            Ok(Value::new_undefined(ctx))
        }
    }
}

fn next(ctx: Ctx<'_>, timeout_ms: Option<u32>) -> Result<Option<Object<'_>>> {
    let Some(finished) = FAILED.take().or_else(|| operations::next(timeout_ms)) else { return Ok(None) };
    let object = outcome(&ctx, finished.outcome)?;
    object.set("ticket", finished.ticket)?;
    Ok(Some(object))
}

fn batch(ctx: Ctx<'_>, requests: Vec<List<(Text, Text)>>) -> Result<Object<'_>> {
    let request =
        |List((operation, arguments)): List<(Text, Text)>| Request { operation: operation.0, arguments: arguments.0 };
    let requests: Vec<_> = requests.into_iter().map(request).collect();
    outcome(&ctx, operations::batch(&requests).map(|results| format!("[{}]", results.join(","))))
}

fn read(section: Text) -> String {
    catalog::read(match section.0.as_str() {
        "operations" => Section::Operations,
        "prompts" => Section::Prompts,
        "resources" => Section::Resources,
        _ => Section::Names,
    })
}

fn outcome<'js>(ctx: &Ctx<'js>, outcome: std::result::Result<String, Failure>) -> Result<Object<'js>> {
    let object = Object::new(ctx.clone())?;
    match outcome {
        Ok(json) => object.set("json", json)?,
        Err(Failure { code, message, operation, payload }) => {
            let failure = Object::new(ctx.clone())?;
            failure.set("code", code)?;
            failure.set("message", message)?;
            failure.set("operation", operation)?;
            failure.set("payload", payload)?;
            object.set("failure", failure)?;
        }
    }
    Ok(object)
}
