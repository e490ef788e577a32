//! One fresh instance's world: its limits, its empty WASI context, and how it can end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use tokio::sync::OwnedSemaphorePermit;
use wasmtime::component::{Instance, InstancePre, Linker, ResourceTable};
use wasmtime::{Engine, PoolConcurrencyLimitError, ResourceLimiter, Store, Trap, UpdateDeadline};
use wasmtime_wasi::{I32Exit, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use crate::Failure;
use crate::account::Seat;
use crate::capability::Files;
use crate::dispatch::Call;
use crate::engine::MAX_TABLE_ELEMENTS;
use crate::failure::{code, excerpt};
use crate::limits::Limit;
use crate::logs::{Console, Level};
use crate::observe;
use crate::run::Run;
use crate::sandbox::Root;
use crate::scope::Scope;
use crate::script::Script;

/// Handles and headers live in the host, outside the `memory` limit. Together these bound them.
const MAX_HANDLES: usize = 1_024;
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_RANDOM_BYTES: u64 = 1 << 20;
/// Wasmtime counts 40 bytes for each element of a list that it lifts without static types.
const TRANSFER_FACTOR: usize = 8;
const MIN_TRANSFER_BYTES: usize = 64 << 20;
const POOL_POLL: Duration = Duration::from_millis(5);

pub(crate) struct Guest {
    run: Arc<Run>,
    part: Part,
    memory_bytes: usize,
    /// Made on first use, as many instances never touch WASI.
    wasi: Option<(WasiCtx, Console)>,
    http: WasiHttpCtx,
    table: ResourceTable,
}

pub(crate) enum Part {
    Script(Script),
    Plugin(Call),
}

/// WASI with no files, environment, arguments or sockets.
pub(crate) fn wasi_linker<T: WasiView>(engine: &Engine) -> wasmtime::Result<Linker<T>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    Ok(linker)
}

/// An instance, alone in a store of its own.
pub(crate) struct Isolate {
    store: Store<Guest>,
    instance: Instance,
    _seat: Seat,
    _loan: Option<OwnedSemaphorePermit>,
}

impl Isolate {
    /// When the pool is full, it waits for room.
    pub(crate) async fn new(run: &Arc<Run>, mut part: Part, component: &InstancePre<Guest>) -> Result<Self, Failure> {
        let (began, seat) = (Instant::now(), run.account.seat()?);
        let loan = run.borrow_instance().await?;
        loop {
            let mut store = Guest::store(run, part);
            let scope = store.data().scope().cloned();
            let mut error = match until_stopped(run, &scope, component.instantiate_async(&mut store)).await {
                Ok(instance) => return Ok(Self { store, instance, _seat: seat, _loan: loan }),
                Err(error) => error,
            };
            // A half-made instance holds slots that others are waiting for.
            let guest = store.into_data();
            if error.is::<PoolConcurrencyLimitError>() && began.elapsed() < run.limits().queue {
                let Err(stopped) = until_stopped(run, &scope, tokio::time::sleep(POOL_POLL).map(Ok)).await else {
                    part = guest.part;
                    continue;
                };
                error = stopped;
            }
            return Err(guest.explain(error, ""));
        }
    }

    /// Gives an instance that has never been entered to the run that will enter it.
    pub(crate) fn assign(mut self, run: &Arc<Run>, part: Part) -> Self {
        *self.store.data_mut() = Guest { memory_bytes: self.store.data().memory_bytes, ..Guest::new(run, part) };
        self
    }

    /// Runs `work` until it ends or the run has to stop.
    pub(crate) async fn enter<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Store<Guest>, Instance) -> wasmtime::Result<T>,
    ) -> Result<T, Failure> {
        let (run, scope) = (self.store.data().run.clone(), self.store.data().scope().cloned());
        let outcome = until_stopped(&run, &scope, work(&mut self.store, self.instance)).await;
        let guest = self.store.data();
        let last_words = guest.wasi.as_ref().map(|(_, console)| console.finish()).unwrap_or_default();
        outcome.map_err(|error| guest.explain(error, &last_words)).inspect_err(observe::stopped)
    }

    pub(crate) fn guest(&mut self) -> &mut Guest {
        self.store.data_mut()
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.store.data().memory_bytes
    }
}

impl Guest {
    fn new(run: &Arc<Run>, part: Part) -> Self {
        let (mut table, mut http) = (ResourceTable::new(), WasiHttpCtx::new());
        table.set_max_capacity(MAX_HANDLES);
        http.set_field_size_limit(MAX_HEADER_BYTES);
        Self { run: run.clone(), part, memory_bytes: 0, wasi: None, http, table }
    }

