pub(crate) mod ledger;
pub(crate) mod plugin;
pub(crate) mod projects;
pub(crate) mod run;
pub(crate) mod serve;
mod timeline;
