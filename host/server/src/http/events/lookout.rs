//! Another process's commit sends no signal, so one task looks at each ledger that has readers, and shares what it
//! finds. However many readers are up to date, they cost the store nothing more.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use witmoot_runtime::{Failure, Ledger, Position, Recorded, Sequel};

const LOOK_EVERY: Duration = Duration::from_millis(20);
const OUTAGE_PAUSE: Duration = Duration::from_millis(500);
/// Readers that are catching up leave the store's other connections to the runs.
const MAX_READS: usize = 2;

/// The entries that were found last. None at all means that the ledger has diverged.
pub(super) type News = Arc<Vec<Recorded>>;

pub(super) struct Lookouts {
    by_project: Mutex<HashMap<PathBuf, watch::Sender<News>>>,
    reads: Semaphore,
}

impl Default for Lookouts {
    fn default() -> Self {
        Self { by_project: Mutex::default(), reads: Semaphore::new(MAX_READS) }
    }
}

impl Lookouts {
    /// `end` is where the ledger ended a moment ago.
    pub(super) fn subscribe(self: &Arc<Self>, ledger: &Ledger, end: &Position) -> watch::Receiver<News> {
        let mut by_project = self.by_project.lock();
        let news = by_project.entry(ledger.project().dir.clone()).or_insert_with(|| {
            let news = watch::Sender::default();
            tokio::spawn(self.clone().look_out(ledger.clone(), end.clone(), news.clone()));
            news
        });
        news.subscribe()
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        ledger: &Ledger,
        read: impl FnOnce(&Ledger) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, String> {
        let (_turn, ledger) = (self.reads.acquire().await, ledger.clone());
        let outcome = tokio::task::spawn_blocking(move || read(&ledger).map_err(|failure| failure.to_string())).await;
        outcome.unwrap_or_else(|_| Err("Witmoot itself failed; its standard error says why".into()))
    }

    /// None, after a pause, if the store cannot be read now.
    pub(super) async fn after(&self, ledger: &Ledger, position: &Position) -> Option<Sequel> {
        let position = position.clone();
        let sequel = self.read(ledger, move |ledger| ledger.after(&position)).await;
        if let Err(why) = &sequel {
            tracing::debug!("cannot follow the ledger of {}: {why}", ledger.project().name);
            tokio::time::sleep(OUTAGE_PAUSE).await;
        }
        sequel.ok()
    }

    async fn look_out(self: Arc<Self>, ledger: Ledger, mut position: Position, news: watch::Sender<News>) {
        while self.is_wanted(&ledger, &news) {
            match self.after(&ledger, &position).await {
                Some(Sequel::Entries(entries)) if !entries.is_empty() => {
                    position = entries.last().map_or(position, Position::at);
                    news.send_replace(Arc::new(entries));
                }
                Some(Sequel::Diverged(end)) => {
                    position = end;
                    news.send_replace(News::default());
                }
                _ => tokio::time::sleep(LOOK_EVERY).await,
            }
        }
    }

    /// Under the lock, so that nobody subscribes to a lookout that is leaving.
    fn is_wanted(&self, ledger: &Ledger, news: &watch::Sender<News>) -> bool {
        let mut by_project = self.by_project.lock();
        if news.is_closed() {
            by_project.remove(&ledger.project().dir);
        }
        !news.is_closed()
    }
}
