//! The script engine and callers' compiled scripts, ready to instantiate.

use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use indexmap::IndexMap;
use parking_lot::Mutex;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre};

use super::Script;
use super::snapshot::snapshot;
use crate::dispatch::Place;
use crate::failure::{code, excerpt};
use crate::guest::{Guest, Isolate, Part};
use crate::host::Shared;
use crate::limits::Limit;
use crate::run::{Run, get_or_try_init};
use crate::{Failure, Mode};

/// Others are loaded again from the compile cache, in a millisecond or so.
const MAX_COMPILED_IN_MEMORY: usize = 16;

#[derive(Default)]
pub(crate) struct Programs {
    engine: OnceLock<Arc<Ready>>,
    preparing_engine: Mutex<()>,
    /// A fresh instance of the engine, made between runs so that the next need not wait for one.
    spare: Mutex<Option<Isolate>>,
    /// By digest, least recently used first.
    compiled: Mutex<IndexMap<String, Arc<Ready>>>,
    /// Compiling cannot be interrupted, so callers' components get one compiler between them.
    compiler: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct Ready {
    pub(super) component: InstancePre<Guest>,
    pub(super) entry: ComponentExportIndex,
}

impl Programs {
    pub(super) fn engine(run: &Run) -> Result<Arc<Ready>, Failure> {
        match run.host.programs.engine.get() {
            Some(engine) => Ok(engine.clone()),
            None => run.excuse(|| Self::prepare_engine(&run.host)).map(|()| Self::engine(run))?,
        }
    }

    pub(crate) fn prepare_engine(host: &Shared) -> Result<(), Failure> {
        let _alone = host.programs.preparing_engine.lock();
        let prepared = get_or_try_init(&host.programs.engine, || {
            // A key of its own, so that a caller who sends the bare engine cannot take its place.
            let key = format!("{}-snapshot", host.script_engine.digest);
            ready(host, &host.cache.load(&key, || snapshot(host.script_engine.bytes))?, "evaluate")
        });
        prepared
            .map(drop)
            .map_err(|error| Failure::new(code::CRASHED, format!("the script engine cannot start: {error:#}")))
    }

    pub(super) fn take_spare(&self) -> Option<Isolate> {
        self.spare.lock().take()
    }

    /// `nobody` is a run that has no part in the instance, but stands in until the real one comes.
    pub(crate) fn make_spare(nobody: &Arc<Run>) {
        let programs = &nobody.host.programs;
        let Some(engine) = programs.engine.get().filter(|_| programs.spare.lock().is_none()) else { return };
        let part = Part::Script(Script::new(nobody, Place::default(), Mode::Search));
        // If the pool is full, there is no spare.
        let _runtime = nobody.host.threads.enter();
        let made = Isolate::new(nobody, part, &engine.component).now_or_never().and_then(Result::ok);
        let _surplus = made.map(|made| programs.spare.lock().replace(made));
    }

    pub(super) async fn compiled(run: &Arc<Run>, bytes: Vec<u8>) -> Result<Arc<Ready>, Failure> {
        if bytes.len() > run.limits().component || run.limits().component == 0 {
            return Err(run.limits().exceeded(Limit::Component, "the component"));
        }
        let (host, digest) =
            (run.host.clone(), run.tape.component().unwrap_or_else(|| witmoot_catalog::digest(&bytes)));
        if let Some(ready) = host.programs.recall(&digest) {
            return Ok(ready);
        }
        let compiling = async {
            let turn = host.programs.compiler.clone().lock_owned().await;
            let compile = run.host.threads.spawn_blocking(move || {
                let _turn = turn;
                witmoot_catalog::check_component(&bytes)?;
                let ready = ready(&host, &host.cache.load(&digest, || Ok(bytes))?, "run")?;
                host.programs.remember(digest, ready.clone());
                Ok::<_, wasmtime::Error>(ready)
            });
            compile.await?
        };
        tokio::select! {
            compiled = compiling => compiled.map_err(|error| {
                let why = excerpt(&format!("{error:#}"), 600);
                Failure::new(code::INVALID_ARGUMENT, format!("that is not a component of the world `witmoot:script/script`: {why}"))
            }),
            reason = run.stopping() => Err(reason),
        }
    }

    /// Makes a script ready that was compiled before. Returns false if the cache no longer has it.
    pub(crate) fn restore(host: &Shared, digest: &str) -> bool {
        let is_digest = digest.len() == 64 && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
        let load = || ready(host, &host.cache.load::<&[u8]>(digest, || wasmtime::bail!("it is not cached"))?, "run");
        let ready = host.programs.recall(digest).or_else(|| is_digest.then(load)?.ok());
        ready.map(|ready| host.programs.remember(digest.into(), ready)).is_some()
    }

    fn recall(&self, digest: &str) -> Option<Arc<Ready>> {
        let (digest, ready) = self.compiled.lock().shift_remove_entry(digest)?;
        self.remember(digest, ready.clone());
        Some(ready)
    }

    fn remember(&self, digest: String, ready: Arc<Ready>) {
        let mut compiled = self.compiled.lock();
        compiled.insert(digest, ready);
        if compiled.len() > MAX_COMPILED_IN_MEMORY {
            compiled.shift_remove_index(0);
        }
    }
}

fn ready(host: &Shared, component: &Component, entry: &str) -> wasmtime::Result<Arc<Ready>> {
    let Some((ComponentItem::ComponentFunc(_), entry)) = component.get_export(None, entry) else {
        wasmtime::bail!("it exports no function `{entry}`");
    };
    Ok(Arc::new(Ready { component: host.script_linker()?.instantiate_pre(component)?, entry }))
}
