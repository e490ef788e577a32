//! Whether the home and the cache can be used, and by this user alone.

use std::io;
use std::path::Path;

use witmoot_runtime::sandbox::quote;

use super::report::Finding;
use crate::platform::{have_one_owner, mode};
use crate::site::{Site, cache_dir};

const OTHERS_MAY_WRITE: u32 = 0o022;
const OTHERS_MAY_ENTER: u32 = 0o011;
/// Each is made closed, so it is safe even in a home that is not.
const PRIVATE: [&str; 8] = ["keys", "secrets", "system", "projects", "workspaces", "replaced", "denials", "past"];

pub(super) fn home(site: &Site) -> Finding {
    let home = site.home.path();
    let (shown, close) = (home.display(), format!("chmod go-rwx {}", quote(&home.to_string_lossy())));
    let allows = |path: &Path, bits: u32| path.metadata().is_ok_and(|found| mode(&found) & bits != 0);
    if let Err(error) = check_own(home) {
        Finding::failed(format!("{shown}: {error}"), "set WITMOOT_HOME to a folder of yours that you can write to")
    } else if !home.exists() {
        Finding::ok(format!("{shown} will be made by the first write"))
    } else if allows(home, OTHERS_MAY_WRITE) {
        Finding::failed(format!("other users can write to {shown}, and so grant themselves anything"), close)
    } else if !allows(home, OTHERS_MAY_ENTER) {
        Finding::ok(shown)
    } else if let Some(open) = PRIVATE.iter().find(|name| allows(&home.join(name), OTHERS_MAY_ENTER)) {
        Finding::failed(format!("other users can look into {shown}/{open}"), close)
    } else {
        Finding::warning(format!("other users can look into {shown}, though not at its stores or keys"), close)
    }
}

pub(super) fn cache() -> Finding {
    const SLOW: &str = "so every start compiles for some seconds";
    const FIX: &str = "set WITMOOT_CACHE_DIR to a folder that only you can write to";
    let Some(cache) = cache_dir() else { return Finding::warning(format!("there is no cache folder, {SLOW}"), FIX) };
    let shown = cache.display();
    if let Err(error) = check_own(&cache) {
        Finding::warning(format!("{shown} cannot be used, {SLOW}: {error}"), FIX)
    } else if cache.metadata().is_ok_and(|found| mode(&found) & OTHERS_MAY_WRITE != 0) {
        let fix = format!("delete {}, which may hold their code; it will be made anew", quote(&shown.to_string()));
        Finding::warning(format!("other users can write to {shown}, {SLOW}"), fix)
    } else {
        Finding::ok(shown)
    }
}

/// Writes a file that has no name, in the folder or in the nearest above that exists.
fn check_own(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    let own = tempfile::tempfile_in(nearest)?.metadata()?;
    if nearest == folder && !have_one_owner(&folder.metadata()?, &own) {
        return Err(io::Error::other("it belongs to another user"));
    }
    Ok(())
}
