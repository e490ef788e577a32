//! Drives the real `witmoot` binary. `./just test` builds the components that some of these install.

mod authoring;
mod dispatch;
mod distribution;
mod docs;
mod durability;
mod grants;
mod harness;
mod http_server;
mod hub;
mod importing;
mod javascript;
mod knowledge;
mod ledger;
mod limits;
mod network;
mod notebook;
mod places;
mod plugins;
mod sandbox;
mod scripts;
mod thoughtbox;
mod thoughts;
mod trust;
mod values;
mod weather;
