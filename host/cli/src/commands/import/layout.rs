//! Finds what is where in a Thoughtbox data folder of any version. Whatever is not taken gets a remark.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::report::Remark;
use super::source::{Entry, Kind, Source, unreadable};
use super::text;

const CONFIG_BYTES: usize = 64 << 10;
/// A workspace's folders, each with the kind of its pieces, in the order in which they are sent.
pub(super) const HUB_FOLDERS: [(&str, &str); 4] =
    [("problems", "problem"), ("proposals", "proposal"), ("consensus", "consensus"), ("channels", "channel")];

#[derive(Default)]
pub(super) struct Layout {
    pub(super) sessions: Vec<Session>,
    pub(super) aliases: Vec<PathBuf>,
    pub(super) agents: Option<PathBuf>,
    pub(super) workspaces: Vec<Workspace>,
    pub(super) graphs: Vec<PathBuf>,
    pub(super) notebooks: Vec<Notebook>,
    pub(super) left_out: Vec<Remark>,
}

#[derive(Default)]
pub(super) struct Session {
    pub(super) id: String,
    pub(super) dir: PathBuf,
    pub(super) manifest: Option<PathBuf>,
    pub(super) audit: Option<PathBuf>,
    pub(super) nodes: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Workspace {
    pub(super) id: String,
    pub(super) dir: PathBuf,
    pub(super) file: Option<PathBuf>,
    /// The files in each of [`HUB_FOLDERS`].
    pub(super) records: [Vec<PathBuf>; 4],
}

pub(super) struct Notebook {
    pub(super) id: String,
    pub(super) source: PathBuf,
    pub(super) meta: Option<PathBuf>,
}

struct Survey<'a> {
    source: &'a mut Source,
    found: Layout,
}

impl Layout {
    pub(super) fn survey(source: &mut Source) -> Result<Self> {
        let root = source.root().to_owned();
        let mut survey = Survey { source, found: Self::default() };
        for entry in survey.list(&root) {
            match (entry.name.as_str(), &entry.kind) {
                ("projects", Kind::Folder) => survey.folders(&entry.path, |survey, project| {
                    survey.list(&project.path).into_iter().for_each(|entry| survey.in_project(entry));
                }),
                ("hub", Kind::Folder) => survey.hub(&entry.path),
                ("notebooks", Kind::Folder) => survey.notebooks(&entry.path),
                // Before there were projects, the data folder was laid out as one.
                _ => survey.in_project(entry),
            }
        }
        let found = survey.found;
        let counts = [found.sessions.len(), found.workspaces.len(), found.graphs.len(), found.notebooks.len()];
        let is_new =
            || text::read(&root.join("config.json"), CONFIG_BYTES).is_ok_and(|it| it.text.contains("\"installId\""));
        ensure!(
            counts != [0; 4] || found.agents.is_some() || is_new(),
            "{} holds no Thoughtbox data: no sessions, hub, graph.jsonl or notebooks; give the folder that has \
             config.json and projects/ in it, by default ~/.thoughtbox",
            root.display()
        );
        Ok(found)
    }
}

