//! The model in use, whichever kind it is.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use lru::LruCache;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sha2::{Digest, Sha256};

use crate::bert::Bert;
use crate::endpoint::Endpoint;
use crate::settings::Remote;
use crate::{Error, PROBE, Settings, Shelf};

/// 3 MB of the smallest vectors, and 25 MB of OpenAI's largest.
const CACHED_VECTORS: NonZeroUsize = NonZeroUsize::new(2_048).unwrap();
const LOCAL_BATCH: usize = 128;
const NO_MODEL: &str = "there is no embedding model; the operator can run `witmoot model pull all-MiniLM-L6-v2`";

/// Gives a secret's value, or says why it cannot.
type ReadSecret = Arc<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

/// Knows which model the operator has chosen. Making one reads no file.
pub struct Embedder {
    settings: Settings,
    remote: Option<Remote>,
    shelf: Shelf,
    read_secret: ReadSecret,
    last: Mutex<Option<Arc<Model>>>,
}

/// It is loaded by its first use. Every method that embeds blocks, so none may be called in async code.
pub struct Model {
    name: String,
    identity: String,
    settings: Settings,
    source: Source,
    engine: OnceLock<Engine>,
    /// So that callers who arrive together load it once.
    loading: Mutex<()>,
    cache: Mutex<LruCache<[u8; 32], Vec<f32>>>,
}

enum Source {
    Folder(PathBuf),
    Remote(Box<Remote>, ReadSecret),
}

enum Engine {
    /// Documents have threads of their own, so that a query never stands in line behind them.
    Local {
        bert: Box<Bert>,
        urgent: ThreadPool,
        patient: ThreadPool,
    },
    Remote(Box<Endpoint>, Option<String>, ReadSecret),
}

impl Embedder {
    pub fn new(
        settings: Settings,
        home: &Path,
        read_secret: impl Fn(&str) -> Result<String, String> + Send + Sync + 'static,
    ) -> Result<Self> {
        let remote = settings.remote().map_err(anyhow::Error::msg).context("[embed]")?;
        let shelf = Shelf::new(home.join(settings.dir.as_deref().unwrap_or(Path::new("models"))));
        Ok(Self { settings, remote, shelf, read_secret: Arc::new(read_secret), last: Mutex::default() })
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// The model as it is chosen now, by whichever process.
    pub fn model(&self) -> Result<Arc<Model>, Error> {
        let mut last = self.last.lock();
        let (name, origin, source) = self.choice().inspect_err(|_| *last = None)?;
        let identity = hex::encode(&Sha256::digest(format!("{origin} {:?}", self.settings.document_prefix))[..8]);
        if let Some(model) = last.as_ref().filter(|model| model.identity == identity && model.name == name) {
            return Ok(model.clone());
        }
        let (settings, cache) = (self.settings.clone(), Mutex::new(LruCache::new(CACHED_VECTORS)));
        let (engine, loading) = Default::default();
        Ok(last.insert(Arc::new(Model { name, identity, settings, source, engine, loading, cache })).clone())
    }

    /// Its name, all that its vectors depend on, and where it is.
    fn choice(&self) -> Result<(String, String, Source), Error> {
        if let Some(remote @ Remote { url, model, dimensions, max_bytes, .. }) = &self.remote {
            let origin = format!("{}{} {model:?} {dimensions:?} {max_bytes}", remote.host(), url.path());
            return Ok((model.clone(), origin, Source::Remote(Box::new(remote.clone()), self.read_secret.clone())));
        }
        let name = self.settings.model.clone().or_else(|| self.shelf.chosen());
        let name = name.ok_or_else(|| Error::Unavailable(NO_MODEL.into()))?;
        let pulled = self.shelf.find(&name).map_err(|why| Error::Unavailable(why.to_string()))?;
        let folder = Source::Folder(self.shelf.dir_of(&pulled.name));
        Ok((pulled.name, pulled.digest, folder))
    }
}

impl Model {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Vectors can be compared only if their models have the same identity.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// How many texts are best given at once.
    pub fn batch(&self) -> usize {
        match &self.source {
            Source::Folder(_) => LOCAL_BATCH,
            Source::Remote(remote, _) => remote.batch,
        }
    }

    pub fn needs_loading(&self) -> bool {
        matches!(self.source, Source::Folder(_)) && self.engine.get().is_none()
    }

