//! The runtime as its embedder sees it: hand it a run, and await the reply.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::{Handle, Runtime};
use tokio::sync::Semaphore;
use wasmtime::Engine;
use wasmtime::component::Linker;
use witmoot_store::Store;
use witmoot_telemetry::spans;

use crate::compile_cache::CompileCache;
use crate::dispatch::Place;
use crate::engine::Ticker;
use crate::failure::code;
use crate::feeds::Feeds;
use crate::guest::{Guest, wasi_linker};
use crate::jobs::{JobSettings, Jobs};
use crate::limits::Limit;
use crate::models::{ModelSettings, Models};
use crate::plugin::Registry;
use crate::projects::OpenStores;
use crate::rank::Ranking;
use crate::replay::ReplaySettings;
use crate::run::{Run, get_or_try_init};
use crate::sandbox::Sandbox;
use crate::script::{self, Programs, Script};
use crate::secrets::KnownSecrets;
use crate::workers::Workers;
use crate::{
    Called, Caller, Failure, Home, Limits, Model, Persona, Plugins, Project, Reply, RunRequest, capability, dispatch,
    engine, observe,
};

/// For stopped runs to notice, and to record what they were doing.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

pub struct Setup {
    pub home: Home,
    /// The project of a run that names none.
    pub project: Project,
    /// Where compiled code is kept between starts.
    pub cache_dir: Option<PathBuf>,
    pub limits: Limits,
    pub embed: witmoot_embed::Settings,
    pub script_engine: Component,
    pub built_in: &'static [Component],
    pub persona: Option<Persona>,
    /// The most that a job may see of this machine.
    pub sandbox: Arc<Sandbox>,
    pub jobs: JobSettings,
    pub models: ModelSettings,
    pub replay: ReplaySettings,
    /// Whether it will make only a few calls, so that starting quickly matters more than each of them.
    pub is_brief: bool,
}

/// A component inside the binary. Its digest comes with it, so that starting hashes nothing.
#[derive(Clone, Copy)]
pub struct Component {
    pub name: &'static str,
    pub digest: &'static str,
    pub bytes: &'static [u8],
}

#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) home: Home,
    pub(crate) limits: Limits,
    pub(crate) script_engine: Component,
    pub(crate) built_in: &'static [Component],
    pub(crate) persona: Option<Persona>,
    pub(crate) sandbox: Arc<Sandbox>,
    pub(crate) engine: Engine,
    pub(crate) cache: CompileCache,
    pub(crate) stores: OpenStores,
    pub(crate) programs: Programs,
    pub(crate) upstreams: witmoot_upstream::Pool,
    pub(crate) ranking: Ranking,
    pub(crate) jobs: Jobs,
    pub(crate) models: Models,
    pub(crate) feeds: Feeds,
    pub(crate) replay: ReplaySettings,
    pub(crate) known_secrets: KnownSecrets,
    /// Set if runs look at the past.
    pub(crate) moment: OnceLock<crate::past::Moment>,
    /// Guests have a runtime of their own, for their timers, their HTTP and their calls that wait.
    pub(crate) threads: Handle,
    pub(crate) project: Project,
    pub(crate) ticker: Ticker,
    /// Held by the run that is going through a whole store.
    pub(crate) upkeep: Mutex<()>,
    runtime: Mutex<Option<Runtime>>,
    /// Each run has a thread to itself, so the kernel shares out the processors.
    workers: Workers,
    pub(crate) room: Arc<Semaphore>,
    registry: Mutex<Option<Arc<Registry>>>,
    script_linker: OnceLock<Linker<Guest>>,
    plugin_linker: OnceLock<Linker<Guest>>,
}

/// Stops a run when whoever awaits it goes away.
struct Awaited(Option<Arc<Run>>);

