//! The wasmtime engine, and the clock tick that lets it interrupt a guest.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::{Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, RegallocAlgorithm};

use crate::Limits;
use crate::pace::Pace;

/// How late a guest may notice that it has to stop.
const TICK: Duration = Duration::from_millis(10);
/// Ticks go on for this many after the last run, which spares each run waking the thread.
const IDLE_TICKS: u32 = 100;
/// A run's script and the operations that it has under way. Runs share the spare ones.
pub(crate) const INSTANCES_PER_RUN: u32 = 4;
pub(crate) const SPARE_INSTANCES: u32 = 64;
/// QuickJS counts its stack in linear memory; the same frames take more of the native one.
const NATIVE_STACK_FACTOR: usize = 4;
/// For the host's own frames, above the deepest that a guest may go.
const HOST_STACK: usize = 2 << 20;
/// Enough for an interpreter such as CPython.
pub(crate) const MAX_TABLE_ELEMENTS: usize = 100_000;

/// `runs` counts jobs too.
pub(crate) fn pool_size(runs: usize) -> u32 {
    runs as u32 * INSTANCES_PER_RUN + SPARE_INSTANCES
}

pub(crate) fn pooled(limits: &Limits, runs: usize) -> wasmtime::Result<Engine> {
    let instances = pool_size(runs);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instances)
        .total_core_instances(instances * 32)
        .total_memories(instances)
        .total_gc_heaps(instances)
        .total_stacks(instances)
        .total_tables(instances * 4)
        .max_core_instances_per_component(256)
        .max_memories_per_component(8)
        .max_tables_per_component(32)
        .max_tables_per_module(8)
        .table_elements(MAX_TABLE_ELEMENTS)
        .table_keep_resident(64 << 10);
    // Where the kernel says which pages a guest dirtied, resetting those beats faulting them in again.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Yes).linear_memory_keep_resident(2 << 20);
    }
    Engine::new(config(limits).allocation_strategy(pool)).or_else(|error| {
        tracing::warn!("sandboxes will start more slowly, as address space for a pool is lacking: {error}");
        unpooled(limits)
    })
}

/// Reserving a pool and giving it back takes longer than a few calls do.
pub(crate) fn unpooled(limits: &Limits) -> wasmtime::Result<Engine> {
    Engine::new(&config(limits))
}

/// For code that runs once: it compiles several times faster.
pub(crate) fn throwaway() -> wasmtime::Result<Engine> {
    let mut config = config(&Limits::default());
    config.epoch_interruption(false).cranelift_opt_level(OptLevel::None);
    Engine::new(config.cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass))
}

fn config(limits: &Limits) -> Config {
    let native_stack = limits.stack * NATIVE_STACK_FACTOR;
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(native_stack).async_stack_size(native_stack + HOST_STACK);
    // Guests are stripped, so a backtrace would name nothing; these tables are a third of the code's size.
    config.wasm_backtrace_max_frames(None).generate_address_map(false).native_unwind_info(cfg!(windows));
    config
}

/// Advances the engine's epoch while any run is under way, and sleeps otherwise.
pub(crate) struct Ticker {
    state: Arc<Ticking>,
    thread: Thread,
}

#[derive(Default)]
struct Ticking {
    runs: AtomicUsize,
    parked: AtomicBool,
    pace: Pace,
}

/// Keeps the ticks coming until it is dropped.
pub(crate) struct Ticks(Arc<Ticking>);

impl Ticker {
    pub(crate) fn start(engine: &Engine) -> std::io::Result<Self> {
        let (engine, state) = (engine.weak(), Arc::new(Ticking::default()));
        let ticking = state.clone();
        let tick = move || {
            let mut idle = 0;
            while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                ticking.pace.tick();
                thread::sleep(TICK);
                idle = if ticking.runs.load(SeqCst) == 0 { idle + 1 } else { 0 };
                if idle > IDLE_TICKS {
                    ticking.parked.store(true, SeqCst);
                    if ticking.runs.load(SeqCst) == 0 {
                        thread::park();
                    }
                    ticking.parked.store(false, SeqCst);
                    idle = 0;
                }
            }
        };
        Ok(Self { state, thread: thread::Builder::new().name("epoch".into()).spawn(tick)?.thread().clone() })
    }

    pub(crate) fn pace(&self) -> &Pace {
        &self.state.pace
    }

    pub(crate) fn ticks(&self) -> Ticks {
        self.state.pace.note_arrival();
        self.state.runs.fetch_add(1, SeqCst);
        if self.state.parked.load(SeqCst) {
            self.thread.unpark();
        }
        Ticks(self.state.clone())
    }
}

impl Drop for Ticks {
    fn drop(&mut self) {
        self.0.runs.fetch_sub(1, SeqCst);
    }
}
