use super::wit::log::{self, Level};
use crate::guest::Guest;

impl log::Host for Guest {
    fn write(&mut self, level: Level, message: String) -> wasmtime::Result<()> {
        Ok(self.log(level, &message)?)
    }
}
