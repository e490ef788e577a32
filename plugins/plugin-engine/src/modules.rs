//! Hands QuickJS's questions about modules to `sdk/js/plugin/modules.js`.

use std::cell::RefCell;

use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Exception, Function, Module, Object, Persistent, Result};

use crate::runtime::Text;
use crate::witmoot::script::glue;

#[derive(Clone)]
struct Hooks {
    resolve: Persistent<Function<'static>>,
    source_of: Persistent<Function<'static>>,
}

thread_local! {
    static HOOKS: &'static RefCell<Option<Hooks>> = Box::leak(Box::default());
}

pub(crate) struct Prelude;

pub(crate) fn add_to(engine: &Object<'_>) -> Result<()> {
    engine.set("readModule", Function::new(engine.ctx().clone(), read_module))?;
    engine.set("setLoader", Function::new(engine.ctx().clone(), set_loader))
}

fn read_module(ctx: Ctx<'_>, path: Text) -> Result<Option<String>> {
    glue::witmoot_read_module(&path.0).map_err(|why| Exception::throw_message(&ctx, &why))
}

fn set_loader<'js>(ctx: Ctx<'js>, resolve: Function<'js>, source_of: Function<'js>) {
    let hooks = Hooks { resolve: Persistent::save(&ctx, resolve), source_of: Persistent::save(&ctx, source_of) };
    HOOKS.with(|slot| slot.replace(Some(hooks)));
}

fn hooks() -> Hooks {
    HOOKS.with(|hooks| hooks.borrow().clone()).expect("the prelude sets the loader before it imports anything")
}

impl Resolver for Prelude {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        importer: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        hooks().resolve.restore(ctx)?.call((importer, specifier))
    }
}

impl Loader for Prelude {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        let source: Text = hooks().source_of.restore(ctx)?.call((name,))?;
        Module::declare(ctx.clone(), name, source.0)
    }
}
