//! The folder of pulled models, and which of them is in use.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::bert::Bert;
use crate::bert::description::{CONFIG, Description, MODULES, POOLING, SENTENCE_CONFIG, TOKENIZER, WEIGHTS, read_json};

/// Beside a model's files: what [`Pulled`] says of them.
const LABEL: &str = "witmoot.json";
/// Holds the name of the model in use.
const CHOICE: &str = "in-use.txt";
const LOCK: &str = ".lock";
/// Where a pull gathers its files. One that was killed leaves it for the next to clear.
const DRAFT: &str = ".draft";
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone)]
pub struct Shelf(PathBuf);

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pulled {
    pub name: String,
    /// Of all its files.
    pub digest: String,
    pub bytes: u64,
    pub dimensions: usize,
    pub max_tokens: usize,
}

impl Shelf {
    pub fn new(dir: PathBuf) -> Self {
        Self(dir)
    }

    /// `NAME` or `OWNER/NAME`, as Hugging Face allows them.
    pub fn check_name(name: &str) -> Result<()> {
        let fits = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
        };
        ensure!(
            name.len() <= MAX_NAME_BYTES && name.splitn(2, '/').all(fits),
            "{:?} cannot name a model; write NAME or OWNER/NAME, in letters, digits, `-`, `_` and `.`",
            crate::start_of(name, MAX_NAME_BYTES)
        );
        Ok(())
    }

    /// What a folder says of itself, if it is one of a shelf's.
    pub fn label_of(dir: &Path) -> Option<Pulled> {
        read_json(dir, LABEL).ok().flatten()
    }

    pub fn list(&self) -> Vec<Pulled> {
        let folders = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut models: Vec<_> =
            folders.filter_map(|dir| Self::label_of(&dir).filter(|model| self.dir_of(&model.name) == dir)).collect();
        models.sort_by(|a, b| a.name.cmp(&b.name));
        models
    }

    /// The owner may be left out.
    pub fn find(&self, name: &str) -> Result<Pulled> {
        Self::check_name(name)?;
        if let Some(model) = Self::label_of(&self.dir_of(name)) {
            return Ok(model);
        }
        let mut models = self.list();
        models.retain(|model| model.name.split_once('/').is_some_and(|(_, short)| short == name));
        match &models[..] {
            [] => bail!("the model {name} has not been pulled; the operator can run `witmoot model pull {name}`"),
            [model] => Ok(model.clone()),
            [first, second, ..] => bail!("{name} may be {} or {}; give the whole name", first.name, second.name),
        }
    }

    pub fn chosen(&self) -> Option<String> {
        let name = witmoot_catalog::decode_text(&fs::read(self.0.join(CHOICE)).ok()?).ok()?;
        Some(name.trim().to_owned()).filter(|name| !name.is_empty())
    }

    pub fn choose(&self, model: &Pulled) -> Result<()> {
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
            draft.write_all(model.name.as_bytes())?;
            draft.as_file().set_permissions(self.dir_of(&model.name).join(LABEL).metadata()?.permissions())?;
            draft.as_file().sync_all()?;
            anyhow::Ok(draft.persist(self.0.join(CHOICE))?)
        };
        write().map(drop).with_context(|| self.trouble())
    }

    /// Keeps a model once all of it has come and it has been seen to work. `fetch` writes out the
    /// file that it is asked for, or returns false if the model has none.
    pub fn add(&self, name: &str, fetch: &mut dyn FnMut(&'static str, &mut File) -> Result<bool>) -> Result<Pulled> {
        Self::check_name(name)?;
        self.alone(|draft| {
            let new = draft.join("new");
            let model = gather(name, &new, fetch)?;
            let dir = self.dir_of(name);
            let swap = || absent_is_fine(fs::rename(&dir, draft.join("old"))).and_then(|()| fs::rename(&new, &dir));
            swap().with_context(|| self.trouble())?;
            Ok(model)
        })
    }

    pub fn remove(&self, model: &Pulled) -> Result<()> {
        self.alone(|draft| {
            if self.chosen().as_ref() == Some(&model.name) {
                fs::remove_file(self.0.join(CHOICE)).with_context(|| self.trouble())?;
            }
            fs::rename(self.dir_of(&model.name), draft.join("old")).with_context(|| self.trouble())
        })
    }

    pub(crate) fn dir_of(&self, name: &str) -> PathBuf {
        self.0.join(name.replace('/', "+"))
    }

    /// Runs `work` while no other process changes the shelf, with an empty folder that is gone afterwards.
    fn alone<T>(&self, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let draft = self.0.join(DRAFT);
        let prepare = || {
            fs::create_dir_all(&self.0)?;
            let lock = File::create(self.0.join(LOCK))?;
            lock.lock()?;
            absent_is_fine(fs::remove_dir_all(&draft))?;
            fs::create_dir(&draft).map(|()| lock)
        };
        let _lock = prepare().with_context(|| self.trouble())?;
        let outcome = work(&draft);
        fs::remove_dir_all(&draft).ok();
        outcome
    }

    fn trouble(&self) -> String {
        format!("cannot write in {}", self.0.display())
    }
}

fn gather(name: &str, dir: &Path, fetch: &mut dyn FnMut(&'static str, &mut File) -> Result<bool>) -> Result<Pulled> {
    let (mut digest, mut bytes) = (Sha256::new(), 0);
    let mut bring = |name: &'static str| {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        let mut file = File::create(&path)?;
        if !fetch(name, &mut file)? {
            return anyhow::Ok(fs::remove_file(&path).map(|()| false)?);
        }
        file.sync_all()?;
        bytes += hash(&path, &mut digest)?;
        Ok(true)
    };
    for file in [CONFIG, MODULES, SENTENCE_CONFIG, POOLING] {
        bring(file)?;
    }
    // Before the large files, so that a model which cannot run costs no download.
    Description::read(dir)?;
    for file in [TOKENIZER, WEIGHTS] {
        ensure!(bring(file)?, "it has no {file}; saving it with a recent sentence-transformers makes one");
    }
    let bert = Bert::load(dir)?;
    bert.embed(&[crate::PROBE])?.into_iter().try_for_each(|vector| crate::unit(vector).map(drop))?;
    let (dimensions, max_tokens) = (bert.description().shape.hidden_size, bert.description().max_tokens);
    let model = Pulled { name: name.to_owned(), digest: hex::encode(digest.finalize()), bytes, dimensions, max_tokens };
    let mut label = File::create(dir.join(LABEL))?;
    label.write_all(&serde_json::to_vec_pretty(&model)?)?;
    label.sync_all()?;
    Ok(model)
}

/// Returns the file's length.
fn hash(path: &Path, digest: &mut Sha256) -> io::Result<u64> {
    let (mut file, mut buffer) = (File::open(path)?, vec![0; 1 << 20]);
    let length = file.metadata()?.len();
    digest.update(length.to_le_bytes());
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(length),
            read => digest.update(&buffer[..read]),
        }
    }
}

fn absent_is_fine(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