impl Host {
    /// Compiles nothing and opens no store.
    pub fn new(setup: Setup) -> anyhow::Result<Self> {
        let Setup { home, project, cache_dir, limits, script_engine, built_in, persona, sandbox, is_brief, .. } = setup;
        let runs = limits.runs + setup.jobs.slots();
        let engine = if is_brief { engine::unpooled(&limits)? } else { engine::pooled(&limits, runs)? };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            // Enough that no run ever waits for a thread that another run holds.
            .max_blocking_threads(runs * (4 * Script::MAX_OVERLAP + 2))
            .thread_name("guest")
            .enable_all()
            .build()?;
        Ok(Self(Arc::new(Shared {
            cache: CompileCache::new(engine.clone(), cache_dir),
            stores: OpenStores::new(home.clone()),
            programs: Programs::default(),
            upstreams: witmoot_upstream::Pool::default(),
            ranking: Ranking::new(&home, setup.embed)?,
            jobs: Jobs::new(setup.jobs),
            models: Models::new(setup.models),
            feeds: Feeds::default(),
            replay: setup.replay,
            known_secrets: KnownSecrets::default(),
            moment: OnceLock::new(),
            threads: runtime.handle().clone(),
            runtime: Mutex::new(Some(runtime)),
            workers: Workers::default(),
            ticker: Ticker::start(&engine)?,
            room: Arc::new(Semaphore::new(limits.runs)),
            upkeep: Mutex::default(),
            registry: Mutex::default(),
            script_linker: OnceLock::new(),
            plugin_linker: OnceLock::new(),
            home,
            limits,
            script_engine,
            built_in,
            persona,
            sandbox,
            engine,
            project,
        })))
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The project of a run that names none.
    pub fn project_name(&self) -> &str {
        &self.0.project.name
    }

    /// Its own project, and those that have a store. May read files.
    pub fn project_names(&self) -> Result<Vec<String>, Failure> {
        let stored = self.0.home.projects()?.into_iter().map(|project| project.name);
        let stored = stored.filter(|name| self.0.home.project_for_client(name).is_ok());
        Ok(stored.chain([self.0.project.name.clone()]).collect())
    }

    /// Starts getting the script engine ready, so that a client's first call finds it so.
    pub fn warm_up(&self) {
        let host = self.0.clone();
        self.0.threads.spawn_blocking(move || Programs::prepare_engine(&host));
    }

    /// Starts loading a plugin's compiled code, while the first call to it is still reading its WIT.
    pub fn read_ahead(&self, plugin: &str) {
        let (host, plugin) = (self.0.clone(), plugin.to_owned());
        self.0.threads.spawn_blocking(move || {
            if let Some(code) = host.registry().ok().as_ref().and_then(|registry| registry.code_of(&plugin)) {
                host.cache.read_ahead(code);
            }
            host.plugin_linker().ok();
        });
    }

    /// Runs a script. Dropping the future stops it.
    pub async fn run(&self, request: RunRequest) -> Reply {
        let RunRequest { caller, project, mode, program, model, dialect, list_written } = request;
        let began = Instant::now();
        let project = match project.map(|name| self.0.home.project_for_client(&name)).transpose() {
            Ok(project) => project,
            Err(refusal) => return Reply::refusal(refusal),
        };
        let replied = self.on_own_thread(caller, project, model, move |run| {
            let mut spent = None;
            *run.account.written.lock() = list_written.then(Vec::new);
            let script = Script::new(run, Place::default(), mode).speaking(dialect);
            let reply = run.host.threads.block_on(script::run(script, program, &mut spent));
            let written = run.account.written.lock().take().unwrap_or_default();
            let reply =
                run.sync().map_or_else(|lost| Reply::refusal(lost.to_string()), |()| Reply { written, ..reply });
            let (logs, logs_were_cut) = run.take_logs().shown();
            let (truncated, session_id) = (reply.truncated || logs_were_cut, run.session.lock().take());
            let nobody = Arc::new(Run::new(run.host.clone(), run.caller.clone(), run.host.project.clone(), None));
            let renew = move || {
                drop(spent);
                Programs::make_spare(&nobody);
            };
            let run_id = run.tape.has_acted().then(|| hex::encode(run.account.id));
            (Reply { logs, truncated, session_id, run_id, ..reply }, renew)
        });
        let reply = observe::script(mode, replied).await.unwrap_or_else(|failure| Reply::refusal(failure.to_string()));
        Reply { duration_ms: (began.elapsed().as_secs_f64() * 1e5).round() / 100.0, ..reply }
    }

    /// Calls one operation. Dropping the future stops it.
    pub async fn call(&self, caller: Caller, operation: String, arguments: String) -> Called {
        self.call_for(None, caller, operation, arguments).await
    }

    /// As [`Host::call`], in the project that a client names, if it names one.
    pub async fn call_for(
        &self,
        project: Option<String>,
        caller: Caller,
        operation: String,
        arguments: String,
    ) -> Called {
        let project = match project.map(|name| self.0.home.project_for_client(&name)).transpose() {
            Ok(project) => project,
            Err(why) => return Called { outcome: Err(Failure::new(code::INVALID_ARGUMENT, why)), logs: Vec::new() },
        };
        let called = self.on_own_thread(caller, project, None, move |run| {
            let outcome = run.host.threads.block_on(dispatch::call_by_name(run, &operation, &arguments));
            (Called { outcome: run.sync().and(outcome), logs: run.take_logs().shown().0 }, || ())
        });
        observe::call(called).await.unwrap_or_else(|failure| Called { outcome: Err(failure), logs: Vec::new() })
    }

    pub fn plugins<'a>(&'a self, operator: &'a Caller) -> Plugins<'a> {
        Plugins { host: &self.0, operator }
    }

    /// Lets stopped runs end, then closes the stores. Call it from outside any async runtime.
    pub fn shut_down(&self) {
        let Some(runtime) = self.0.runtime.lock().take() else { return };
        self.0.jobs.close();
        // A run that is still waiting on a timer would panic if the runtime went first.
        let all_ended =
            async { tokio::time::timeout(SHUTDOWN_GRACE, self.0.room.acquire_many(self.0.limits.runs as u32)).await };
        drop(runtime.block_on(all_ended));
        runtime.block_on(self.0.upstreams.close());
        runtime.shutdown_timeout(SHUTDOWN_GRACE);
        self.0.ranking.usage.save();
        self.0.moment.get().into_iter().for_each(crate::past::Moment::discard);
        self.0.stores.close();
    }

    pub(crate) async fn on_own_thread<T: Send + 'static, Chore: FnOnce() + 'static>(
        &self,
        caller: Caller,
        project: Option<Project>,
        model: Option<Arc<dyn Model>>,
        work: impl FnOnce(&Arc<Run>) -> (T, Chore) + Send + 'static,
    ) -> Result<T, Failure> {
        let host = &self.0;
        let queued = observe::queued();
        let room = tokio::time::timeout(host.limits.queue, host.room.clone().acquire_owned()).await;
        drop(queued);
        let room = room.ok().and_then(Result::ok).ok_or_else(|| host.limits.exceeded(Limit::Runs, "the server"));
        let room = room.inspect_err(observe::turned_away)?;
        let run = Arc::new(Run::new(host.clone(), caller, project.unwrap_or_else(|| host.project.clone()), model));
        let mut awaited = Awaited(Some(run.clone()));
        observe::admitted(&run);
        let finished = host.workers.run(spans::carry(move || {
            let _held = (room, run.host.ticker.ticks());
            let done = work(&run);
            run.account.outlast_inner_threads(&run.host.threads);
            done
        }));
        let finished = finished.await;
        awaited.0 = None;
        finished.map_err(|_| Failure::new(code::CRASHED, "Witmoot itself failed; its standard error says why"))
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(run) = &self.0 {
            run.stop(Failure::new(code::CANCELLED, "the caller cancelled the run"));
        }
    }
}

impl Shared {
    /// The plugins as they are now, whichever process last changed them.
    pub(crate) fn registry(&self) -> Result<Arc<Registry>, Failure> {
        let store = self.stores.existing(&self.home.system())?;
        match (self.registry_in(store.as_deref()), &store) {
            // Another version of Witmoot wrote them.
            (Err(witmoot_store::Error::Redefined), Some(store)) => {
                Registry::collections().into_iter().try_for_each(|collection| store.redefine(collection))?;
                Ok(self.registry_in(Some(store))?)
            }
            (read, _) => Ok(read?),
        }
    }

