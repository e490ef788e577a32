//! The commands of a plugin's author.

mod dev;
mod package;
mod test;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Subcommand, ValueEnum};
use witmoot_authoring::{Language, Project};
use witmoot_catalog::fold;
use witmoot_runtime::Plugins;

use self::package::Packed;
use crate::input;
use crate::site::{BUILT_IN, Site};
use crate::terminal::{note, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start a plugin project
    New {
        /// Lower-case words joined by hyphens, such as my-plugin
        name: String,
        #[arg(long, default_value = "rust")]
        lang: Lang,
        /// The folder to make, or an empty one [default: ./NAME]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Compile a project, and pack it into one plugin file
    Build {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// [default: DIR/NAME.wasm]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Build a project, and run the scripts in its tests folder against a throwaway store
    Test(test::Args),
    /// Build and install a project, unsigned, and do so again on each save
    Dev {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Approve the permissions that it has now without being asked; any that it gains are asked for
        #[arg(long, short)]
        yes: bool,
    },
    /// Join a component, its manifest and its WIT into one plugin file
    Pack {
        component: PathBuf,
        #[arg(long, default_value = "plugin.toml", value_name = "FILE")]
        manifest: PathBuf,
        /// WIT source, for its doc comments; may be repeated
        #[arg(long, value_name = "DIR")]
        wit: Vec<PathBuf>,
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Lang {
    Rust,
    #[value(alias = "javascript")]
    Js,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    match command {
        Command::New { name, lang, dir } => new(&name, lang, dir.as_deref().unwrap_or(Path::new(&name))),
        Command::Build { dir, output } => {
            let packed = Packed::build(&Project::open(&dir)?)?;
            packed.save(&output.unwrap_or_else(|| dir.join(format!("{}.wasm", packed.name()))))
        }
        Command::Test(args) => test::run(site, args),
        Command::Dev { dir, yes } => dev::run(site, &Project::open(&dir)?, yes),
        Command::Pack { component, manifest, wit, output } => {
            let bytes = input::read(&component, Plugins::MAX_PACKAGE_BYTES)?;
            let packed = Packed::new(&component, &bytes, &manifest, &wit)?;
            if !wit.is_empty() && packed.description.operations.iter().all(|it| it.function.docs.is_empty()) {
                note("warning: --wit has a doc comment for none of the component's functions; is it the right folder?");
            }
            packed.save(&output)
        }
    }
}

fn new(name: &str, lang: Lang, dir: &Path) -> Result<()> {
    let is_taken = BUILT_IN.iter().any(|plugin| fold(plugin.name) == fold(name));
    ensure!(!is_taken, "the name `{name}` is reserved for a built-in plugin; choose another");
    let language = match lang {
        Lang::Rust => Language::Rust,
        Lang::Js => Language::JavaScript,
    };
    let hello = witmoot_authoring::create(dir, name, language)?;
    Ok(say(&format!(
        "Made {name} in {}. In that folder:\n\n  \
         witmoot plugin test\n  \
         witmoot plugin build\n  \
         witmoot plugin install {name}.wasm --allow-unsigned\n  \
         witmoot call {hello} '{{\"name\": \"Ada\"}}'\n\n\
         Then run `witmoot plugin dev`, which installs it again on each save.",
        dir.display()
    ))?)
}
