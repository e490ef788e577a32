//! The exported functions. No summary quotes a memory, so the ledger has no second copy to erase.

use crate::api::{
    Block, Changed, ClearRequest, ContextRequest, Entry, ForgetRequest, Guest, Key, MemoryFilter, MemoryPage,
    NearDuplicate, NewMemory, RecallRequest, Recalled, ReflectRequest, Reflection, Stored, StoredMany,
    SupersedeRequest, Swept, Totals,
};
use crate::intake::Intake;
use crate::memory::Memory;
use crate::scope::Viewer;
use crate::{Plugin, changes, context, forget, limits, listing, recall, reflect, sweep, working};
use witmoot_sdk::{Error, Result, ledger};

impl Guest for Plugin {
    fn store(item: NewMemory) -> Result<Stored> {
        let viewer = Viewer::current();
        let mut intake = Intake::new(&viewer);
        let stored = intake.add(item)?;
        ledger::summarize(&format!("{} memory {}", if stored.merged { "Renewed" } else { "Stored" }, stored.id));
        Ok(Stored { evicted: intake.finish()?, ..stored })
    }

    fn store_many(items: Vec<NewMemory>) -> Result<StoredMany> {
        if items.len() > limits::ITEMS_PER_CALL {
            let (count, most) = (items.len(), limits::ITEMS_PER_CALL);
            return Err(Error::invalid_argument(format!(
                "items has {count} memories. Send at most {most} in one call."
            )));
        }
        let viewer = Viewer::current();
        let mut intake = Intake::new(&viewer);
        let mut all = StoredMany { ids: Vec::new(), merged: 0, near_duplicates: Vec::new(), evicted: Vec::new() };
        for (index, item) in items.into_iter().enumerate() {
            let stored = intake.add(item).map_err(|Error { code, message }| Error {
                code,
                message: format!("items[{index}]: {message} None of the items was stored."),
            })?;
            all.merged += u32::from(stored.merged);
            all.near_duplicates.extend(stored.near_duplicate_of.map(|of| NearDuplicate { id: stored.id.clone(), of }));
            all.ids.push(stored.id);
        }
        summarize("Stored", all.ids.len());
        Ok(StoredMany { evicted: intake.finish()?, ..all })
    }

    fn recall(request: RecallRequest) -> Result<Recalled> {
        recall::recall(&Viewer::current(), request)
    }

    fn context(request: ContextRequest) -> Result<Block> {
        context::block(&Viewer::current(), request)
    }

    fn get(id: String) -> Result<Entry> {
        Memory::visible(&Viewer::current(), &id).map(Memory::entry)
    }

    fn list(filter: MemoryFilter) -> Result<MemoryPage> {
        listing::list(&Viewer::current(), filter)
    }

    fn invalidate(id: String, reason: Option<String>) -> Result<Entry> {
        change("Invalidated", &id, |_, memory| changes::invalidate(memory, reason))
    }

    fn supersede(request: SupersedeRequest) -> Result<Entry> {
        let old = request.id.clone();
        let new = changes::supersede(&Viewer::current(), request)?;
        ledger::summarize(&format!("Superseded memory {old} by {}", new.id));
        Ok(new.entry())
    }

    fn forget(request: ForgetRequest) -> Result<Changed> {
        let key = request.key.clone();
        Ok(changed(forget::forget(&Viewer::current(), request)?, key))
    }

    fn archive(id: String) -> Result<Entry> {
        change("Archived", &id, |_, memory| changes::archive(memory))
    }

    fn restore(id: String) -> Result<Entry> {
        change("Restored", &id, changes::restore)
    }

    fn sweep(idle_days: Option<f64>) -> Result<Swept> {
        let swept = sweep::whole(&Viewer::current(), idle_days)?;
        summarize("Archived", swept.archived as usize);
        summarize("Expired", swept.expired as usize);
        Ok(swept)
    }

    fn share(id: String, shared: Option<bool>, shared_with: Option<Vec<String>>) -> Result<Entry> {
        change("Changed who sees", &id, |_, memory| changes::share(memory, shared, shared_with))
    }

    fn promote(id: Option<String>, key: Option<Key>) -> Result<Changed> {
        let ids = working::promote(&Viewer::current(), id, key.clone())?;
        summarize("Promoted", ids.len());
        Ok(changed(ids, key))
    }

    fn clear(request: ClearRequest) -> Result<Changed> {
        let ids = working::clear(&Viewer::current(), request.key.clone())?;
        summarize("Cleared", ids.len());
        Ok(changed(ids, Some(request.key)))
    }

    fn reflect(request: ReflectRequest) -> Result<Reflection> {
        let reflection = reflect::reflect(&Viewer::current(), request)?;
        summarize(&format!("Drew from session {}", reflection.session_id), reflection.memories.len());
        Ok(reflection)
    }

    fn stats(key: Option<Key>) -> Result<Totals> {
        listing::stats(&Viewer::current(), key)
    }
}

pub(crate) fn counted(count: usize) -> String {
    format!("{count} {}", if count == 1 { "memory" } else { "memories" })
}

fn changed(ids: Vec<String>, key: Option<Key>) -> Changed {
    Changed { note: key.filter(|_| ids.is_empty()).and_then(|key| recall::joined(key.hints())), ids }
}

fn summarize(deed: &str, count: usize) {
    if count > 0 {
        ledger::summarize(&format!("{deed} {}", counted(count)));
    }
}

fn change(deed: &str, id: &str, apply: impl FnOnce(&Viewer, &mut Memory) -> Result<()>) -> Result<Entry> {
    let viewer = Viewer::current();
    let mut memory = Memory::owned(&viewer, id)?;
    apply(&viewer, &mut memory)?;
    ledger::summarize(&format!("{deed} memory {id}"));
    Ok(memory.entry())
}
