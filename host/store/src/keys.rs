//! Signing keys that the host holds for a store's users. They are in the home, and never in the store.

use std::path::PathBuf;

use ed25519_dalek::{Signer, SigningKey};
use serde::{Deserialize, Serialize};

use crate::entry::hash;
use crate::error::at;
use crate::private_files::{absent_is_fine, parent, read_if_present, sync_dir};
use crate::{Error, Location, Result, Witness, write_atomically};

const ID_BYTES: usize = 16;

/// The keys of one owner, for the store in one place. They go when that store is removed.
pub struct Keys(PathBuf);

pub struct Key {
    id: String,
    holder: String,
    secret: SigningKey,
    file: PathBuf,
}

#[derive(Deserialize, Serialize)]
struct Saved {
    holder: String,
    seed: String,
}

impl Keys {
    pub fn of(owner: &str, location: &Location, witness: &Witness) -> Result<Self> {
        Ok(Self(witness.at(location)?.keys_folder().join(&hash(owner)[..32])))
    }

    /// Returns once the key is on disk. `holder` is whom it is for.
    pub fn create(&self, holder: &str) -> Result<Key> {
        let (id, seed) = (hex::encode(rand::random::<[u8; ID_BYTES]>()), rand::random::<[u8; 32]>());
        let (file, saved) = (self.file(&id), Saved { holder: holder.to_owned(), seed: hex::encode(seed) });
        write_atomically(&file, &serde_json::to_vec(&saved).expect("a key is only text")).map_err(at(&file))?;
        Ok(Key { id, holder: saved.holder, secret: SigningKey::from_bytes(&seed), file })
    }

    pub fn get(&self, id: &str) -> Result<Option<Key>> {
        // It becomes part of a path.
        if id.len() != 2 * ID_BYTES || !id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return Ok(None);
        }
        let (file, mut seed) = (self.file(id), [0; 32]);
        let Some(text) = read_if_present(&file)? else { return Ok(None) };
        let saved = serde_json::from_slice::<Saved>(&text).ok();
        let saved = saved.filter(|saved| hex::decode_to_slice(&saved.seed, &mut seed).is_ok());
        let saved = saved.ok_or_else(|| Error::Fault(format!("the key {} is damaged; delete it", file.display())))?;
        Ok(Some(Key { id: id.to_owned(), holder: saved.holder, secret: SigningKey::from_bytes(&seed), file }))
    }

    fn file(&self, id: &str) -> PathBuf {
        self.0.join(id).with_extension("key")
    }
}

/// Gives a store's copy the keys of its original.
pub(crate) fn copy_keys(from: &Witness, to: &Witness) -> Result<()> {
    let (from, to) = (from.keys_folder(), to.keys_folder());
    let copy = || {
        for owner in from.read_dir()? {
            let owner = owner?;
            for key in owner.path().read_dir()? {
                let key = key?;
                write_atomically(&to.join(owner.file_name()).join(key.file_name()), &std::fs::read(key.path())?)?;
            }
        }
        Ok(())
    };
    copy().or_else(absent_is_fine).map_err(at(&from))
}

impl Key {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn holder(&self) -> &str {
        &self.holder
    }

    pub fn public_key(&self) -> [u8; 32] {
        self.secret.verifying_key().to_bytes()
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.secret.sign(message).to_bytes()
    }

    pub fn destroy(&self) -> Result<()> {
        let removed = std::fs::remove_file(&self.file).and_then(|()| sync_dir(parent(&self.file)));
        removed.or_else(absent_is_fine).map_err(at(&self.file))
    }
}
