//! Reads a folder of text files, such as a skill's.
//!
//! What is read here may be shown to a model, and the folder may be a stranger's. So no link in it is
//! followed, and nothing hidden is taken.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use witmoot_catalog::decode_text;

const FILE_BYTES: u64 = 1 << 20;
/// What the agent plugin takes for one skill.
const SKILL_FILES: usize = 200;
const SKILL_BYTES: usize = 2 << 20;
const DEEPEST: usize = 16;
const MAIN_FILE: &str = "SKILL.md";

/// Each a path, and the reason.
pub(crate) type LeftOut = Vec<(String, String)>;

/// The text files at any depth.
pub(crate) struct Texts<'a> {
    /// Each a path with `/`, and the text.
    pub(crate) files: Vec<(String, String)>,
    pub(crate) left_out: LeftOut,
    except: &'a [&'a str],
    most_files: usize,
    bytes_left: usize,
}

impl<'a> Texts<'a> {
    pub(crate) fn read(dir: &Path, except: &'a [&'a str], most_files: usize, most_bytes: usize) -> Self {
        let mut texts = Self { files: Vec::new(), left_out: Vec::new(), except, most_files, bytes_left: most_bytes };
        texts.walk(dir, "");
        texts
    }

    fn walk(&mut self, dir: &Path, prefix: &str) {
        let mut entries = match fs::read_dir(dir).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries,
            Err(error) => return self.left_out.push((prefix.into(), format!("It cannot be read: {error}."))),
        };
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{prefix}{name}");
            let taken = match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                _ if self.except.contains(&path.as_str()) => Ok(()),
                _ if name.starts_with('.') || name == "node_modules" => Err("It is hidden, or a dependency.".into()),
                true if prefix.matches('/').count() >= DEEPEST => Err(format!("It is over {DEEPEST} folders deep.")),
                true => {
                    self.walk(&entry.path(), &format!("{path}/"));
                    Ok(())
                }
                false => self.take(&entry.path(), &path),
            };
            self.left_out.extend(taken.err().map(|reason| (path, reason)));
        }
    }

    fn take(&mut self, file: &Path, path: &str) -> Result<(), String> {
        if self.files.len() == self.most_files {
            return Err(format!("At most {} files are taken.", self.most_files));
        }
        let text = read(file)?;
        self.bytes_left = self.bytes_left.checked_sub(text.len()).ok_or("The files before it have filled the room.")?;
        self.files.push((path.into(), text));
        Ok(())
    }
}

/// The error is the reason to give for leaving it out.
pub(crate) fn read(file: &Path) -> Result<String, String> {
    let unreadable = |error| format!("It cannot be read: {error}.");
    let facts = file.symlink_metadata().map_err(unreadable)?;
    if !facts.is_file() {
        return Err("It is a link, or not a regular file.".into());
    } else if facts.len() > FILE_BYTES {
        return Err(format!("It takes {} bytes, and the limit is {FILE_BYTES}.", facts.len()));
    }
    let text = decode_text(&fs::read(file).map_err(unreadable)?).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| "It is not text in UTF-8 or UTF-16.".into())
}

/// The skills in a folder of skills, or else the path itself.
pub(crate) fn skills_at(path: &Path) -> Vec<PathBuf> {
    let is_skill = |dir: &Path| dir.join(main_file(dir)).symlink_metadata().is_ok();
    let is_plain = |entry: &DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut inside: Vec<PathBuf> = entries.filter(is_plain).map(|entry| entry.path()).collect();
    inside.retain(|dir| is_skill(dir.as_path()));
    inside.sort();
    if is_skill(path) || inside.is_empty() { vec![path.to_owned()] } else { inside }
}

/// The arguments of `agent.skill.add` for a folder in the layout of Agent Skills or of 4torm, or for its SKILL.md.
pub(crate) fn skill(path: &Path) -> Result<(Value, LeftOut), String> {
    let whole = path.canonicalize().map_err(|error| format!("It cannot be read: {error}."))?;
    let is_main_file = whole.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE));
    let dir = whole.parent().filter(|_| is_main_file).unwrap_or(&whole);
    let main = main_file(dir);
    let text = read(&dir.join(&main)).map_err(|reason| format!("A skill needs a SKILL.md. {reason}"))?;

    // 4torm keeps the description beside the text, and may have tools that run unconfined in its server.
    let config = read(&dir.join("config.json")).ok().and_then(|json| serde_json::from_str::<Value>(&json).ok());
    let description = config
        .as_ref()
        .and_then(|config| config["description"].as_str())
        .filter(|_| !text.trim_start().starts_with("---"));
    let except: &[&str] = match description {
        Some(_) => &[&main, "config.json", "tools.json", "executors"],
        None => &[&main],
    };
    let Texts { files, mut left_out, .. } =
        Texts::read(dir, except, SKILL_FILES, SKILL_BYTES.saturating_sub(text.len()));
    let tools = except.iter().skip(2).filter(|name| dir.join(name).exists());
    left_out.extend(tools.map(|name| ((*name).into(), "A skill brings no tools here. Write them as a plugin.".into())));

    let files: Vec<_> = files.into_iter().map(|(path, text)| json!({ "path": path, "text": text })).collect();
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    Ok((json!({ "text": text, "name": name, "description": description, "files": files }), left_out))
}

/// The name of a folder's SKILL.md as it is spelt there. Capitals sort first, so the standard spelling wins.
fn main_file(dir: &Path) -> String {
    let names = fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
    names.filter(|name| name.eq_ignore_ascii_case(MAIN_FILE)).min().unwrap_or_else(|| MAIN_FILE.into())
}
