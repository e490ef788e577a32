use std::sync::Arc;

use witmoot_store::{self as store, Collection, Records, Transaction};

use super::Answered;
use super::policy::Use;
use super::wit::store as wit;
use crate::Failure;
use crate::approvals::REQUESTS;
use crate::dispatch::Call;
use crate::failure::{code, excerpt};
use crate::scope::Scope;

const MAX_REASON_CHARS: usize = 1_000;

impl wit::Host for Call {
    fn get(&mut self, collection: String, key: String) -> Answered<Option<wit::Row>> {
        let row = self.read(&collection, |mut records, collection| records.get(collection, &key));
        self.answer(row.map(|row| row.map(Into::into)))
    }

    async fn put(&mut self, collection: String, key: String, body: String) -> Answered<()> {
        if self.run.disclosed.appear_in(&key) || self.run.disclosed.appear_in(&body) {
            return self.answer(Err(Failure::new(code::DENIED, "the record holds a secret, which may not be stored")));
        }
        self.answer(self.write(&collection, |transaction, collection| transaction.put(collection, &key, &body)).await)
    }

    async fn delete(&mut self, collection: String, key: String) -> Answered<bool> {
        self.answer(self.write(&collection, |transaction, collection| transaction.delete(collection, &key)).await)
    }

    fn query(&mut self, range: wit::Range, paging: wit::Paging) -> Answered<wit::Page> {
        let wit::Paging { descending, after, offset, limit } = paging;
        let ((collection, range), paging) = (split(range), store::Paging { descending, after, offset, limit });
        let page = self.read(&collection, |mut records, collection| records.query(collection, &range, &paging));
        self.answer(
            page.map(|page| wit::Page { rows: page.rows.into_iter().map(Into::into).collect(), next: page.next }),
        )
    }

    fn count(&mut self, range: wit::Range) -> Answered<u64> {
        let (collection, range) = split(range);
        self.answer(self.read(&collection, |mut records, collection| records.count(collection, &range)))
    }

    fn search(
        &mut self,
        collection: String,
        text: String,
        matching: wit::Matching,
        offset: u32,
        limit: u32,
    ) -> Answered<Vec<wit::Hit>> {
        let matching = match matching {
            wit::Matching::All => store::Matching::All,
            wit::Matching::Any => store::Matching::Any,
        };
        let search = store::Search { text: &text, matching, offset, limit };
        let hits =
            self.collection(&collection).and_then(|collection| Ok(self.reading()?.search(collection, &search)?));
        let hit = |hit: store::Hit| wit::Hit { row: hit.row.into(), score: hit.score };
        self.answer(hits.map(|hits| hits.into_iter().map(hit).collect()))
    }

    fn erase(&mut self, records: Vec<wit::RecordId>, reason: String) -> Answered<()> {
        self.answer(erase(self, &records, reason))
    }
}

fn erase(call: &Call, records: &[wit::RecordId], reason: String) -> Result<(), Failure> {
    call.may(Use::Erase)?;
    let records = records.iter().map(|record| Ok((call.collection(&record.collection)?, &*record.key)));
    let records = records.collect::<Result<Vec<_>, Failure>>()?;
    call.run.sync()?;
    let Some(store) = call.run.existing_store()?.filter(|_| !records.is_empty()) else { return Ok(()) };
    let reason = excerpt(call.run.disclosed.mask(reason).trim(), MAX_REASON_CHARS);
    let (plugin, colon) = (call.target.plugin.name(), if reason.is_empty() { "" } else { ": " });
    let draft = call.run.draft(call.place.steps.clone(), format!("Erased records of {plugin}{colon}{reason}"));
    let erase = || {
        // The approvals of the calls that wrote them hold their text too.
        let approvals = store.snapshot()?.written_with(&records, &REQUESTS)?;
        let approvals = approvals.iter().map(|id| (&*REQUESTS, &**id));
        store.erase(&records.iter().copied().chain(approvals).collect::<Vec<_>>(), draft)
    };
    call.run.upkeep(|| call.run.in_turn(erase))
}

impl Call {
    fn read<T>(&self, name: &str, read: impl Fn(Records, &Collection) -> store::Result<T>) -> Result<T, Failure> {
        let collection = self.collection(name)?;
        Ok(self.reading()?.read(collection, |records| read(records, collection))?)
    }

    pub(super) fn reading(&self) -> Result<Arc<Scope>, Failure> {
        self.place.scope.clone().map_or_else(|| self.run.sync().map(|()| Scope::reading(&self.run)), Ok)
    }

    async fn write<T>(
        &self,
        name: &str,
        write: impl Fn(&mut Transaction, &Collection) -> store::Result<T>,
    ) -> Result<T, Failure> {
        self.may(Use::WriteStore)?;
        let collection = self.collection(name)?;
        let write_in = |scope: &Scope| Ok(scope.write(collection, |transaction| write(transaction, collection))?);
        match &self.place.scope {
            Some(scope) => write_in(scope),
            None => Scope::transact(&self.run, &self.place.steps, |scope| std::future::ready(write_in(&scope))).await,
        }
    }

    /// A plugin can name only its own collections.
    pub(super) fn collection(&self, name: &str) -> Result<&Collection, Failure> {
        self.target.plugin.collections.get(name).ok_or_else(|| {
            let name = excerpt(name, 64);
            Failure::new(code::DENIED, format!("the plugin's manifest would need [collections.{name}] to use {name:?}"))
        })
    }
}

fn split(range: wit::Range) -> (String, store::Range) {
    let wit::Range { collection, index, equals, min, max, prefix } = range;
    let value = |value| match value {
        wit::Value::Flag(flag) => store::Value::Flag(flag),
        wit::Value::Number(number) => store::Value::Number(number),
        wit::Value::Text(text) => store::Value::Text(text),
    };
    let equals = equals.into_iter().map(value).collect();
    (collection, store::Range { index, equals, min: min.map(value), max: max.map(value), prefix })
}

impl From<store::Row> for wit::Row {
    fn from(store::Row { key, body, seq, redacted }: store::Row) -> Self {
        Self { key, body, seq, redacted }
    }
}
