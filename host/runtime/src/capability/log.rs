use super::wit::log::{self, Level};
use crate::guest::Guest;

impl log::Host for Guest {
    fn write(&mut self, level: Level, message: String) -> wasmtime::Result<()> {
        let level = match level {
            Level::Debug => "[debug] ",
            Level::Info => "",
            Level::Warn => "[warn] ",
            Level::Error => "[error] ",
        };
        Ok(self.log(level, &message)?)
    }
}
