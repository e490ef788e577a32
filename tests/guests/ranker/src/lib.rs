//! A plugin for tests of `embed`, `rank` and `usage`.

use witmoot_sdk::host::{embed, rank, store, usage};
use witmoot_sdk::serde_json::{Value, json};
use witmoot_sdk::{Collection, Result};

witmoot_sdk::plugin!(Ranker);
struct Ranker;

const NAME: &str = "notes";
const NOTES: Collection<Value> = Collection::new(NAME);

impl bindings::Guest for Ranker {
    fn put(notes: Vec<bindings::Note>) -> Result<()> {
        notes.iter().try_for_each(|note| NOTES.put(&note.key, &json!({ "text": note.text, "labels": note.labels })))
    }

    fn delete(key: String) -> Result<()> {
        store::delete(NAME, &key).map(drop)
    }

    fn erase(key: String) -> Result<()> {
        store::erase(&[store::RecordId { collection: NAME.into(), key }], "")
    }

    fn by_words(words: Vec<(String, f32)>, filter: rank::Filter, limit: u32) -> Result<String> {
        let words: Vec<_> = words.into_iter().map(|(text, weight)| rank::Word { text, weight }).collect();
        let rank::WordRanking { hits, records, frequencies } = rank::by_words(NAME, &words, &filter, limit)?;
        let hits: Vec<_> =
            hits.iter().map(|hit| json!({ "key": hit.key, "score": hit.score, "words": hit.words })).collect();
        Ok(json!({ "hits": hits, "records": records, "frequencies": frequencies }).to_string())
    }

    fn by_meaning(text: String, filter: rank::Filter, limit: u32) -> Result<String> {
        let rank::MeaningRanking { hits, model, mean, deviation, pending } =
            rank::by_meaning(NAME, &text, &filter, limit)?;
        let hits: Vec<_> = hits.iter().map(|hit| json!({ "key": hit.key, "score": hit.score })).collect();
        Ok(json!({ "hits": hits, "model": model, "mean": mean, "deviation": deviation, "pending": pending })
            .to_string())
    }

    fn count(filter: rank::Filter) -> Result<u32> {
        rank::count(NAME, &filter)
    }

    fn count_in_write() -> Result<u32> {
        Self::count(Vec::new())
    }

    fn embed(texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        embed::texts(&texts)
    }

    fn embed_only(texts: Vec<String>) -> Result<u32> {
        Ok(embed::texts(&texts)?.len() as u32)
    }

    fn touch(keys: Vec<String>) -> Result<()> {
        usage::touch(NAME, &keys)
    }

    fn last_touched(keys: Vec<String>) -> Result<Vec<Option<u64>>> {
        usage::last_touched(NAME, &keys)
    }
}
