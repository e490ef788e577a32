//! Learns what agents did from their transcripts and hooks.

mod commit;
mod formats;
mod hook;
mod keep;
mod patch;
mod reading;
mod scanner;
mod splitter;
mod traces;

use self::scanner::Scanner;
use crate::Plugin;
use crate::api::file::Recorded;
use crate::api::git::Linked;
use crate::api::ingest::{
    CommitRequest, ContentRequest, EditRequest, Format, Guest, KeepRequest, LeaveRequest, ScanRequest, Scanned,
    SettleRequest, Tally,
};
use sha2::{Digest, Sha256};
use witmoot_sdk::Result;

const DIGEST_BYTES: usize = 16;

impl Guest for Plugin {
    fn content(request: ContentRequest) -> Result<Tally> {
        let scanned = Scanner::new(request.format.unwrap_or(Format::Generic)).read(&request.content, false)?;
        Ok(Tally { skipped: scanned.skipped, ..keep::findings(scanned.findings, request.agent, request.via)? })
    }

    fn scan(request: ScanRequest) -> Result<Scanned> {
        let scanner = match &request.after {
            Some(after) => Scanner::resume(after)?,
            None => Scanner::new(request.format.unwrap_or(Format::Generic)),
        };
        scanner.read(&request.content, request.more == Some(true))
    }

    fn keep(request: KeepRequest) -> Result<Tally> {
        keep::findings(request.findings, request.agent, request.via)
    }

    fn edit(request: EditRequest) -> Result<Option<Recorded>> {
        hook::edit(request)
    }

    fn leave(request: LeaveRequest) -> Result<bool> {
        hook::leave(request)
    }

    fn commit(request: CommitRequest) -> Result<Vec<Linked>> {
        commit::link(request.rev.as_deref().unwrap_or("HEAD"), &request.unfinished.unwrap_or_default())
    }

    fn settle(request: SettleRequest) -> Result<Linked> {
        commit::settle(request)
    }
}

/// These are stored as keys, so the recipe must never change.
fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..DIGEST_BYTES])
}
