//! What an import did, for a person or a program.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use witmoot_runtime::Project;

use crate::terminal;

/// The plugin that takes a part of the source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Thought,
    Hub,
    Knowledge,
    Notebook,
    Board,
    Agent,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Remark {
    pub(super) origin: String,
    pub(super) reason: String,
}

/// What an `import` operation returns.
#[derive(Default, Deserialize)]
pub(super) struct Tally {
    added: u64,
    present: u64,
    pub(super) skipped: Vec<Remark>,
    pub(super) repaired: Vec<Remark>,
}

pub(super) struct Report {
    source: String,
    project: String,
    parts: BTreeMap<Part, Tally>,
    /// Files that no plugin was asked about.
    left_out: Vec<Remark>,
}

impl Part {
    pub(super) fn plugin(self) -> &'static str {
        match self {
            Self::Thought => "thought",
            Self::Hub => "hub",
            Self::Knowledge => "knowledge",
            Self::Notebook => "notebook",
            Self::Board => "board",
            Self::Agent => "agent",
        }
    }

    pub(super) fn operation(self) -> String {
        if self == Self::Board { "board.blackboard.import".into() } else { format!("{}.import", self.plugin()) }
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Thought => "Sessions and thoughts",
            Self::Hub => "Hub",
            Self::Knowledge => "Knowledge graph",
            Self::Notebook => "Notebooks",
            Self::Board => "Board",
            Self::Agent => "Agents, skills and their files",
        }
    }
}

impl Tally {
    pub(super) fn add(&mut self, more: Self) {
        self.added += more.added;
        self.present += more.present;
        self.skipped.extend(more.skipped);
        self.repaired.extend(more.repaired);
    }
}

impl Report {
    pub(super) fn new(source: &Path, project: &Project, left_out: Vec<Remark>) -> Self {
        Self { source: source.display().to_string(), project: project.name.clone(), parts: BTreeMap::new(), left_out }
    }

    pub(super) fn tally(&mut self, part: Part) -> &mut Tally {
        self.parts.entry(part).or_default()
    }

    /// The counts come last, where they are still in sight after a long list.
    pub(super) fn print(&self, error: Option<&str>, as_json: bool) -> io::Result<()> {
        let skipped: Vec<_> = self.parts.values().flat_map(|tally| &tally.skipped).chain(&self.left_out).collect();
        let repaired: Vec<_> = self.parts.values().flat_map(|tally| &tally.repaired).collect();
        if as_json {
            let counts = |tally: &Tally| json!({"added": tally.added, "present": tally.present});
            let parts: serde_json::Map<_, _> =
                self.parts.iter().map(|(part, tally)| (part.plugin().into(), counts(tally))).collect();
            let report = json!({
                "source": self.source,
                "project": self.project,
                "added": self.parts.values().map(|tally| tally.added).sum::<u64>(),
                "present": self.parts.values().map(|tally| tally.present).sum::<u64>(),
                "parts": parts,
                "repaired": repaired,
                "skipped": skipped,
                "error": error,
            });
            return terminal::say_json(&report.to_string());
        }

        for (heading, remarks) in [("Repaired", &repaired), ("Skipped", &skipped)] {
            if !remarks.is_empty() {
                let line = |Remark { origin, reason }: &Remark| format!("  {origin}: {reason}").replace('\n', " ⏎ ");
                let lines: Vec<_> = remarks.iter().map(|remark| line(remark)).collect();
                terminal::say(&format!("{heading}:\n{}\n", lines.join("\n")))?;
            }
        }
        let row =
            |label: &str, counts: [u64; 4]| [label.into()].into_iter().chain(counts.map(|n| n.to_string())).collect();
        let mut rows = vec![["", "ADDED", "PRESENT", "REPAIRED", "SKIPPED"].map(String::from).to_vec()];
        for (part, Tally { added, present, skipped, repaired }) in &self.parts {
            rows.push(row(part.label(), [*added, *present, repaired.len() as u64, skipped.len() as u64]));
        }
        rows.extend((!self.left_out.is_empty()).then(|| row("Other files", [0, 0, 0, self.left_out.len() as u64])));
        terminal::say_table(&rows)?;
        let extent = if error.is_some() { "part of " } else { "" };
        terminal::say(&format!("\nImported {extent}{} into the project {}.", self.source, self.project))
    }
}