    pub fn load(&self) -> Result<(), Error> {
        self.engine().map(drop).map_err(|why| self.failure(&why))
    }

    /// A vector of length 1 for each text, as it stands.
    pub fn texts(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Error> {
        let keys: Vec<[u8; 32]> = texts.iter().map(|text| Sha256::digest(text).into()).collect();
        let mut known: HashMap<_, _> = {
            let mut cache = self.cache.lock();
            keys.iter().filter_map(|key| Some((*key, cache.get(key)?.clone()))).collect()
        };
        let mut asked = HashSet::new();
        let missing = keys.iter().zip(texts).filter(|(key, _)| !known.contains_key(*key) && asked.insert(*key));
        let (new_keys, new_texts): (Vec<[u8; 32]>, Vec<&str>) =
            missing.map(|(key, text)| (*key, text.as_str())).unzip();
        for (key, vector) in new_keys.into_iter().zip(self.run(&new_texts, true)?) {
            self.cache.lock().put(key, vector.clone());
            known.insert(key, vector);
        }
        Ok(keys.iter().map(|key| known[key].clone()).collect())
    }

    /// The vector to look for among those of [`Model::documents`].
    pub fn query(&self, text: &str) -> Result<Vec<f32>, Error> {
        Ok(self.texts(&[format!("{}{text}", self.settings.query_prefix)])?.remove(0))
    }

    /// Each text's vector, or why that text has none. It fails as a whole if the model is at fault.
    pub fn documents(&self, texts: &[&str]) -> Result<Vec<Result<Vec<f32>, Error>>, Error> {
        let prefixed: Vec<_> = texts.iter().map(|text| format!("{}{text}", self.settings.document_prefix)).collect();
        self.each_of(&prefixed.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Servers refuse a whole batch for one text, and with any status. So a harmless text tells whose fault it is.
    fn each_of(&self, texts: &[&str]) -> Result<Vec<Result<Vec<f32>, Error>>, Error> {
        let failure = match self.run(texts, false) {
            Ok(vectors) => return Ok(vectors.into_iter().map(Ok).collect()),
            Err(failure) => failure,
        };
        self.run(&[PROBE], false)?;
        if texts.len() == 1 {
            return Ok(vec![Err(failure)]);
        }
        let (first, second) = texts.split_at(texts.len() / 2);
        Ok([self.each_of(first)?, self.each_of(second)?].concat())
    }

    fn run(&self, texts: &[&str], is_urgent: bool) -> Result<Vec<Vec<f32>>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let run = || {
            let vectors = match self.engine()? {
                Engine::Local { bert, urgent, patient } => {
                    if is_urgent { urgent } else { patient }.install(|| bert.embed(texts))?
                }
                Engine::Remote(endpoint, secret, read) => {
                    let key = secret.as_deref().map(&**read).transpose().map_err(anyhow::Error::msg)?;
                    endpoint.embed(texts, key.as_deref().map(str::trim))?
                }
            };
            ensure!(vectors.iter().all(|vector| vector.len() == vectors[0].len()), "its vectors differ in length");
            vectors.into_iter().map(crate::unit).collect::<Result<Vec<_>>>()
        };
        run().map_err(|why| self.failure(&why))
    }

    fn failure(&self, why: &anyhow::Error) -> Error {
        Error::Failed(format!("the embedding model {} failed: {why:#}", self.name))
    }

    /// A failure is not kept, so that the next caller tries again.
    fn engine(&self) -> Result<&Engine> {
        let _alone = self.loading.lock();
        if let Some(engine) = self.engine.get() {
            return Ok(engine);
        }
        let pool =
            || ThreadPoolBuilder::new().num_threads(self.settings.threads()).thread_name(|_| "embed".into()).build();
        let loaded = match &self.source {
            Source::Folder(dir) => {
                let (urgent, patient) = (pool()?, pool()?);
                let bert = urgent.install(|| Bert::load(dir));
                let bert = bert.map_err(|why| anyhow::anyhow!("{why:#}; `witmoot model pull` brings it again"))?;
                Engine::Local { bert: Box::new(bert), urgent, patient }
            }
            Source::Remote(remote, read) => {
                Engine::Remote(Box::new(Endpoint::new((**remote).clone())?), remote.key_secret.clone(), read.clone())
            }
        };
        Ok(self.engine.get_or_init(|| loaded))
    }
}
