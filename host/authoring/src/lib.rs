//! New plugin projects, and building them. Nothing here installs or runs a plugin.

mod cargo;
mod embedded;
mod project;
mod scaffold;
mod watch;

pub use cargo::build_rust;
pub use embedded::{SCRIPT_GLOBALS, own_wit};
pub use project::{Language, Project};
pub use scaffold::create;
pub use watch::Watch;
