//! `store copy`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use witmoot_runtime::{Home, Project, Storage};
use witmoot_store::{Database, Endpoint};

use crate::site::Site;
use crate::storage::HOME;
use crate::terminal::{self, count, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Copy a project, entry for entry, to where it has no entries yet, and verify the copy
    Copy {
        /// A postgres:// URL, a store's folder, or `home` for the home's own store
        from: String,
        /// The same
        to: String,
        /// Copy the store of what spans projects instead, with the installed plugins
        #[arg(long)]
        system: bool,
    },
}

/// One end of a copy.
struct End {
    home: Home,
    /// The folder that was named, if one was.
    folder: Option<PathBuf>,
}

pub(crate) fn run(site: &Site, Command::Copy { from, to, system }: Command) -> Result<()> {
    let (from, to) = (End::new(site, &from).context("FROM")?, End::new(site, &to).context("TO")?);
    let project =
        if system { site.home.system() } else { Site { home: from.home.clone(), ..site.clone() }.project()? };
    let (original, copy) = (from.place_of(&project), to.place_of(&project));
    let (name, source) = (&project.name, from.home.store_address(&original));

    let store = from.home.existing_store(&original)?;
    let store = store.with_context(|| {
        format!(
            "the project {name} has no store in {source}; FROM is `{HOME}`, a URL or a store's folder, and --project \
             names the project, as in `witmoot store copy {HOME} URL --project shop`"
        )
    })?;
    let packages = || if system { from.packages().copy_packages_to(&to.packages()) } else { Ok(()) };
    let report = store.copy_to(&to.home.location(&copy), &to.home.witness_of(&copy), packages);
    let report = report.with_context(|| format!("cannot copy {name}"))?;
    // Opening it notes the project's folder there.
    to.home.open_store(&copy)?;

    let (entries, target) = (count(report.entries, "entry", "entries"), to.home.store_address(&copy));
    say(&format!("Copied {entries} of {name} from {source} to {target}"))?;
    say(&format!("The copy verifies, and its chain ends in {}.", report.head))?;
    if store.head()?.seq > report.entries {
        terminal::note("warning: the original has been written to since, and the copy lacks those entries");
    }
    let has_system = |end: &End| end.home.has_store(&end.home.system());
    if from.folder.is_none() && to.folder.is_none() && has_system(&from)? && !has_system(&to)? {
        terminal::note(
            "warning: tokens, plugins and grants have stayed behind, so a server on the copy asks for no token; \
             run this again with --system before you make any there",
        );
    }
    Ok(())
}

impl End {
    /// No error repeats the text, which may hold a password.
    fn new(site: &Site, text: &str) -> Result<Self> {
        let home = site.home.clone().with_storage(Storage::Folders);
        if Endpoint::is_url(text) {
            return Ok(Self { home: home.with_storage(Storage::Postgres(Database::new(text)?)), folder: None });
        }
        let is_address = text.contains("://") || text.contains("password=") || text.starts_with("postgres:");
        ensure!(
            !is_address && !matches!(text, "" | "memory"),
            "give a URL that starts with postgres://, a store's folder, or `{HOME}`"
        );
        Ok(Self { home, folder: (text != HOME).then(|| std::path::absolute(text)).transpose()? })
    }

    fn place_of(&self, project: &Project) -> Project {
        Project { dir: self.folder.clone().unwrap_or_else(|| project.dir.clone()), ..project.clone() }
    }

    /// A home has them beside its `system` folder. Any other folder has them inside it.
    fn packages(&self) -> Home {
        let holder =
            |folder: &Path| folder.parent().filter(|_| folder.ends_with("system")).unwrap_or(folder).to_owned();
        self.folder.as_deref().map_or_else(|| self.home.clone(), |folder| Home::new(holder(folder)))
    }
}
