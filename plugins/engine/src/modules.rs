//! Runs ES modules as a script. `sdk/js/modules.js` finds them; this is what it stands on.

use rquickjs::convert::List;
use rquickjs::{Ctx, Exception, Function, Object, Persistent};

use crate::runtime::{self, Text, loader, prelude};
use crate::{ENGINE, Options, source};

/// Loaded by the run, so that the snapshot which every script starts from does not hold them.
const MODULES: &[(&str, &str)] = prelude!["specifiers", "modules"];

pub(crate) fn evaluate(modules: Vec<(String, String)>, options: Options) -> Result<String, String> {
    let engine = ENGINE.with(|engine| engine.get().copied()).ok_or("the engine was not initialized")?;
    if modules.is_empty() {
        return Err("there is no module to run".into());
    }
    let script = engine.javascript.set_up(|ctx| {
        let linker = Object::new(ctx.clone())?;
        linker.set("prepare", Function::new(ctx.clone(), prepare))?;
        loader::add_to(&linker)?;
        runtime::declare_native(ctx, "linker", linker)?;
        let to_script: Function = runtime::load(ctx, MODULES)?.get("toScript")?;
        let script: Function = to_script.call((modules.into_iter().map(List).collect::<Vec<_>>(),))?;
        Ok(Persistent::save(ctx, script))
    });
    // Only now, as the prelude's own modules are found without it.
    engine.javascript.context.runtime().set_loader(loader::Prelude, loader::Prelude);
    engine.finish(options, |ctx| script.restore(ctx).map(Function::into_value))
}

fn prepare(ctx: Ctx<'_>, path: Text, source: Text) -> rquickjs::Result<String> {
    source::prepare_script_module(&path.0, &source.0).map_err(|message| Exception::throw_syntax(&ctx, &message))
}
