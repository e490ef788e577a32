//! Runs `git` with nothing of the host's environment, and with bounded output.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::Failure;
use crate::failure::{code, excerpt};
use crate::sandbox::Sandbox;

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const MAX_COMPLAINT_BYTES: u64 = 64 << 10;

const VARIABLES: [(&str, &str); 10] = [
    ("LC_ALL", "C"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_GRAFT_FILE", "/dev/null/none"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // For a git too old to know the one above. No setting can add to this list.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.useReplaceRefs=false",
    // A cache of parents and trees that git does not check against the commits.
    "core.commitGraph=false",
    "core.warnAmbiguousRefs=true",
    "core.disambiguate=committish",
    "core.bigFileThreshold=4m",
];

/// Where to look for git.
#[derive(Clone)]
pub(super) struct Program {
    search_path: OsString,
}

/// One run of git. Dropping its future ends it, which is how the run's time and cancellation reach it.
pub(super) struct Git {
    command: Command,
    name: &'static str,
    input: Vec<u8>,
}

pub(super) struct Output {
    pub(super) succeeded: bool,
    pub(super) bytes: Vec<u8>,
    pub(super) complaint: String,
    name: &'static str,
}

impl Program {
    /// Leaves out the folders that an agent can write, such as the `node_modules/.bin` that npx puts first.
    pub(super) fn outside(sandbox: &Sandbox) -> Self {
        let is_writable =
            |real: &Path| sandbox.workspace.iter().chain(&sandbox.project_root).any(|it| real.starts_with(it));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute() && !is_writable(folder));
        let folders = folders.filter_map(|folder| folder.canonicalize().ok()).filter(|real| !is_writable(real));
        Self { search_path: std::env::join_paths(folders.chain(["/usr/bin".into()])).unwrap_or("/usr/bin".into()) }
    }

    pub(super) fn git(&self, git_dir: &Path, work_tree: &Path, name: &'static str) -> Git {
        // Given a bare name and a `PATH` of its own, the standard library would fork the whole host to start it.
        let found = std::env::split_paths(&self.search_path).map(|folder| folder.join("git")).find(|git| git.is_file());
        let mut command = Command::new(found.unwrap_or_else(|| "git".into()));
        command.env_clear().envs(VARIABLES).env("PATH", &self.search_path);
        command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", work_tree).current_dir(work_tree);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).arg("--no-pager").arg(name);
        Git { command, name, input: Vec::new() }
    }
}

impl Git {
    pub(super) fn args(mut self, arguments: &[&str]) -> Self {
        self.command.args(arguments);
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.command.env(name, value.into());
        self
    }

    pub(super) fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    pub(super) fn lines(self, lines: &[String]) -> Self {
        self.input(lines.iter().flat_map(|line| line.bytes().chain(*b"\n")).collect())
    }

    pub(super) async fn text(self) -> Result<String, Failure> {
        Ok(self.run().await?.success()?.text())
    }

    /// Fails only if git did not run, or printed too much.
    pub(super) async fn run(self) -> Result<Output, Failure> {
        let Self { mut command, name, input } = self;
        let broken =
            |error: io::Error| Failure::new(code::FAILED, format!("git could not be run: {error}; is it installed?"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(broken)?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(broken(io::ErrorKind::BrokenPipe.into()));
        };
        let (mut bytes, mut complaint) = (Vec::new(), Vec::new());
        let feed = async move {
            // If git stops reading, its exit status says why.
            stdin.write_all(&input).await.ok();
            Ok(())
        };
        let read = async {
            if stdout.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes).await.map_err(broken)? as u64
                > MAX_OUTPUT_BYTES
            {
                let most = MAX_OUTPUT_BYTES >> 20;
                return Err(Failure::new(code::LIMIT, format!("`git {name}` printed over {most} MiB; ask for less")));
            }
            Ok(())
        };
        let listen = async {
            (&mut stderr).take(MAX_COMPLAINT_BYTES).read_to_end(&mut complaint).await.map_err(broken)?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.map_err(broken)
        };
        tokio::try_join!(feed, read, listen)?;
        let succeeded = child.wait().await.map_err(broken)?.success();
        Ok(Output { succeeded, bytes, complaint: String::from_utf8_lossy(&complaint).into_owned(), name })
    }
}

impl Output {
    pub(super) fn success(self) -> Result<Self, Failure> {
        if self.succeeded {
            return Ok(self);
        }
        let is_missing =
            ["unable to read", "Could not read", "bad object"].iter().any(|it| self.complaint.contains(it));
        let advice = match is_missing {
            true => "; nothing is ever fetched, so a partial clone needs `git fetch --refetch --no-filter`",
            false if self.complaint.contains("usage:") => "; Witmoot needs git 2.39 or later",
            false => "",
        };
        let why = excerpt(self.complaint.lines().next().unwrap_or_default(), 300);
        Err(Failure::new(code::FAILED, format!("`git {}` failed ({why}){advice}", self.name)))
    }

    /// Without the last line's ending.
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes)).into_owned()
    }
}
