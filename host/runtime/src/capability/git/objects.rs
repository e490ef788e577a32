//! An empty repository that borrows the caller's objects, for one question.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use tempfile::TempDir;

use super::program::Git;
use super::repository::Repository;
use super::{check_count, is_id, unreadable};
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;

pub(super) struct Objects {
    pub(super) repository: Repository,
    /// The caller's object folder.
    pub(super) borrowed: PathBuf,
    pub(super) empty_tree: &'static str,
    /// The commits whose parents a shallow clone lacks.
    pub(super) cut: HashSet<String>,
    folder: TempDir,
}

impl Objects {
    pub(super) async fn of(call: &mut Call) -> Result<Self, Failure> {
        let repository = Repository::of(call)?;
        let asked = ["--show-object-format", "--path-format=absolute", "--git-common-dir"];
        let answer = repository.git("rev-parse").args(&asked).text().await?;
        let (format, common) = answer.split_once('\n').ok_or_else(|| unreadable("rev-parse"))?;
        let (config, empty_tree) = match format {
            "sha1" => ("", "4b825dc642cb6eb9a060e54bf8d69288fbee4904"),
            "sha256" => (
                "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n",
                "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
            ),
            _ => return Err(unreadable("rev-parse")),
        };
        let (common, folder) = (PathBuf::from(common), TempDir::with_prefix("witmoot-git-").map_err(no_room)?);
        let mut objects =
            Self { repository, borrowed: common.join("objects"), empty_tree, cut: HashSet::new(), folder };
        for name in ["objects/info", "refs/notes", "tree"] {
            fs::create_dir_all(objects.folder.path().join(name)).map_err(no_room)?;
        }
        objects.write("HEAD", "ref: refs/heads/none\n")?;
        objects.write("config", config)?;
        objects.write("objects/info/alternates", &format!("{}\n", objects.borrowed.display()))?;

        // The file could also hide parents that are there, so it is only a list of commits to look at.
        let listed = common.join("shallow");
        if listed.is_file() {
            let listed = fs::read_to_string(listed).unwrap_or_default();
            let listed: Vec<_> = listed.lines().filter(|id| is_id(id)).map(str::to_owned).collect();
            check_count(listed.len())?;
            objects.cut = objects.lacking_parents(&listed).await?;
            objects.repository.cut_list = objects.folder.path().join("cut");
            objects.write("cut", &objects.cut.iter().flat_map(|id| [id, "\n"]).collect::<String>())?;
        }
        Ok(objects)
    }

    /// For a command that looks only at the objects that it is given.
    pub(super) fn git(&self, name: &'static str) -> Git {
        self.repository.program.git(self.folder.path(), &self.folder.path().join("tree"), name)
    }

    /// For a command that walks history, and has to stop where a shallow clone does.
    pub(super) fn walk(&self, name: &'static str) -> Git {
        self.git(name).env("GIT_SHALLOW_FILE", &self.repository.cut_list)
    }

    pub(super) fn write(&self, name: &str, content: &str) -> Result<(), Failure> {
        fs::write(self.folder.path().join(name), content).map_err(no_room)
    }

    async fn lacking_parents(&self, ids: &[String]) -> Result<HashSet<String>, Failure> {
        let commits = self.find(ids).await?;
        let parents: Vec<_> = commits.iter().flat_map(|commit| commit.parents.clone()).collect();
        let present: HashSet<_> = self.find(&parents).await?.into_iter().map(|parent| parent.id).collect();
        let lacking = commits.into_iter().filter(|commit| !commit.parents.iter().all(|id| present.contains(id)));
        Ok(lacking.map(|commit| commit.id).collect())
    }
}

fn no_room(error: io::Error) -> Failure {
    Failure::new(code::FAILED, format!("git needs a temporary folder, which cannot be written: {error}"))
}
