//! `model`: the embedding models that run in process.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use indicatif::DecimalBytes;
use witmoot_distribution::Hub;
use witmoot_embed::{Embedder, Pulled, Settings, Shelf};

use super::distribute::progress;
use crate::site::Site;
use crate::terminal::{self, say};

/// Of a name that has none.
const USUAL_OWNER: &str = "sentence-transformers";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Download an embedding model from Hugging Face, or copy one from a folder, and use it
    Pull {
        /// Such as all-MiniLM-L6-v2 (English, 91 MB), paraphrase-multilingual-MiniLM-L12-v2 (480 MB), OWNER/NAME or ./FOLDER
        #[arg(value_name = "NAME|FOLDER")]
        source: String,
        /// What to call a model from a folder [default: the folder's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the models that have been pulled, and say which is in use
    List {
        #[arg(long)]
        json: bool,
    },
    /// Use a model that has been pulled; records are then embedded again, in the background
    Use { name: String },
    /// Delete a model's files
    Remove { name: String },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let settings: Settings = site.config.section("embed")?;
    let embedder = site.home.embedder(settings.clone())?;
    let shelf = embedder.shelf();
    match command {
        Command::Pull { source, name } => {
            let model = pull(shelf, &source, name).with_context(|| format!("cannot pull {source}"))?;
            say(&format!("Pulled {} ({})", model.name, DecimalBytes(model.bytes)))?;
            choose(&embedder, &settings, &model)
        }
        Command::Use { name } => choose(&embedder, &settings, &shelf.find(&name)?),
        Command::List { json } => list(&embedder, &settings, json),
        Command::Remove { name } => {
            Shelf::check_name(&name)?;
            let model = shelf
                .find(&name)
                .ok()
                .with_context(|| format!("no one model is called {name}; see `witmoot model list`"))?;
            let was_in_use = is_in_use(&embedder, &settings, &model);
            shelf.remove(&model)?;
            let after = if was_in_use { ". No model is in use now, so search goes by words alone" } else { "" };
            Ok(say(&format!("Removed {}{after}", model.name))?)
        }
    }
}

fn pull(shelf: &Shelf, source: &str, name: Option<String>) -> Result<Pulled> {
    let folder = Path::new(source);
    if folder.is_dir() {
        let own_name = || Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        let name =
            name.or_else(|| Shelf::label_of(folder).map(|label| label.name)).or_else(own_name).unwrap_or_default();
        Shelf::check_name(&name).context("give another --name")?;
        return shelf.add(&name, &mut |file, out| match File::open(folder.join(file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            opened => opened
                .and_then(|mut from| io::copy(&mut from, out))
                .map(|_| true)
                .with_context(|| format!("cannot copy its {file}")),
        });
    }
    ensure!(!folder.exists(), "it is a file; give the folder that holds the model's config.json");
    ensure!(name.is_none() && !folder.is_absolute() && !source.starts_with(['.', '~']), "there is no such folder");
    let source = source.trim_start_matches("https://huggingface.co/").trim_end_matches('/');
    let name = if source.contains('/') { source.to_owned() } else { format!("{USUAL_OWNER}/{source}") };
    Shelf::check_name(source)?;
    let (hub, mut is_first) = (Hub::from_environment()?, true);
    shelf.add(&name, &mut |file, out| {
        let is_there = progress::shown(file, |client| client.download_model_file(&hub, &name, file, out))?;
        ensure!(
            is_there || !is_first,
            "the hub has no {file} for {name}; check the name, and give its owner as in OWNER/NAME"
        );
        is_first = false;
        Ok(is_there)
    })
}

fn choose(embedder: &Embedder, settings: &Settings, model: &Pulled) -> Result<()> {
    embedder.shelf().choose(model)?;
    Ok(say(&match is_in_use(embedder, settings, model) {
        true => format!("{} is in use, in running servers too", model.name),
        false => format!(
            "{} will be in use once [embed] in config.toml and WITMOOT_EMBED_* name no `model` or `url`",
            model.name
        ),
    })?)
}

fn is_in_use(embedder: &Embedder, settings: &Settings, model: &Pulled) -> bool {
    settings.url.is_none() && embedder.model().is_ok_and(|in_use| in_use.name() == model.name)
}

fn list(embedder: &Embedder, settings: &Settings, json: bool) -> Result<()> {
    let (models, in_use) = (embedder.shelf().list(), embedder.model());
    if json {
        let in_use = in_use.as_ref().ok().map(|model| model.name());
        let all = serde_json::json!({ "inUse": in_use, "isEndpoint": settings.url.is_some(), "pulled": models });
        return Ok(terminal::say_json(&all.to_string())?);
    }
    let row = |model: &Pulled| {
        let mark = if is_in_use(embedder, settings, model) { "in use" } else { "" };
        let (dimensions, tokens) = (format!("{} dimensions", model.dimensions), format!("{} tokens", model.max_tokens));
        vec![model.name.clone(), DecimalBytes(model.bytes).to_string(), dimensions, tokens, mark.into()]
    };
    terminal::say_table(&models.iter().map(row).collect::<Vec<_>>())?;
    match in_use {
        Ok(model) if settings.url.is_some() => say(&format!("In use: {}, at the endpoint in [embed]", model.name()))?,
        Ok(_) => {}
        Err(why) if settings.model.is_some() => say(&format!("None is in use: {why}"))?,
        Err(_) if models.is_empty() => say("There is no model yet; `witmoot model pull all-MiniLM-L6-v2` brings one.")?,
        Err(_) => say("None is in use; `witmoot model use NAME` chooses one.")?,
    }
    Ok(())
}
