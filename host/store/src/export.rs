//! Writes one snapshot as the signed file that `docs/export.md` describes.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use ed25519_dalek::{Signer, SigningKey};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::checkpoint::Claim;
use crate::engine::{Db, StoredVersion};
use crate::error::{at, damaged_row};
use crate::private_files::{draft_of, parent, sync_dir};
use crate::{Error, Head, Result, Store};

const FORMAT: &str = "witmoot-export";
const VERSION: u32 = 1;

#[derive(Debug)]
pub struct Exported {
    pub head: Head,
    pub versions: u64,
    /// The public half of the key that signed it, in hex.
    pub key: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Line<'a> {
    Header { format: &'a str, version: u32, project: &'a str, store: &'a str, time: &'a str, key: &'a str },
    Checkpoint(Point<'a>),
    Verified(Point<'a>),
    Entry { seq: u64, hash: &'a str, body: &'a str, salt: Option<String>, summary: Option<&'a str> },
    Version(Version<'a>),
    Seal { seq: u64, hash: &'a str, digest: &'a str, signature: String },
}

#[derive(Serialize)]
struct Point<'a> {
    seq: u64,
    hash: &'a str,
    signature: String,
}

#[derive(Serialize)]
struct Version<'a> {
    seq: u64,
    position: usize,
    collection: &'a str,
    key: &'a str,
    redacted: bool,
    salt: String,
    body: Option<&'a str>,
}

/// Hashes what it writes, for the seal.
struct Lines<W: Write> {
    out: BufWriter<W>,
    digest: Sha256,
    line: Vec<u8>,
}

impl Store {
    /// Writes a new file, which appears whole or not at all.
    pub fn export_to_file(&self, project: &str, path: &Path) -> Result<Exported> {
        let file = draft_of(path)?;
        let exported = self.export(project, file.as_file())?;
        file.as_file().sync_all().map_err(at(path))?;
        file.persist_noclobber(path).map_err(|failure| at(path)(failure.error))?;
        sync_dir(parent(path)).map_err(at(path))?;
        Ok(exported)
    }

    /// Rows go out as they are stored, for the reader to judge. But a chain that has left its checkpoint is not
    /// sealed, as the seal would then vouch for it.
    pub fn export(&self, project: &str, out: impl Write) -> Result<Exported> {
        // Read first, so that it is never ahead of the snapshot.
        let mark = self.witness.verified(&self.id);
        let (mut snapshot, checkpoint) = self.witnessed_snapshot()?;
        let key = self.witness.key()?.ok_or_else(|| Error::Fault("the host key is missing".into()))?;
        let db = &*snapshot.db();
        db.expect_long_work();

        let (public, time) = (hex::encode(key.verifying_key()), format!("{:.3}", jiff::Timestamp::now()));
        let mut lines = Lines { out: BufWriter::new(out), digest: Sha256::new(), line: Vec::new() };
        let store = &*self.id;
        lines.write(&Line::Header { format: FORMAT, version: VERSION, project, store, time: &time, key: &public })?;
        // Ed25519 is deterministic, so these are the very signatures that the host's own files hold.
        lines.write(&Line::Checkpoint(Point::signed(&key, Claim::Reached, store, &checkpoint)))?;
        if let Some(mark) = mark
            && db.holds(&mark)?
        {
            lines.write(&Line::Verified(Point::signed(&key, Claim::Verified, store, &mark)))?;
        }
        let versions = write_chain(db, &mut lines)?;

        let (head, digest) = (db.head()?, hex::encode(lines.digest.clone().finalize()));
        let statement = format!("witmoot export {VERSION}\n{store}\n{}\n{}\n{digest}\n", head.seq, head.hash);
        let signature = sign(&key, &statement);
        lines.write(&Line::Seal { seq: head.seq, hash: &head.hash, digest: &digest, signature })?;
        lines.out.flush().map_err(unwritten)?;
        Ok(Exported { head, versions, key: public })
    }
}

/// Each entry, followed by its versions. Returns how many of those there were.
fn write_chain(db: &Db, lines: &mut Lines<impl Write>) -> Result<u64> {
    let names: HashMap<i64, String> = db.collection_names()?.into_iter().collect();
    let mut count = 0;
    db.each_entry_after(0, &mut |entry, versions| {
        let (seq, salt) = (entry.seq, entry.salt.map(hex::encode));
        lines.write(&Line::Entry { seq, hash: entry.hash, body: entry.body, salt, summary: entry.summary })?;
        let mut written = Ok(());
        versions.each_of(seq, &mut |version| {
            count += 1;
            if written.is_ok() {
                written = Version::of(&version, &names).and_then(|version| lines.write(&Line::Version(version)));
            }
        })?;
        written
    })?;
    // The format has no place for them, and leaving them out would hide them.
    if db.count_versions_after(0)? != count {
        return Err(Error::Fault("the store holds records that no entry wrote; `witmoot verify` tells more".into()));
    }
    Ok(count)
}

impl<'a> Point<'a> {
    fn signed(key: &SigningKey, claim: Claim, store: &str, head: &'a Head) -> Self {
        Self { seq: head.seq, hash: &head.hash, signature: sign(key, &claim.statement(store, head)) }
    }
}

impl<'a> Version<'a> {
    fn of(stored: &StoredVersion<'a>, names: &'a HashMap<i64, String>) -> Result<Self> {
        let &StoredVersion { id, collection, key, redacted, salt, body } = stored;
        let collection = names.get(&collection).ok_or_else(|| damaged_row("it names no collection"))?;
        Ok(Self { seq: id.seq(), position: id.position(), collection, key, redacted, salt: hex::encode(salt), body })
    }
}

impl<W: Write> Lines<W> {
    fn write(&mut self, line: &Line) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, line).expect("a line is text and numbers");
        self.line.push(b'\n');
        self.digest.update(&self.line);
        self.out.write_all(&self.line).map_err(unwritten)
    }
}

fn sign(key: &SigningKey, statement: &str) -> String {
    hex::encode(key.sign(statement.as_bytes()).to_bytes())
}

fn unwritten(error: io::Error) -> Error {
    Error::Fault(format!("cannot write the export: {error}"))
}
