//! Sends each session's files, with its thoughts in the order in which they were written.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::layout::{self, Session};
use super::sender::{Piece, Sender};
use super::source::Source;

/// What a node file says about its place in the order. The plugin judges all of it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Marks {
    timestamp: Value,
    branch_id: Value,
    branch_from_thought: Value,
    revises_thought: Value,
    data: Option<Box<Marks>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    thought_files: Vec<String>,
    branch_files: BTreeMap<String, Vec<String>>,
}

struct Node {
    origin: String,
    text: String,
    /// Empty for the main chain.
    branch: String,
    number: f64,
    time: String,
    forks_at: Option<f64>,
    revises: Option<f64>,
}

pub(super) fn send(sender: &mut Sender, source: &Source, sessions: &[Session], aliases: &[PathBuf]) -> Result<()> {
    let pieces = |session: &Session| 1 + session.nodes.len() + usize::from(session.audit.is_some());
    sender.expect(sessions.iter().map(pieces).sum::<usize>() + aliases.len());
    for session in sessions {
        send_session(sender, source, session)?;
        // Redacting an entry then erases text from one session only.
        sender.flush()?;
    }
    for path in aliases {
        let origin = &source.origin(path);
        if let Some(text) = &sender.read_json(path, origin) {
            sender.push(&Piece { origin, kind: "aliases", id: None, text })?;
        }
    }
    Ok(())
}

fn send_session(sender: &mut Sender, source: &Source, session: &Session) -> Result<()> {
    let (origin, id) = (&source.origin(&session.dir.join("manifest.json")), Some(session.id.as_str()));
    let manifest = session.manifest.as_ref().and_then(|path| sender.read_json(path, origin));
    let manifest = Piece { origin, kind: "session", id, text: manifest.as_deref().unwrap_or("{}") };
    if !sender.push(&manifest)? {
        sender.push(&Piece { text: "{}", ..manifest })?;
    }
    let Listed { thought_files, branch_files } = serde_json::from_str(manifest.text).unwrap_or_default();
    let on_branches =
        branch_files.iter().flat_map(|(id, files)| files.iter().map(move |it| format!("branches/{id}/{it}")));
    let found: HashSet<&Path> = session.nodes.iter().map(PathBuf::as_path).collect();
    for name in thought_files.iter().cloned().chain(on_branches) {
        let path = session.dir.join(name.trim_start_matches('/'));
        if !found.contains(&*path) && path.symlink_metadata().is_err() {
            sender.skip(&source.origin(&path), "The manifest lists it, but there is no such file.");
        }
    }

    let mut nodes = Vec::new();
    for path in &session.nodes {
        let origin = source.origin(path);
        nodes.extend(sender.read_json(path, &origin).map(|text| Node::new(path, origin, text)));
    }
    sort_by_time(&mut nodes);
    for Node { origin, text, .. } in links_first(&nodes) {
        sender.push(&Piece { origin, kind: "thought", id, text })?;
    }
    if let Some(path) = &session.audit {
        // That there is one is all that matters.
        sender.push(&Piece { origin: &source.origin(path), kind: "audit", id, text: "" })?;
    }
    Ok(())
}

impl Node {
    fn new(path: &Path, origin: String, text: String) -> Self {
        let mut file: Marks = serde_json::from_str(&text).unwrap_or_default();
        let marks = file.data.take().map_or(file, |data| *data);
        let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        Self {
            origin,
            text,
            branch: marks.branch_id.as_str().unwrap_or_default().into(),
            number: path.file_name().and_then(|name| layout::number_in(name.to_str()?)).unwrap_or_default(),
            time: marks.timestamp.as_str().filter(|time| time.starts_with(char::is_numeric)).unwrap_or_default().into(),
            forks_at: number(&marks.branch_from_thought),
            revises: number(&marks.revises_thought),
        }
    }
}

/// Thoughtbox's times sort as text. A thought without one stays behind the number before it.
fn sort_by_time(nodes: &mut [Node]) {
    nodes.sort_by(|a, b| a.branch.cmp(&b.branch).then(a.number.total_cmp(&b.number)));
    for index in 1..nodes.len() {
        if nodes[index].time.is_empty() {
            nodes[index].time = nodes[index - 1].time.clone();
        }
    }
    nodes.sort_by(|a, b| a.time.cmp(&b.time).then(a.number.total_cmp(&b.number)));
}

/// An overwritten thought has the time of its last version. It goes ahead of the first that forks from or revises it.
fn links_first(nodes: &[Node]) -> Vec<&Node> {
    let places: HashMap<_, _> =
        nodes.iter().enumerate().map(|(index, node)| ((node.branch.as_str(), node.number.to_bits()), index)).collect();
    let find = |branch: &str, number: f64| places.get(&(branch, number.to_bits())).copied();
    let (mut ordered, mut is_seen, mut begun) = (Vec::new(), vec![false; nodes.len()], HashSet::from([""]));
    let mut stack: Vec<_> = (0..nodes.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, is_ready)) = stack.pop() {
        let node = &nodes[index];
        if is_ready {
            ordered.push(node);
            begun.insert(&node.branch);
        } else if !std::mem::replace(&mut is_seen[index], true) {
            let fork = node.forks_at.filter(|_| !begun.contains(&*node.branch)).and_then(|number| find("", number));
            let target = node.revises.and_then(|number| find(&node.branch, number).or_else(|| find("", number)));
            stack.push((index, true));
            stack.extend(fork.into_iter().chain(target).map(|index| (index, false)));
        }
    }
    ordered
}
