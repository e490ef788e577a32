//! Drives the real `witmoot` binary. `./just test` builds the components that some of these install.

mod dispatch;
mod durability;
mod harness;
mod ledger;
mod limits;
mod places;
mod plugins;
mod scripts;
mod thoughts;
mod values;
mod weather;
