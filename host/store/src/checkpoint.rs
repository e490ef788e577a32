//! This host's signed note of how far a chain has come. It is kept outside the database, so it
//! exposes a chain that was cut short or written anew.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ed25519_dalek::{Signature, Signer, SigningKey};
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use crate::engine::Db;
use crate::entry::{Head, hash};
use crate::error::at;
use crate::location::Backend;
use crate::private_files::{LockFile, absent_is_fine, parent, read_if_present, real_path, remove};
use crate::{Error, Location, Result, create_private_dir, write_atomically};

/// How far the checkpoint may trail the ledger while writes go on.
const INTERVAL: Duration = Duration::from_millis(250);
const LOCK_WAIT: Duration = Duration::from_secs(60);

/// Keeps the checkpoints of one host's stores: one for each place, so that a store that takes
/// another's place shows, and a copy does not disturb its original.
#[derive(Clone, Debug)]
pub struct Witness {
    key_file: PathBuf,
    folder: PathBuf,
    /// Names the checkpoint of the store's folder.
    place: String,
}

/// What a signed file says of a chain. Each has its own first line, so that neither can pass for the other.
#[derive(Clone, Copy)]
pub(crate) enum Claim {
    /// It has come this far.
    Reached,
    /// It passed verification up to here.
    Verified,
}

/// What a host has signed about a store's folder.
pub(crate) enum Seen {
    Nothing,
    This(Head),
    /// Another store was there, and had entries.
    Another(Head),
}

#[derive(Deserialize, Serialize)]
struct Checkpoint {
    store: String,
    seq: u64,
    hash: String,
    signature: String,
}

/// What the thread that follows a chain has to know.
#[derive(Default)]
pub(crate) struct Nudge {
    state: Mutex<Nudged>,
    changed: Condvar,
}

#[derive(Default)]
struct Nudged {
    behind: bool,
    closing: bool,
}

impl Nudge {
    /// Only the first commit of an interval wakes the thread.
    pub(crate) fn committed(&self) {
        if !std::mem::replace(&mut self.state.lock().behind, true) {
            self.changed.notify_one();
        }
    }

    pub(crate) fn close(&self) {
        self.state.lock().closing = true;
        self.changed.notify_one();
    }

    /// Returns true when it is time to move the checkpoint, and false when it never will be.
    fn wait(&self) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| !state.behind && !state.closing);
        self.changed.wait_while_for(&mut state, |state| !state.closing, INTERVAL);
        std::mem::take(&mut state.behind)
    }
}

impl Witness {
    /// The key is made on first use.
    pub fn new(key_file: PathBuf, folder: PathBuf) -> Self {
        Self { key_file, folder, place: String::new() }
    }

    /// For the store in one place. A folder inside the home is known by its path from there, so the home can move.
    pub(crate) fn at(&self, location: &Location) -> Result<Self> {
        create_private_dir(&self.folder).map_err(at(&self.folder))?;
        let place = match location {
            Location::Folder(dir) => {
                let [dir, home] = [dir, parent(&self.folder)].map(|path| real_path(path).map_err(at(path)));
                let (dir, home) = (dir?, home?);
                hash(&dir.strip_prefix(home).unwrap_or(&dir).to_string_lossy())
            }
            Location::Postgres(database, name) => hash(&format!("{database}\n{name}")),
        };
        Ok(Self { place: place[..32].to_owned(), ..self.clone() })
    }

    /// A store that was moved or copied here starts from the checkpoint of where it was.
    pub(crate) fn seen(&self, store: &str, db: &Db) -> Result<Seen> {
        match self.read(Claim::Reached, &self.path("json"))? {
            Some((id, head)) if id == store => return Ok(Seen::This(head)),
            Some((_, head)) if head.seq > 0 => return Ok(Seen::Another(head)),
            _ => {}
        }
        let files = self.folder.read_dir().map_err(at(&self.folder))?.flatten().map(|file| file.path());
        let elsewhere = files.filter(|file| file.extension().is_some_and(|extension| extension == "json"));
        let mut own = elsewhere.filter_map(|file| self.read(Claim::Reached, &file).ok()?).filter(|(id, _)| id == store);
        Ok(own.find(|(_, head)| db.holds(head).unwrap_or(false)).map_or(Seen::Nothing, |(_, head)| Seen::This(head)))
    }

    /// Gives a new store its first checkpoint, unless that would hide the loss of another.
    pub(crate) fn welcome(&self, store: &str) -> Result<()> {
        match self.last_seen() {
            Ok(None | Some(Head { seq: 0, .. })) => self.write(store, &Head::before_the_first()),
            _ => Ok(()),
        }
    }

    /// Hosts come and go around a shared store, so each vouches for it from when it first meets it.
    pub(crate) fn meet(&self, store: &str, db: &Db) -> Result<()> {
        let is_stranger = || matches!(self.seen(store, db), Ok(Seen::Nothing));
        if !is_stranger() {
            return Ok(());
        }
        self.exclusively(|| if is_stranger() { self.write(store, &db.head()?) } else { Ok(()) })
    }

    /// How far the store that was last in the folder had come.
    pub(crate) fn last_seen(&self) -> Result<Option<Head>> {
        Ok(self.read(Claim::Reached, &self.path("json"))?.map(|(_, head)| head))
    }

