use std::sync::Arc;
use std::time::Instant;

use witmoot_embed::Quantised;
use witmoot_store::{Collection, Store};

use super::Answered;
use super::policy::Use;
use super::wit::rank::{self, MeaningRanking, Word, WordRanking};
use super::wit::usage;
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;
use crate::rank::{Filter, Index};

/// A hit has a bit for each.
const MAX_WORDS: usize = 64;
const MAX_HITS: usize = 1_000;
const MAX_KEYS: usize = 1_000;
/// Each list is one more pass over the records, and a filter is kept for a while.
const MAX_FILTER_LISTS: usize = 256;
const MAX_FILTER_LABELS: usize = 4_096;
const MAX_TEXT_BYTES: usize = 1 << 20;

impl rank::Host for Call {
    fn by_words(&mut self, collection: String, words: Vec<Word>, filter: Filter, limit: u32) -> Answered<WordRanking> {
        self.answer(by_words(self, &collection, &words, &filter, limit as usize))
    }

    async fn by_meaning(
        &mut self,
        collection: String,
        text: String,
        filter: Filter,
        limit: u32,
    ) -> Answered<MeaningRanking> {
        self.answer(by_meaning(self, &collection, text, Arc::new(filter), limit as usize).await)
    }

    fn count(&mut self, collection: String, filter: Filter) -> Answered<u32> {
        let count = |found: Option<Arc<Index>>| found.map_or(Ok(0), |index| Ok(index.count(&filter)?));
        self.answer(index(self, &collection, &filter).and_then(count))
    }
}

impl usage::Host for Call {
    fn touch(&mut self, collection: String, keys: Vec<String>) -> Answered<()> {
        let host = &self.run.host;
        self.answer(used(self, &collection, &keys).map(|found| {
            if let Some((store, collection)) = found.filter(|_| self.run.looks_back_to().is_none()) {
                host.ranking.usage.touch(&host.threads, store, collection, keys);
            }
        }))
    }

    fn last_touched(&mut self, collection: String, keys: Vec<String>) -> Answered<Vec<Option<u64>>> {
        self.answer(used(self, &collection, &keys).and_then(|found| match found {
            Some((store, collection)) => Ok(self.reading()?.read(collection, |mut records| {
                self.run.host.ranking.usage.last_touched(store, &mut records, collection, &keys)
            })?),
            None => Ok(vec![None; keys.len()]),
        }))
    }
}

fn by_words(call: &Call, name: &str, words: &[Word], filter: &Filter, limit: usize) -> Result<WordRanking, Failure> {
    at_most(MAX_WORDS, "words", words.len())?;
    at_most(MAX_TEXT_BYTES, "bytes of words", words.iter().map(|word| word.text.len()).sum())?;
    at_most(MAX_HITS, "hits", limit)?;
    if words.iter().any(|word| !word.weight.is_finite()) {
        return Err(Failure::new(code::INVALID_ARGUMENT, "a word's weight must be a finite number"));
    }
    needs_fields(name, "text", &declared(call, name)?.text)?;
    match index(call, name, filter)? {
        Some(index) => Ok(index.by_words(words, filter, limit)?),
        None => Ok(WordRanking { hits: Vec::new(), records: 0, frequencies: vec![0; words.len()] }),
    }
}

async fn by_meaning(
    call: &Call,
    name: &str,
    text: String,
    filter: Arc<Filter>,
    limit: usize,
) -> Result<MeaningRanking, Failure> {
    at_most(MAX_HITS, "hits", limit)?;
    needs_fields(name, "embed", &declared(call, name)?.embed)?;
    let (index, model) = (index(call, name, &filter)?, call.loaded_embedding_model()?);
    let Some(index) = index else {
        return Ok(MeaningRanking {
            hits: Vec::new(),
            model: model.name().into(),
            mean: 0.0,
            deviation: 0.0,
            pending: 0,
        });
    };
    let (began, text) = (Instant::now(), call.run.disclosed.mask(text));
    let give_up_at = began + call.run.deadline().saturating_duration_since(began) / 2;
    let query = Quantised::new(&call.ask_embedding_model(&model, give_up_at, move |model| model.query(&text)).await?);
    let (embedder, mut can_wait) = (&call.run.host.ranking.embedder, true);
    loop {
        if let Some(ranking) = index.by_meaning(&model, &query, &filter, limit, can_wait)? {
            return Ok(ranking);
        }
        call.run.check()?;
        let is_still_chosen = embedder.model().is_ok_and(|now| now.identity() == model.identity());
        can_wait =
            is_still_chosen && Instant::now() < give_up_at && index.await_vectors(embedder, &filter, began).await;
    }
}

/// None if there is no store yet.
fn index(call: &Call, name: &str, filter: &Filter) -> Result<Option<Arc<Index>>, Failure> {
    call.may(Use::Rank)?;
    at_most(MAX_FILTER_LISTS, "lists in a filter", filter.len())?;
    at_most(MAX_FILTER_LABELS, "labels in a filter", filter.iter().map(Vec::len).sum())?;
    at_most(MAX_TEXT_BYTES, "bytes in a filter", filter.iter().flatten().map(String::len).sum())?;
    let declared = declared(call, name)?;
    if !filter.is_empty() {
        needs_fields(name, "labels", &declared.labels)?;
    }
    call.run.sync()?;
    let Some((store, collection)) = ready(call, name)? else { return Ok(None) };
    let index = call.run.host.ranking.index(store, collection, declared);
    if !index.is_built() {
        call.run.upkeep(|| Ok(index.count(filter)?))?;
    }
    Ok(Some(index))
}

fn used<'a>(call: &'a Call, name: &str, keys: &[String]) -> Result<Option<(&'a Arc<Store>, &'a Collection)>, Failure> {
    call.may(Use::Usage)?;
    at_most(MAX_KEYS, "keys", keys.len())?;
    at_most(MAX_KEYS << 10, "bytes of keys", keys.iter().map(String::len).sum())?;
    ready(call, name)
}

/// A read through the call's own scope first brings about any migration or new definition that is due.
fn ready<'a>(call: &'a Call, name: &str) -> Result<Option<(&'a Arc<Store>, &'a Collection)>, Failure> {
    let collection = call.collection(name)?;
    let Some(store) = call.run.existing_store()? else { return Ok(None) };
    call.reading()?.read(collection, |mut records| records.get(collection, "-"))?;
    Ok(Some((store, collection)))
}

fn declared<'a>(call: &'a Call, name: &str) -> Result<&'a witmoot_catalog::Collection, Failure> {
    call.collection(name).map(|_| &call.target.plugin.description.manifest.collections[name])
}

fn needs_fields(collection: &str, kind: &str, fields: &[String]) -> Result<(), Failure> {
    if fields.is_empty() {
        let message = format!("the plugin's manifest would need `{kind} = [...]` under [collections.{collection}]");
        return Err(Failure::new(code::INVALID_ARGUMENT, message));
    }
    Ok(())
}

fn at_most(limit: usize, what: &str, count: usize) -> Result<(), Failure> {
    if count > limit {
        return Err(Failure::new(
            code::INVALID_ARGUMENT,
            format!("there may be at most {limit} {what}, and there are {count}"),
        ));
    }
    Ok(())
}
