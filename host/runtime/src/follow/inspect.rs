//! Looking back over a ledger, and checking it.

use witmoot_store::{Error, Recorded, Report, SignedCheckpoint, Store};

use super::Ledger;
use crate::{Failure, Host};

/// What the host's checkpoint says of a ledger.
pub enum Witnessed {
    /// Nothing has been written here.
    Nothing,
    Signed(SignedCheckpoint),
    /// Why it does not vouch for this chain.
    Refuted(String),
}

impl Host {
    /// The ledger of what spans projects, which is the operator's to read.
    pub fn system_ledger(&self) -> Ledger {
        Ledger { host: self.0.clone(), project: self.0.home.system() }
    }
}

impl Ledger {
    pub fn entries_after(&self, seq: u64, limit: u32) -> Result<Vec<Recorded>, Failure> {
        let Some(store) = self.host.stores.existing(&self.project)? else { return Ok(Vec::new()) };
        Ok(store.snapshot()?.entries_after(seq, limit)?)
    }

    pub fn witnessed(&self) -> Result<Witnessed, Failure> {
        let Some(store) = self.host.stores.existing(&self.project)? else {
            return Ok(self.verify_absent()?.problems.pop().map_or(Witnessed::Nothing, Witnessed::Refuted));
        };
        match store.signed_checkpoint() {
            Err(Error::Invalid(why)) => Ok(Witnessed::Refuted(why)),
            signed => Ok(Witnessed::Signed(signed?)),
        }
    }

    /// All that `witmoot verify` checks. It takes its turn with the runs that verify or erase.
    pub fn verify(&self) -> Result<Report, Failure> {
        let Some(store) = self.host.stores.existing(&self.project)? else { return self.verify_absent() };
        let _turn = self.host.upkeep.lock();
        Ok(store.verify()?)
    }

    fn verify_absent(&self) -> Result<Report, Failure> {
        let home = &self.host.home;
        Ok(Store::verify_absent(&home.location(&self.project), &home.witness_of(&self.project))?)
    }
}
