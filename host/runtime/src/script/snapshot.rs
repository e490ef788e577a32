//! Starts the script engine once and keeps its memory, so that no run has to start it.

mod workbench;

use futures::executor::block_on;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Instance, Lift, Linker, ResourceTable};
use wasmtime::{Engine, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wizer::{ComponentContext, ComponentInstanceState, Wizer};

use crate::engine;

/// The export that sets an engine up.
const INITIALIZE: &str = "initialize";

/// Returns the engine as a component whose memory is already set up.
pub(super) fn snapshot(engine: &[u8]) -> wasmtime::Result<Vec<u8>> {
    let (context, instrumented) = wizer().instrument_component(engine)?;
    let compiler = engine::throwaway()?;
    let component = Component::from_binary(&compiler, &instrumented)?;
    let linker = bare_linker(&compiler, &component)?;
    let mut store = Store::new(&compiler, Bare { wasi: WasiCtx::builder().build(), table: ResourceTable::new() });
    block_on(async {
        let instance = linker.instantiate_async(&mut store, &component).await?;
        instance.get_typed_func::<(), ()>(&mut store, INITIALIZE)?.call_async(&mut store, ()).await?;
        save(&context, store, instance).await
    })
}

fn wizer() -> Wizer {
    let mut wizer = Wizer::new();
    wizer.init_func(INITIALIZE).keep_init_func(true);
    wizer
}

/// Setting up needs WASI's clock and randomness at most, and has no run to call operations for.
fn bare_linker<T: WasiView>(compiler: &Engine, component: &Component) -> wasmtime::Result<Linker<T>> {
    let mut linker = Linker::new(compiler);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    for (name, import) in component.component_type().imports(compiler).filter(|(name, _)| !name.starts_with("wasi:")) {
        let ComponentItem::ComponentInstance(interface) = import.ty else { continue };
        let mut instance = linker.instance(name)?;
        for (function, _) in
            interface.exports(compiler).filter(|(_, item)| matches!(item.ty, ComponentItem::ComponentFunc(_)))
        {
            instance.func_new(function, |_, _, _, _| {
                wasmtime::bail!("the engine called the host while it was being set up")
            })?;
        }
    }
    Ok(linker)
}

async fn save<T: Send>(
    context: &ComponentContext<'_>,
    store: Store<T>,
    instance: Instance,
) -> wasmtime::Result<Vec<u8>> {
    let mut state = Initialized { store, instance, error: None };
    let snapshot = wizer().snapshot_component(context, &mut state).await;
    state.error.map_or(snapshot, Err)
}

struct Bare {
    wasi: WasiCtx,
    table: ResourceTable,
}

impl WasiView for Bare {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// Answers wizer's questions about memories and globals, through the exports that it added.
struct Initialized<T: 'static> {
    store: Store<T>,
    instance: Instance,
    /// Wizer's trait has no way to fail.
    error: Option<wasmtime::Error>,
}

impl<T: Send> Initialized<T> {
    async fn ask<V: Lift + Default + 'static>(&mut self, interface: &str, function: &str) -> V {
        let Self { store, instance, .. } = self;
        let answer = async {
            let interface = instance.get_export_index(&mut *store, None, interface);
            let export = instance.get_export_index(&mut *store, interface.as_ref(), function);
            let export = export.ok_or_else(|| wasmtime::format_err!("wizer did not add `{function}`"))?;
            instance.get_typed_func::<(), (V,)>(&mut *store, export)?.call_async(&mut *store, ()).await
        };
        answer.await.map(|(value,)| value).unwrap_or_else(|error| {
            self.error = Some(error);
            V::default()
        })
    }
}

impl<T: Send> ComponentInstanceState for Initialized<T> {
    async fn call_func_ret_list_u8(&mut self, interface: &str, function: &str, contents: impl FnOnce(&[u8]) + Send) {
        contents(&self.ask::<Vec<u8>>(interface, function).await);
    }

    async fn call_func_ret_s32(&mut self, interface: &str, function: &str) -> i32 {
        self.ask(interface, function).await
    }

    async fn call_func_ret_s64(&mut self, interface: &str, function: &str) -> i64 {
        self.ask(interface, function).await
    }

    async fn call_func_ret_f32(&mut self, interface: &str, function: &str) -> u32 {
        self.ask::<f32>(interface, function).await.to_bits()
    }

    async fn call_func_ret_f64(&mut self, interface: &str, function: &str) -> u64 {
        self.ask::<f64>(interface, function).await.to_bits()
    }
}