    fn registry_in(&self, system: Option<&Store>) -> witmoot_store::Result<Arc<Registry>> {
        // The hash and not the entry's number, which a restore can bring round again with other records.
        let head = system.map(Store::head).transpose()?.map(|head| head.hash);
        let current =
            |known: &Option<Arc<Registry>>, head: &Option<String>| known.clone().filter(|known| known.head == *head);
        if let Some(current) = current(&self.registry.lock(), &head) {
            return Ok(current);
        }
        let mut snapshot = system.map(Store::snapshot).transpose()?;
        let head = snapshot.as_mut().map(|snapshot| snapshot.head()).transpose()?.map(|head| head.hash);
        let mut known = self.registry.lock();
        if let Some(current) = current(&known, &head) {
            return Ok(current);
        }
        let mut records = snapshot.as_mut().map(|snapshot| snapshot.records());
        let read = Registry::read(self, head, records.as_mut(), &known.clone().unwrap_or_default())?;
        Ok(known.insert(Arc::new(read)).clone())
    }

    pub(crate) fn script_linker(&self) -> wasmtime::Result<&Linker<Guest>> {
        get_or_try_init(&self.script_linker, || self.linker(script::link))
    }

    pub(crate) fn plugin_linker(&self) -> wasmtime::Result<&Linker<Guest>> {
        get_or_try_init(&self.plugin_linker, || self.linker(capability::link))
    }

    fn linker(&self, link: fn(&mut Linker<Guest>) -> wasmtime::Result<()>) -> wasmtime::Result<Linker<Guest>> {
        let mut linker = wasi_linker(&self.engine)?;
        link(&mut linker).map(|()| linker)
    }
}
