//! Checks the chain, every record and index against it, and the checkpoint.

mod attestation;
mod audit;
mod chain;
mod indexes;

use serde::Serialize;

pub(crate) use self::audit::audit;
pub(crate) use self::chain::Chain;
use crate::checkpoint::Seen;
use crate::engine::Db;
use crate::entry::Head;
use crate::{Author, Draft, Error, Location, Result, Snapshot, Store, Witness};

/// The first few tell what happened; one edit can cause thousands.
const MAX_PROBLEMS: usize = 20;
/// An audit has few parts that are large, so more threads would stand idle.
const MAX_AUDITORS: usize = 4;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub entries: u64,
    /// How many entries were passed over, as an earlier verification had checked them.
    #[serde(skip)]
    pub passed_over: u64,
    pub records: u64,
    pub redactions: u64,
    /// The hash of the last entry.
    pub head: String,
    /// The entry up to which the checkpoint vouches for the chain.
    pub checkpoint: Option<u64>,
    /// The earliest entry that a problem concerns.
    pub broken_at: Option<u64>,
    /// Empty if the store is intact.
    pub problems: Vec<String>,
}

/// One snapshot, as several connections hold it, and how it compares with the checkpoint.
struct Sight {
    snapshot: Snapshot,
    twins: Vec<Snapshot>,
    report: Report,
}

impl Store {
    /// Reads one snapshot, so it is safe while others write.
    pub fn verify(&self) -> Result<Report> {
        self.verified_snapshot().map(|(_, report)| report)
    }

    /// The snapshot that was checked, and the verdict on it.
    pub(crate) fn verified_snapshot(&self) -> Result<(Snapshot, Report)> {
        let auditors = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_AUDITORS);
        let Sight { mut snapshot, mut twins, report: witnessed } = self.settled_sight(auditors - 1)?;
        let mut report = audit(snapshot.db(), &mut twins);
        snapshot.db().outage().map_or(Ok(()), Err)?;
        report.checkpoint = witnessed.checkpoint;
        report.absorb(witnessed);
        let marked = match report.problems.is_empty() {
            true => self.witness.mark_verified(&self.id, &report.end(), None),
            false => self.witness.forget_verified(),
        };
        marked.unwrap_or_else(|error| tracing::warn!("the verified mark stays where it was: {error}"));
        Ok((snapshot, report))
    }

    /// A snapshot whose chain passes through this host's checkpoint, and that checkpoint. Nothing else is checked.
    pub(crate) fn witnessed_snapshot(&self) -> Result<(Snapshot, Head)> {
        let Sight { mut snapshot, report, .. } = self.settled_sight(0)?;
        let seq = report.checkpoint.ok_or_else(|| Error::Invalid(report.problems.concat()))?;
        let point = snapshot.link(seq)?.map_or_else(Head::before_the_first, |link| Head { seq, hash: link.hash });
        Ok((snapshot, point))
    }

    /// Checks the checkpoint, and what was written since the last verification that passed.
    /// None if that cannot show the store to be intact, so that only [`Store::verify`] can tell.
    pub fn verify_recent(&self) -> Result<Option<Report>> {
        // Read first, so that it is never ahead of the snapshot.
        let Some(mark) = self.witness.verified(&self.id) else { return Ok(None) };
        let Sight { mut snapshot, mut report, .. } = self.sight(0)?;
        let db = &*snapshot.db();
        (report.entries, report.passed_over) = (mark.seq, mark.seq);
        let mut is_plain = || Ok(db.holds(&mark)? && Chain::walk(db, mark.clone(), &mut report)?.is_plain(db, &mark)?);
        if !matches!(is_plain(), Result::<_>::Ok(true)) || !report.problems.is_empty() {
            return Ok(None);
        }
        if report.entries > mark.seq
            && let Err(error) = self.witness.mark_verified(&self.id, &report.end(), Some(&mark))
        {
            tracing::warn!("the verified mark stays where it was: {error}");
        }
        Ok(Some(report))
    }

    /// For a place that has no store, which is a problem only if it once had one with entries.
    pub fn verify_absent(location: &Location, witness: &Witness) -> Result<Report> {
        let mut report = Report { head: Head::before_the_first().hash, ..Report::default() };
        if let Some(lost) = witness.at(location)?.last_seen()?.filter(|lost| lost.seq > 0) {
            let seq = lost.seq;
            report.fail_at(1, format!("the store is gone, and it had {seq} entries; `witmoot restore` takes a backup"));
        }
        Ok(report)
    }

    /// Gives a store that came from elsewhere its first checkpoint here, if it is otherwise intact.
    /// A shared store may also have been restored by another host, or by its database.
    pub fn adopt(&self, caller: &Author) -> Result<()> {
        let adopted = self.witness.exclusively(|| {
            let mut snapshot = self.snapshot()?;
            let is_new_here = match self.witness.seen(&self.id, snapshot.db())? {
                Seen::This(point) => self.is_shared() && !snapshot.db().holds(&point)?,
                _ => true,
            };
            let adoptable = is_new_here && audit(snapshot.db(), &mut []).problems.is_empty();
            snapshot.db().outage().map_or(Ok(()), Err)?;
            adoptable.then(|| self.witness.write(&self.id, &snapshot.db().head()?)).transpose()
        })?;
        let draft = || Draft::command(caller.clone(), "adopt", "Took the store on trust, as it stood".into());
        adopted.map_or(Ok(()), |()| self.transact(|transaction| transaction.finish(draft())))
    }

    /// A restore changes the store and then its checkpoint, so a mismatch is looked at again under its lock.
    fn settled_sight(&self, twins: usize) -> Result<Sight> {
        let sight = self.sight(twins)?;
        if sight.report.problems.is_empty() {
            return Ok(sight);
        }
        Ok(self.witness.exclusively(|| self.sight(twins)).unwrap_or(sight))
    }

    fn sight(&self, twins: usize) -> Result<Sight> {
        // Read first: a checkpoint is never ahead of what was committed when it was written.
        let checkpoint = self.witness.seen(&self.id, self.snapshot()?.db());
        let (mut snapshot, twins) = self.shared_snapshot(twins)?;
        let mut report = Report::default();
        report.compare(snapshot.db(), checkpoint, self.is_shared())?;
        Ok(Sight { snapshot, twins, report })
    }
}

