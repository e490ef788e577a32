//! All that can be checked without a checkpoint, in parts that threads share out.

use std::hash::RandomState;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::{Chain, Report, indexes};
use crate::engine::Db;
use crate::entry::Head;
use crate::{Collection, Result, Snapshot};

type Known = (i64, Collection);

enum Part<'a> {
    Chain,
    Structure,
    /// What a collection's records put in its indexes.
    Records(&'a Known),
    /// What its indexes hold.
    Indexes(&'a Known),
}

enum Finding {
    Chain(Report),
    Damage(Option<String>),
    /// A collection, and a sum that is the same for its records and its indexes if they agree.
    Tally(i64, u64),
}

/// `twins` hold the same snapshot as `db`, and each gets a thread. A store that cannot be read through fails.
pub(crate) fn audit(db: &Db, twins: &mut [Snapshot]) -> Report {
    db.expect_long_work();
    let collections = match db.collections() {
        Ok(collections) => collections,
        Err(error) => return Report { problems: vec![error.to_string()], ..Report::default() },
    };
    // The longest come first, so that the threads end together.
    let mut parts = vec![Part::Chain];
    parts.extend(collections.iter().map(Part::Records));
    parts.push(Part::Structure);
    parts.extend(collections.iter().map(Part::Indexes));

    let (keys, taken) = (RandomState::new(), AtomicUsize::new(0));
    let work = |db: &Db| -> Vec<Result<Finding>> {
        std::iter::from_fn(|| parts.get(taken.fetch_add(1, Relaxed))).map(|part| part.check(db, &keys)).collect()
    };
    let findings = thread::scope(|threads| {
        // Where no thread can be had, the others do its share.
        let spawned = twins.iter_mut().map(|twin| thread::Builder::new().spawn_scoped(threads, || work(twin.db())));
        let helpers: Vec<_> = spawned.flatten().collect();
        let mut findings = work(db);
        findings.extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|why| resume_unwind(why))));
        findings
    });
    conclude(findings, &collections)
}

impl Part<'_> {
    fn check(&self, db: &Db, keys: &RandomState) -> Result<Finding> {
        Ok(match self {
            Self::Chain => {
                let mut report = Report::default();
                let walked = Chain::walk(db, Head::before_the_first(), &mut report);
                if let Err(error) = walked.and_then(|chain| chain.conclude(db, &mut report)) {
                    report.problems.push(error.to_string());
                }
                Finding::Chain(report)
            }
            Self::Structure => Finding::Damage(db.structural_damage()?),
            Self::Records((id, collection)) => Finding::Tally(*id, indexes::implied(db, *id, collection, keys)?),
            Self::Indexes((id, collection)) => Finding::Tally(*id, indexes::held(db, *id, collection, keys)?),
        })
    }
}

fn conclude(findings: Vec<Result<Finding>>, collections: &[Known]) -> Report {
    let (mut report, mut tallies, mut faults) = (Report::default(), Vec::new(), Vec::new());
    for finding in findings {
        match finding {
            Ok(Finding::Chain(chain)) => report = chain,
            Ok(Finding::Damage(damage)) => faults.extend(damage.map(|why| format!("the database is damaged: {why}"))),
            Ok(Finding::Tally(id, sum)) => tallies.push((id, sum)),
            Err(error) => faults.push(error.to_string()),
        }
    }
    for (id, collection) in collections {
        let mut sums = tallies.iter().filter(|(of, _)| of == id);
        if sums.next().zip(sums.next()).is_some_and(|(one, other)| one != other) {
            let name = collection.name();
            report.fail(format!(
                "the indexes of `{name}` do not match its records; `witmoot verify --reindex` rebuilds them"
            ));
        }
    }
    faults.sort();
    faults.dedup();
    faults.into_iter().for_each(|fault| report.fail(fault));
    report
}
