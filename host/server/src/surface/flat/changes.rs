//! Notices when a caller's tools change, whichever process changed them.

use std::time::Duration;

use witmoot_runtime::{Caller, Host};

use super::{tools, with_catalog};

const POLL: Duration = Duration::from_millis(500);

/// Goes on until `tell` says that nobody listens. A catalog that cannot be read now is read the next time.
pub(crate) async fn tell_changes<Told: Future<Output = bool>>(host: Host, caller: Caller, tell: impl Fn() -> Told) {
    let (mut seen_version, mut seen_tools) = (None, None);
    loop {
        if let Ok(version) = with_catalog(&host, Host::catalog_version).await
            && seen_version.as_ref() != Some(&version)
            && let Ok(tools) = tools(&host, &caller).await
        {
            if seen_tools.is_some_and(|seen| seen != tools) && !tell().await {
                return;
            }
            (seen_version, seen_tools) = (Some(version), Some(tools));
        }
        tokio::time::sleep(POLL).await;
    }
}
