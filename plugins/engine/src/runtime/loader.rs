//! Hands QuickJS's questions about modules to the functions that the prelude gives `setLoader`.

use std::cell::RefCell;

use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Function, Module, Object, Persistent, Result};

use super::Text;

#[derive(Clone)]
struct Hooks {
    resolve: Persistent<Function<'static>>,
    source_of: Persistent<Function<'static>>,
}

thread_local! {
    static HOOKS: &'static RefCell<Option<Hooks>> = Box::leak(Box::default());
}

pub(crate) struct Prelude;

pub(crate) fn add_to(native: &Object<'_>) -> Result<()> {
    native.set("setLoader", Function::new(native.ctx().clone(), set_loader))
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