impl Survey<'_> {
    fn in_project(&mut self, entry: Entry) {
        match (entry.name.as_str(), &entry.kind) {
            ("sessions", Kind::Folder) => self.folders(&entry.path, Self::partition_or_session),
            (name, Kind::Folder) if is_partition(name) || is_uuid(name) => self.partition_or_session(entry),
            ("aliases.json", Kind::File) => self.found.aliases.push(entry.path),
            ("memory", Kind::Folder) => {
                for entry in self.list(&entry.path) {
                    match (entry.name.as_str(), &entry.kind) {
                        ("graph.jsonl", Kind::File) => self.found.graphs.push(entry.path),
                        _ => self.leave_out(&entry),
                    }
                }
            }
            _ => self.leave_out(&entry),
        }
    }

    fn partition_or_session(&mut self, folder: Entry) {
        match is_partition(&folder.name) {
            true => self.folders(&folder.path, Self::session),
            false => self.session(folder),
        }
    }

    /// A manifest may be missing, damaged or behind, so the files themselves say what a session has.
    fn session(&mut self, folder: Entry) {
        let mut session = Session { id: folder.name, dir: folder.path, ..Session::default() };
        // A branch's id may have slashes, which nest its folder.
        let mut branches = Vec::new();
        for entry in self.list(&session.dir) {
            match (entry.name.as_str(), &entry.kind) {
                ("manifest.json", Kind::File) => session.manifest = Some(entry.path),
                ("audit-manifest.json", Kind::File) => session.audit = Some(entry.path),
                ("branches", Kind::Folder) => branches.push(entry.path),
                (name, Kind::File) if number_in(name).is_some() => session.nodes.push(entry.path),
                _ => self.leave_out(&entry),
            }
        }
        while let Some(dir) = branches.pop() {
            for entry in self.list(&dir) {
                match entry.kind {
                    Kind::Folder => branches.push(entry.path),
                    Kind::File if number_in(&entry.name).is_some() => session.nodes.push(entry.path),
                    _ => self.leave_out(&entry),
                }
            }
        }
        match session.manifest.is_some() || !session.nodes.is_empty() {
            true => self.found.sessions.push(session),
            false => self.remark(&session.dir, "It has neither a manifest nor a thought."),
        }
    }

    fn hub(&mut self, dir: &Path) {
        for entry in self.list(dir) {
            match (entry.name.as_str(), &entry.kind) {
                ("agents.json", Kind::File) => self.found.agents = Some(entry.path),
                ("workspaces", Kind::Folder) => self.folders(&entry.path, Self::workspace),
                _ => self.leave_out(&entry),
            }
        }
    }

    fn workspace(&mut self, folder: Entry) {
        let mut workspace = Workspace { id: folder.name, dir: folder.path, ..Workspace::default() };
        for entry in self.list(&workspace.dir) {
            match (HUB_FOLDERS.iter().position(|(name, _)| *name == entry.name), &entry.kind) {
                (None, Kind::File) if entry.name == "workspace.json" => workspace.file = Some(entry.path),
                (Some(slot), Kind::Folder) => {
                    for entry in self.list(&entry.path) {
                        match entry.kind {
                            Kind::File if entry.name.ends_with(".json") => workspace.records[slot].push(entry.path),
                            _ => self.leave_out(&entry),
                        }
                    }
                }
                _ => self.leave_out(&entry),
            }
        }
        self.found.workspaces.push(workspace);
    }

    fn notebooks(&mut self, dir: &Path) {
        for entry in self.list(dir) {
            let beside = |id: &str, ending: &str| Some(dir.join(format!("{id}{ending}"))).filter(|it| it.is_file());
            match (entry.name.strip_suffix(".src.md"), entry.name.strip_suffix(".meta.json"), &entry.kind) {
                (Some(id), _, Kind::File) => {
                    let notebook = Notebook { id: id.into(), meta: beside(id, ".meta.json"), source: entry.path };
                    self.found.notebooks.push(notebook);
                }
                (_, Some(id), Kind::File) if beside(id, ".src.md").is_none() => {
                    self.remark(&entry.path, "The notebook that it describes is missing.");
                }
                (_, Some(_), Kind::File) => {}
                _ => self.leave_out(&entry),
            }
        }
    }

    fn folders(&mut self, dir: &Path, mut visit: impl FnMut(&mut Self, Entry)) {
        for entry in self.list(dir) {
            if entry.kind == Kind::Folder { visit(self, entry) } else { self.leave_out(&entry) }
        }
    }

    fn list(&mut self, dir: &Path) -> Vec<Entry> {
        let mut entries =
            self.source.list(dir).map_err(|error| self.remark(dir, &unreadable(&error))).unwrap_or_default();
        // What file managers leave behind is nobody's data.
        entries.retain(|entry| {
            let is_sidecar = entry.kind == Kind::File && entry.name.starts_with("._");
            !is_sidecar && !matches!(&*entry.name, ".DS_Store" | "Thumbs.db" | "desktop.ini")
        });
        entries
    }

    fn leave_out(&mut self, entry: &Entry) {
        let database = ["-wal", "-shm", "-journal"].iter().find_map(|ending| entry.name.strip_suffix(ending));
        let reason = match (&entry.kind, database.unwrap_or(&entry.name)) {
            (Kind::Unusable(reason), _) => reason,
            (_, name) if name.ends_with(".tmp") => "It is left from a write that Thoughtbox did not finish.",
            (_, "config.json") => "It holds Thoughtbox's own settings, which do not apply here.",
            (_, "memory.db") => "It is only an index of graph.jsonl.",
            (_, "claims.db") => "It holds the data of tb.claims, which Witmoot does not have.",
            (_, "runbooks.db") => "It holds the data of tb.runbook, which Witmoot does not have.",
            (_, "merges.db") => "It holds the data of tb.merge, which Witmoot does not have.",
            (_, "protocol-events.db") => {
                "It holds the events of tb.theseus and tb.ulysses, which Witmoot does not have."
            }
            _ => "Thoughtbox keeps no data under this name.",
        };
        self.remark(&entry.path, reason);
    }

    fn remark(&mut self, path: &Path, reason: &str) {
        self.found.left_out.push(Remark { origin: self.source.origin(path), reason: reason.into() });
    }
}

/// The number that a thought's file is named after. Thoughtbox does not check that it is whole.
pub(super) fn number_in(file_name: &str) -> Option<f64> {
    file_name.strip_suffix(".json")?.parse().ok()
}

/// `2026-03`, `2026-W09` or `2026-03-01`.
pub(super) fn is_partition(name: &str) -> bool {
    matches!(&*name.replace(|c: char| c.is_ascii_digit(), "0"), "0000-00" | "0000-W00" | "0000-W0" | "0000-00-00")
}

fn is_uuid(name: &str) -> bool {
    name.replace(|c: char| c.is_ascii_hexdigit(), "0") == "00000000-0000-0000-0000-000000000000"
}