    fn store(run: &Arc<Run>, part: Part) -> Store<Self> {
        let mut store = Store::new(&run.host.engine, Self::new(run, part));
        store.limiter(|guest| guest);
        store.set_hostcall_fuel((run.limits().output * TRANSFER_FACTOR).max(MIN_TRANSFER_BYTES));
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            let guest = store.data();
            guest.run.check().and_then(|()| guest.scope().map_or(Ok(()), |scope| scope.check()))?;
            // Every other writer is waiting for a guest that writes.
            if !guest.scope().is_some_and(|scope| scope.writes()) {
                guest.run.host.ticker.pace().give_way(&guest.run.account.effort, || guest.run.check())?;
            }
            Ok(UpdateDeadline::Continue(1))
        });
        store
    }

    pub(crate) fn script(&mut self) -> &mut Script {
        match &mut self.part {
            Part::Script(script) => script,
            Part::Plugin(_) => unreachable!("a script's imports are linked only into scripts"),
        }
    }

    pub(crate) fn call(&mut self) -> &mut Call {
        match &mut self.part {
            Part::Plugin(call) => call,
            Part::Script(_) => unreachable!("capabilities are linked only into plugins"),
        }
    }

    pub(crate) fn files(&mut self) -> Files<'_> {
        Files { view: self.call().view(), table: &mut self.table }
    }

    /// Adds a line to the run's logs, marked with the plugin that wrote it.
    pub(crate) fn log(&self, level: Level, message: &str) -> Result<(), Failure> {
        if self.scope().is_none_or(|scope| scope.should_log()) {
            self.run.log(level, &self.prefix(), message);
        }
        self.run.check()
    }

    fn prefix(&self) -> String {
        match &self.part {
            Part::Script(_) => String::new(),
            Part::Plugin(call) => format!("[{}] ", call.target.plugin.name()),
        }
    }

    fn subject(&self) -> &str {
        match &self.part {
            Part::Script(_) => "the script",
            Part::Plugin(_) => "the plugin",
        }
    }

    fn scope(&self) -> Option<&Arc<Scope>> {
        match &self.part {
            Part::Script(_) => None,
            Part::Plugin(call) => call.place.scope.as_ref(),
        }
    }

    fn explain(&self, error: wasmtime::Error, last_words: &str) -> Failure {
        let (limits, subject) = (self.run.limits(), self.subject());
        let cause = excerpt(&error.root_cause().to_string(), 300);
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return failure.clone();
        } else if error.is::<PoolConcurrencyLimitError>() {
            return limits.exceeded(Limit::Runs, "the server");
        } else if cause.contains("fuel allocated for hostcalls") {
            return limits.exceeded(Limit::Output, subject);
        }
        let what = match (error.downcast_ref::<Trap>(), error.downcast_ref::<I32Exit>()) {
            (Some(Trap::StackOverflow), _) => return limits.exceeded(Limit::Stack, subject),
            // The engine's stack is laid out so that an overrun leaves its memory.
            (Some(Trap::MemoryOutOfBounds), _) if matches!(&self.part, Part::Script(script) if script.is_source) => {
                return limits.exceeded(Limit::Stack, subject);
            }
            (Some(Trap::MemoryOutOfBounds), _) => "reached outside its memory, or overran its own stack".into(),
            (_, Some(I32Exit(status))) => format!("exited with status {status}"),
            _ => cause,
        };
        let said = if last_words.is_empty() { String::new() } else { format!("; it said: {last_words}") };
        Failure::new(code::CRASHED, format!("{subject} crashed: {what}{said}"))
    }

    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory_bytes = self.memory_bytes.saturating_add(bytes);
        // A trap, not a refusal: a guest that caught the refusal would hide which limit it met.
        if self.memory_bytes > self.run.limits().memory {
            return Err(self.run.limits().exceeded(Limit::Memory, self.subject()).into());
        }
        Ok(true)
    }
}

/// Ends a guest's wait when its run or its transaction has to stop. The epoch does so for one that computes.
async fn until_stopped<T>(
    run: &Run,
    scope: &Option<Arc<Scope>>,
    work: impl Future<Output = wasmtime::Result<T>>,
) -> wasmtime::Result<T> {
    let scope_stopping = async {
        match scope {
            Some(scope) => scope.stopping().await,
            None => std::future::pending().await,
        }
    };
    // Biased, so that work which never waits sets no timer.
    tokio::select! {
        biased;
        outcome = work => outcome,
        reason = run.stopping() => Err(reason.into()),
        reason = scope_stopping => Err(reason.into()),
    }
}

impl ResourceLimiter for Guest {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS && self.grow(desired.saturating_sub(current) * size_of::<usize>())?)
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.take().unwrap_or_else(|| {
            let console = Console::new(self.run.clone(), self.prefix());
            let mut builder = WasiCtx::builder();
            builder.initial_cwd(Root::Workspace.name());
            if let Part::Script(script) = &self.part {
                crate::replay::furnish(&mut builder, &self.run, script.is_source);
            }
            builder.stdout(console.clone()).stderr(console.clone()).max_random_size(MAX_RANDOM_BYTES);
            (builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build(), console)
        });
        WasiCtxView { ctx: &mut self.wasi.insert(wasi).0, table: &mut self.table }
    }
}

impl WasiHttpView for Guest {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        let Part::Plugin(call) = &mut self.part else { unreachable!("HTTP is linked only into plugins") };
        WasiHttpCtxView { hooks: call, table: &mut self.table, ctx: &mut self.http }
    }
}
