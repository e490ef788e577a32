use super::wit::settings;
use crate::dispatch::Call;

impl settings::Host for Call {
    fn get(&mut self, name: String) -> wasmtime::Result<Option<String>> {
        Ok(self.target.plugin.settings.get(&name).cloned())
    }
}
