//! The history of one file, and of one of its lines.

use super::objects::Objects;
use super::{check_count, invalid, listing, not_found, unreadable};
use crate::Failure;
use crate::capability::wit::git::{Origin, Touch};
use crate::failure::excerpt;

const MAX_PATH_BYTES: usize = 4_096;
const MAX_FILE_BYTES: usize = 16 << 20;

impl Objects {
    pub(super) async fn blame(&self, path: &str, line: u32) -> Result<Option<Origin>, Failure> {
        check_path(path)?;
        if line == 0 {
            return Err(invalid("lines count from 1"));
        }
        self.write("HEAD", &self.repository.resolve("HEAD").await?)?;
        let content = self.repository.view.read_in_project(path, MAX_FILE_BYTES);
        // Git may have given the work tree other line endings than the commit has.
        let with_lf = content.as_ref().filter(|bytes| bytes.contains(&b'\r')).map(|bytes| {
            let is_kept = |(at, byte): &(usize, &u8)| **byte != b'\r' || bytes.get(at + 1) != Some(&b'\n');
            bytes.iter().enumerate().filter(is_kept).map(|(_, byte)| *byte).collect::<Vec<u8>>()
        });
        match self.blame_content(path, line, content).await? {
            None if with_lf.is_some() => self.blame_content(path, line, with_lf).await,
            origin => Ok(origin),
        }
    }

    async fn blame_content(&self, path: &str, line: u32, content: Option<Vec<u8>>) -> Result<Option<Origin>, Failure> {
        let blame = self.walk("blame").args(&["--incremental", &format!("-L{line},{line}")]);
        let blame = match content {
            Some(content) => blame.args(&["--contents", "-"]).input(content),
            None => blame.args(&["HEAD"]),
        };
        let output = blame.args(&["--", path]).run().await?;
        if output.complaint.contains("no such path") {
            return Err(not_found(format!("HEAD has no file {:?}", excerpt(path, 200))));
        } else if output.complaint.contains("has only") {
            return Err(not_found(format!("{:?} has no line {line}", excerpt(path, 200))));
        }
        let origin = listing::origin(&output.success()?.text()).ok_or_else(|| unreadable("blame"))?;
        let is_committed = origin.commit.bytes().any(|digit| digit != b'0');
        Ok(is_committed.then_some(origin))
    }

    pub(super) async fn file_history(&self, path: &str, limit: u32) -> Result<Vec<Touch>, Failure> {
        check_path(path)?;
        check_count(limit as usize)?;
        let Some(head) = self.repository.look_up("HEAD").await? else { return Ok(Vec::new()) };
        let how =
            ["--follow", "--name-only", listing::TOUCH_FORMAT, &format!("--max-count={limit}"), &head, "--", path];
        Ok(listing::touches(&self.walk("log").args(&how).text().await?))
    }
}

fn check_path(path: &str) -> Result<(), Failure> {
    if path.len() > MAX_PATH_BYTES || path.contains('\0') || path.split('/').any(|name| matches!(name, "" | "." | ".."))
    {
        return Err(invalid(format!("{:?} is not the path of a file inside the repository", excerpt(path, 200))));
    }
    Ok(())
}
