//! The notes under our one ref. Lines are only ever added, so no writer undoes another's.

use std::collections::HashMap;
use std::time::Duration;

use super::objects::Objects;
use super::repository::unknown;
use super::{check_ids, invalid, is_id, listing, unreadable};
use crate::Failure;
use crate::capability::wit::git::Note;
use crate::failure::code;

const NOTES: &str = "refs/notes/blackboard";
const MAX_LINE_BYTES: usize = 1_000;
const MAX_NOTE_BYTES: usize = 1 << 20;
/// Of writers that race, one wins each round.
const ATTEMPTS: u32 = 32;

impl Objects {
    pub(super) async fn notes(&self, ids: &[String]) -> Result<Vec<Note>, Failure> {
        check_ids(ids)?;
        match self.notes_tip().await? {
            Some(tip) => self.notes_at(&tip, ids).await,
            None => Ok(Vec::new()),
        }
    }

    pub(super) async fn check_note(&self, commit: &str, line: &str) -> Result<(), Failure> {
        if line.trim().is_empty() || line.len() > MAX_LINE_BYTES || line.contains(char::is_control) {
            return Err(invalid(format!("a note takes one line at a time, of at most {MAX_LINE_BYTES} bytes")));
        }
        self.find(&[commit.to_owned()]).await?.pop().ok_or_else(|| unknown(commit))?;
        // Newer versions of git also take hooks from the settings, which `core.hooksPath` does not turn off.
        let hooks = ["--get-regexp", r"^hook\..*\.event$", "reference-transaction"];
        if self.repository.git("config").args(&hooks).run().await?.succeeded {
            let why = "the repository's settings have a `reference-transaction` hook, which writing a note would run";
            return Err(Failure::new(code::DENIED, format!("{why}; do without the note, or remove the hook")));
        }
        Ok(())
    }

    /// `git notes` loses one of two writes that race, so it only makes the commit, and the ref moves if it has not
    /// moved meanwhile.
    pub(super) async fn add_note(&self, commit: &str, line: &str) -> Result<(), Failure> {
        let mut attempt = 0;
        loop {
            let (tip, mut text) = (self.notes_tip().await?, String::new());
            if let Some(tip) = &tip {
                text = self.notes_at(tip, &[commit.to_owned()]).await?.pop().map(|note| note.text).unwrap_or_default();
            }
            if text.lines().any(|known| known == line.trim_end()) {
                return Ok(());
            } else if text.len() > MAX_NOTE_BYTES {
                return Err(invalid(format!(
                    "the note of {commit} is full; `git notes --ref=blackboard edit` shortens it"
                )));
            }
            let draft = format!("refs/notes/draft-{attempt}");
            tip.iter().try_for_each(|tip| self.write(&draft, tip))?;
            let mut add = self.git("notes").args(&["--ref", &draft, "add", "--force", "--file", "-", commit]);
            for role in ["AUTHOR", "COMMITTER"] {
                add = add
                    .env(&format!("GIT_{role}_NAME"), "Witmoot")
                    .env(&format!("GIT_{role}_EMAIL"), "witmoot@localhost");
            }
            add.env("GIT_OBJECT_DIRECTORY", &self.borrowed).lines(&[text, line.to_owned()]).text().await?;
            let new = self.git("rev-parse").args(&["--verify", &draft]).text().await?;

            // Without `--no-deref`, a ref that points at a branch would move the branch.
            let update = ["--no-deref", NOTES, &new, tip.as_deref().unwrap_or_default()];
            let moved = self.repository.git("update-ref").args(&update).run().await?;
            attempt += 1;
            if moved.succeeded || attempt == ATTEMPTS || !moved.complaint.contains("cannot lock ref") {
                return moved.success().map(drop);
            }
            tokio::time::sleep(Duration::from_millis(rand::random_range(1..40))).await;
        }
    }

    async fn notes_tip(&self) -> Result<Option<String>, Failure> {
        let output = self.repository.git("show-ref").args(&["--verify", "--hash", NOTES]).run().await?;
        Ok(Some(output.text()).filter(|id| is_id(id)))
    }

    async fn notes_at(&self, tip: &str, ids: &[String]) -> Result<Vec<Note>, Failure> {
        self.write(NOTES, tip)?;
        let listed = self.git("notes").args(&["--ref", NOTES, "list"]).text().await?;
        let blobs: HashMap<_, _> =
            listed.lines().filter_map(|line| line.split_once(' ')).map(|(a, b)| (b, a)).collect();
        let (commits, blobs): (Vec<_>, Vec<_>) =
            ids.iter().filter_map(|id| Some((id.clone(), (*blobs.get(id.as_str())?).to_owned()))).unzip();
        let output = self.git("cat-file").args(&["--batch=%(objectsize)"]).lines(&blobs).run().await?.success()?;
        let mut rest = &output.bytes[..];
        let mut next_text = || Some(String::from_utf8_lossy(listing::next_blob(&mut rest)?).trim_end().to_owned());
        let notes = commits.into_iter().map(|commit| Some(Note { commit, text: next_text()? }));
        notes.collect::<Option<_>>().ok_or_else(|| unreadable("cat-file"))
    }
}
