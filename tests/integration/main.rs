//! Drives the real `witmoot` binary. `./just test` builds the components that some of these install.

mod authoring;
mod capabilities;
mod dispatch;
mod distribution;
mod docs;
mod durability;
mod grants;
mod harness;
mod http_server;
mod javascript;
mod ledger;
mod limits;
mod network;
mod places;
mod plugins;
mod sandbox;
mod scripts;
mod thoughts;
mod trust;
mod values;
mod weather;