impl Report {
    fn compare(&mut self, db: &Db, checkpoint: Result<Seen>, is_shared: bool) -> Result<()> {
        let advice = if is_shared { "; if it was restored on purpose, run `witmoot verify --adopt`" } else { "" };
        match checkpoint {
            Ok(Seen::This(point)) if db.holds(&point)? => self.checkpoint = Some(point.seq),
            Ok(Seen::This(Head { seq, hash })) => self.fail_at(
                seq.min(db.head()?.seq.saturating_add(1)),
                format!(
                    "the ledger was cut short or rewritten: this host's checkpoint saw an entry {seq} with the hash {hash}{advice}"
                ),
            ),
            Ok(Seen::Another(point)) => self.fail(format!(
                "this store has taken the place of one that had {} entries; restore a backup of that one, or if you \
                 replaced it yourself, run `witmoot verify --adopt`",
                point.seq
            )),
            Ok(Seen::Nothing) => self.fail(
                "this host has no checkpoint for the store, so a cut tail would not show; if you brought the \
                 store here yourself, run `witmoot verify --adopt`"
                    .into(),
            ),
            Err(error) => self.fail(format!("the checkpoint cannot be trusted: {error}")),
        }
        Ok(())
    }

    fn end(&self) -> Head {
        Head { seq: self.entries, hash: self.head.clone() }
    }

    fn fail(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }

    fn fail_at(&mut self, seq: u64, problem: String) {
        self.broken_at = Some(self.broken_at.map_or(seq, |earlier| earlier.min(seq)));
        self.fail(problem);
    }

    /// Takes over another check's problems, however many there are already.
    fn absorb(&mut self, other: Self) {
        self.broken_at = self.broken_at.into_iter().chain(other.broken_at).min();
        self.problems.extend(other.problems);
    }
}
