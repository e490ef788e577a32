//! Drives the real `witmoot` binary. `./just test` builds the components that some of these install.

mod harness;
mod thoughts;
mod weather;