    /// Where the last verification ended, if it passed. A mark that cannot be trusted is as good as none.
    pub(crate) fn verified(&self, store: &str) -> Option<Head> {
        let (id, head) = self.read(Claim::Verified, &self.path("verified")).ok()??;
        (id == store).then_some(head)
    }

    /// A verification that started `from` the mark cannot bring back one that another has taken away since.
    pub(crate) fn mark_verified(&self, store: &str, head: &Head, from: Option<&Head>) -> Result<()> {
        self.exclusively(|| match self.verified(store) {
            mark if mark.as_ref() == Some(head) || from.is_some() && mark.as_ref() != from => Ok(()),
            _ => self.sign(Claim::Verified, &self.path("verified"), store, head),
        })
    }

    pub(crate) fn forget_verified(&self) -> Result<()> {
        self.exclusively(|| remove(&self.path("verified")))
    }

    /// Where the keys that are held for the store's users are.
    pub(crate) fn keys_folder(&self) -> PathBuf {
        parent(&self.key_file).join("projects").join(&self.place)
    }

    fn read(&self, claim: Claim, path: &Path) -> Result<Option<(String, Head)>> {
        let Some(text) = read_if_present(path)? else { return Ok(None) };
        let key = self.key()?;
        let signed = |Checkpoint { store, seq, hash, signature }| {
            let (signature, head) = (Signature::from_slice(&hex::decode(signature).ok()?).ok()?, Head { seq, hash });
            key?.verify_strict(claim.statement(&store, &head).as_bytes(), &signature).ok().map(|()| (store, head))
        };
        let signed = serde_json::from_slice(&text).ok().and_then(signed);
        signed.map(Some).ok_or_else(|| Error::Fault(format!("{} is not signed by this host's key", path.display())))
    }

    /// Runs `work` while no other process can move this checkpoint.
    pub(crate) fn exclusively<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let lock = LockFile::open(&self.path("lock"))?;
        let _locked = lock.lock(Instant::now() + LOCK_WAIT)?;
        work()
    }

    /// Sets the checkpoint, wherever it was.
    pub(crate) fn write(&self, store: &str, head: &Head) -> Result<()> {
        self.sign(Claim::Reached, &self.path("json"), store, head)
    }

    fn sign(&self, claim: Claim, path: &Path, store: &str, head: &Head) -> Result<()> {
        let key = self.key()?.map_or_else(|| self.create_key(), Ok)?;
        let signature = hex::encode(key.sign(claim.statement(store, head).as_bytes()).to_bytes());
        let checkpoint = Checkpoint { store: store.to_owned(), seq: head.seq, hash: head.hash.clone(), signature };
        write_atomically(path, &serde_json::to_vec(&checkpoint).expect("a checkpoint is text and a number"))
            .map_err(at(path))
    }

    pub(crate) fn forget(&self) -> Result<()> {
        let keys = self.keys_folder();
        std::fs::remove_dir_all(&keys).or_else(absent_is_fine).map_err(at(&keys))?;
        ["verified", "json", "lock"].into_iter().try_for_each(|extension| remove(&self.path(extension)))
    }

    /// The thread that keeps a store's checkpoint close behind its commits.
    pub(crate) fn follow(&self, store: &str, backend: &Backend, nudge: &Nudge) {
        let (mut db, mut warned) = (None, false);
        while nudge.wait() {
            let connected = db.take().map_or_else(|| backend.connect(), Ok);
            let advanced = connected.and_then(|connected| self.advance(store, &mut **db.insert(connected)));
            if let (false, Err(error)) = (std::mem::replace(&mut warned, advanced.is_err()), advanced) {
                tracing::warn!("the checkpoint stays where it was: {error}");
            }
        }
    }

    /// Moves the checkpoint to the chain's end, if the chain still passes through it.
    pub(crate) fn advance(&self, store: &str, db: &mut Db) -> Result<()> {
        self.exclusively(|| {
            db.begin_reading()?;
            let advanced = self.seen(store, db).and_then(|seen| match seen {
                Seen::This(known) if db.holds(&known)? => self.write(store, &db.head()?),
                _ => Err(Error::Fault("the ledger does not match it; run `witmoot verify`".into())),
            });
            db.roll_back().and(advanced)
        })
    }

    pub(crate) fn key(&self) -> Result<Option<SigningKey>> {
        let Some(text) = read_if_present(&self.key_file)? else { return Ok(None) };
        let mut secret = [0; 32];
        hex::decode_to_slice(text.trim_ascii(), &mut secret)
            .map_err(|_| Error::Fault(format!("the host key {} is damaged", self.key_file.display())))?;
        Ok(Some(SigningKey::from_bytes(&secret)))
    }

    fn create_key(&self) -> Result<SigningKey> {
        // Of several processes that start at once, only one may make it.
        Self { place: "key".into(), ..self.clone() }.exclusively(|| {
            if let Some(key) = self.key()? {
                return Ok(key);
            }
            let secret: [u8; 32] = rand::random();
            write_atomically(&self.key_file, hex::encode(secret).as_bytes()).map_err(at(&self.key_file))?;
            Ok(SigningKey::from_bytes(&secret))
        })
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(&self.place).with_extension(extension)
    }
}

impl Claim {
    pub(crate) fn statement(self, store: &str, head: &Head) -> String {
        let title = match self {
            Self::Reached => "checkpoint",
            Self::Verified => "verified",
        };
        format!("witmoot {title} 1\n{store}\n{}\n{}\n", head.seq, head.hash)
    }
}
