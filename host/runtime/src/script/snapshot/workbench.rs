//! An engine that an author's code is being built into. That code has a clock and randomness, the
//! modules that it is handed, and nothing else.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use wasmtime::component::{ComponentNamedList, Instance, Lift, Lower, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Store, Trap};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView};
use wasmtime_wizer::ComponentContext;

use super::{Bare, INITIALIZE, bare_linker, save, wizer};
use crate::Component;
use crate::compile_cache::CompileCache;
use crate::engine::{self, MAX_TABLE_ELEMENTS, Ticker};

/// For each call. Top-level code usually takes milliseconds.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Half of a run's default, so that whatever is built leaves its calls room to work.
const MEMORY_LIMIT: usize = 128 << 20;
const GLUE: &str = "witmoot:script/glue@0.1.0";

pub struct Workbench {
    context: ComponentContext<'static>,
    store: Store<Builder>,
    instance: Instance,
    ticker: Ticker,
    /// It moves on by the time that reading modules takes, which is not the guest's.
    deadline: Arc<Mutex<Instant>>,
}

struct Builder {
    bare: Bare,
    http: WasiHttpCtx,
    network: NoNetwork,
}

struct NoNetwork;

impl Component {
    /// Starts an engine of `wit/script/engine.wit`. `read_module` answers its `witmoot-read-module`.
    pub fn workbench(
        self,
        cache_dir: Option<PathBuf>,
        read_module: impl FnMut(&str) -> Result<Option<String>, String> + Send + 'static,
    ) -> Result<Workbench> {
        let (context, instrumented) = wizer().instrument_component(self.bytes)?;
        let compiler = Engine::new(engine::throwaway()?.config().clone().epoch_interruption(true))?;
        let key = format!("{}-workbench", witmoot_catalog::digest(&instrumented));
        let component = CompileCache::new(compiler.clone(), cache_dir).load(&key, || Ok(&instrumented))?;

        let deadline = Arc::new(Mutex::new(Instant::now()));
        let (read_module, excused) = (Mutex::new(read_module), deadline.clone());
        let mut linker = bare_linker(&compiler, &component)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        let mut glue = linker.allow_shadowing(true).instance(GLUE)?;
        glue.func_wrap("witmoot-call-import", |_, _: (u32, u32)| -> wasmtime::Result<()> {
            wasmtime::bail!("the plugin called the host while it was being built")
        })?;
        glue.func_wrap("witmoot-read-module", move |_, (path,): (String,)| {
            let began = Instant::now();
            let module = read_module.lock()(&path);
            *excused.lock() += began.elapsed();
            Ok((module,))
        })?;

        let wasi = WasiCtx::builder().allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build();
        let bare = Bare { wasi, table: ResourceTable::new() };
        let mut store = Store::new(&compiler, Builder { bare, http: WasiHttpCtx::new(), network: NoNetwork });
        store.limiter(|builder| builder);
        store.set_hostcall_fuel(2 * MEMORY_LIMIT);
        store.set_epoch_deadline(1);
        store.epoch_deadline_async_yield_and_update(1);
        let instance = block_on(linker.instantiate_async(&mut store, &component))??;
        let mut workbench = Workbench { context, store, instance, ticker: Ticker::start(&compiler)?, deadline };
        workbench.call::<_, ()>(INITIALIZE, ()).context("the JavaScript engine cannot start")?;
        Ok(workbench)
    }
}

impl Workbench {
    /// The `engine` world's `embed`.
    pub fn embed(&mut self, source: &str) -> Result<()> {
        self.attempt("embed", (source,))
    }

    /// The `engine` world's `prepare-module`.
    pub fn prepare_module(&mut self, path: &str, source: &str) -> Result<String> {
        self.attempt("prepare-module", (path, source))
    }

    /// The `plugin-engine` world's `load`.
    pub fn load(&mut self, plan: &str) -> Result<()> {
        self.attempt("load", (plan,))
    }

    /// The engine, as a component that starts with the memory that it has now.
    pub fn snapshot(self) -> Result<Vec<u8>> {
        Ok(block_on(save(&self.context, self.store, self.instance))??)
    }

    fn attempt<P, T>(&mut self, export: &str, parameters: P) -> Result<T>
    where
        P: ComponentNamedList + Lower,
        T: Lift + 'static,
    {
        let (outcome,): (Result<T, String>,) = self.call(export, parameters)?;
        outcome.map_err(anyhow::Error::msg)
    }

    fn call<P, R>(&mut self, export: &str, parameters: P) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift + 'static,
    {
        let Self { store, instance, ticker, deadline, .. } = self;
        let function = instance.get_typed_func::<P, R>(&mut *store, export)?;
        let _ticks = ticker.ticks();
        *deadline.lock() = Instant::now() + TIME_LIMIT;
        let due = || *deadline.lock();
        let time_is_up = async {
            while Instant::now() < due() {
                tokio::time::sleep_until(due().into()).await;
            }
        };
        block_on(async {
            tokio::select! {
                returned = function.call_async(store, parameters) => returned.map_err(explain),
                () = time_is_up => Err(over(&format!("{} s", TIME_LIMIT.as_secs()))),
            }
        })?
    }
}

fn over(limit: &str) -> anyhow::Error {
    anyhow!("the build reached its limit of {limit}; do less in top-level code, or build less code")
}

fn explain(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow | Trap::MemoryOutOfBounds) => {
            anyhow!("the build overflowed its stack; recurse or nest less deeply")
        }
        _ => anyhow!("{}", error.root_cause()),
    }
}

/// On a thread of its own, as the caller may already be inside a runtime: one workbench serves another.
fn block_on<T: Send>(work: impl Future<Output = T> + Send) -> Result<T> {
    let run = || Ok(tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(work));
    std::thread::scope(|scope| scope.spawn(run).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

impl ResourceLimiter for Builder {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        wasmtime::ensure!(desired <= MEMORY_LIMIT, "{}", over(&format!("{} MiB of memory", MEMORY_LIMIT >> 20)));
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}

impl WasiView for Builder {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.bare.ctx()
    }
}

impl WasiHttpView for Builder {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.network, table: &mut self.bare.table, ctx: &mut self.http }
    }
}

type Connection = Box<dyn Future<Output = Result<(), Error>> + Send>;
type Sending = Box<dyn Future<Output = Result<(http::Response<WasiBody>, Connection), Error>> + Send>;

impl WasiHttpHooks for NoNetwork {
    fn send_request(&mut self, _: http::Request<WasiBody>, _: Option<RequestOptions>, _: Connection) -> Sending {
        Box::new(std::future::ready(Err(Error::HttpRequestDenied)))
    }
}
