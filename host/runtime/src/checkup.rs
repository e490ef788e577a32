//! For `witmoot doctor`: what would otherwise come out only on first use.

use crate::run::Run;
use crate::{Failure, Plugins};

impl Plugins<'_> {
    /// Compiles a plugin and links it to the host, as its first call would. It runs none of the plugin's code.
    pub fn link_now(&self, name: &str) -> Result<(), Failure> {
        let run = Run::new(self.host.clone(), self.operator.clone(), self.host.project.clone(), None);
        run.registry()?.plugin(name).map_or(Ok(()), |plugin| plugin?.prepare(&run))
    }
}
