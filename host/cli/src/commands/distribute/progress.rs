//! A progress bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use witmoot_distribution::{Client, Options};

/// Runs `transfer`. The bar appears with the package's first bytes, and is gone before anything else is printed.
pub(crate) fn shown<T>(verb: &'static str, transfer: impl FnOnce(&Client) -> Result<T>) -> Result<T> {
    let (mut options, bar) = (Options::from_environment()?, Arc::new(OnceLock::new()));
    if io::stderr().is_terminal() {
        let bar = bar.clone();
        let sized = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec}")?;
        let endless = ProgressStyle::with_template("{msg} {bytes} {bytes_per_sec}")?;
        options.progress = Some(Arc::new(move |moved, total| {
            let start = || match total {
                Some(total) => ProgressBar::new(total).with_style(sized.clone()).with_message(verb),
                None => ProgressBar::no_length().with_style(endless.clone()).with_message(verb),
            };
            bar.get_or_init(start).set_position(moved);
        }));
    }
    let outcome = transfer(&Client::new(options));
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    outcome
}
