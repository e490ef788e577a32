//! `plugin dev`.

use anyhow::{Result, anyhow, ensure};
use witmoot_authoring::{Project, Watch};

use super::package::Packed;
use crate::commands::manage::{self, Consent};
use crate::site::Site;
use crate::terminal::{Unconfirmed, note, say};

/// Runs until it is interrupted. Whoever can edit the project decides what each build asks for, so
/// `yes` answers for the first alone, and the name may not change.
pub(super) fn run(site: &Site, project: &Project, yes: bool) -> Result<()> {
    let mut watch = Watch::new(project);
    let mut installed = None;
    match Packed::build(project) {
        Ok(packed) => installed = Some(install(site, packed, yes)?),
        // Carrying on would leave nothing for the approval to be about.
        Err(error) if yes => return Err(error),
        Err(error) => note(&format!("error: {error:#}")),
    }
    loop {
        say(&format!("Watching {} for changes; press Ctrl-C to stop", project.dir().display()))?;
        watch.wait();
        match reload(site, project, installed.as_ref()) {
            Ok(packed) => installed = Some(packed),
            Err(error) => {
                note(&format!("error: {error:#}"));
                if let Some(packed) = &installed {
                    say(&format!("The last good build of {} is still installed", packed.name()))?;
                }
            }
        }
    }
}

fn reload(site: &Site, project: &Project, installed: Option<&Packed>) -> Result<Packed> {
    let packed = Packed::build(project)?;
    if let Some(installed) = installed {
        let (old, new) = (installed.name(), packed.name());
        ensure!(old == new, "`{old}` has been renamed `{new}`; start `witmoot plugin dev` again to install that");
        if installed.bytes == packed.bytes {
            say(&format!("{new} is unchanged"))?;
            return Ok(packed);
        }
    }
    install(site, packed, false).map_err(|error| match error.downcast::<Unconfirmed>() {
        Ok(_) => anyhow!("this build needs approval, and there is no terminal; start `witmoot plugin dev --yes` again"),
        Err(other) => other,
    })
}

fn install(site: &Site, packed: Packed, yes: bool) -> Result<Packed> {
    manage::install(site, packed.bytes.clone(), Consent { allow_unsigned: true, yes })?;
    Ok(packed)
}
