use super::wit::ledger;
use crate::dispatch::Call;

impl ledger::Host for Call {
    fn summarize(&mut self, text: String) -> wasmtime::Result<()> {
        // Outside a transaction there is no entry to describe.
        if let Some(scope) = &self.place.scope {
            scope.summarize(&self.run.disclosed.mask(text));
        }
        Ok(())
    }
}
