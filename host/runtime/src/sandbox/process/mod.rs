//! Runs a command within a call's view.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod capture;
#[cfg(target_os = "linux")]
mod layout;
#[cfg(unix)]
pub(crate) mod tree;

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use cap_primitives::fs::FollowSymlinks;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use self::capture::Capture;
use super::{Fault, GuestPath, Level, Root, View};
use crate::Failure;
use crate::capability::wit::command::{Outcome, Request};
use crate::failure::{code, excerpt};
use crate::run::Run;

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";
/// A command is ended this long before its run, so that what it printed can still be returned.
const WIND_UP: Duration = Duration::from_millis(500);
/// For the last output of processes that have been ended.
const DRAIN: Duration = Duration::from_millis(250);

/// A command that is ready to start.
pub(crate) struct Process {
    /// As the guest knows it.
    pub(crate) directory: String,
    command: Command,
    /// Says afterwards whether the command was in fact started.
    has_started: Box<dyn FnOnce() -> bool + Send>,
}

impl Process {
    pub(crate) fn prepare(view: &View, request: &Request) -> Result<Self, Failure> {
        let directory = directory(view, request.directory.as_deref())?;
        #[cfg(target_os = "linux")]
        let why = match bubblewrap::find() {
            Ok(program) => return bubblewrap::prepare(program, view, request, directory.as_ref()),
            Err(why) => why,
        };
        #[cfg(not(target_os = "linux"))]
        let why = "commands can be confined only on Linux";

        let Some(directory) = directory.filter(|_| view.has_the_whole_host()) else {
            return Err(Failure::new(
                code::DENIED,
                format!(
                    "the command cannot be confined, so it is not run: {why}. Only a plugin that may write all of \
                     /host, with `--sandbox unrestricted`, runs commands unconfined"
                ),
            ));
        };
        let mount = view.mount(directory.root).map_err(|fault| fault.explain("the directory"))?;
        let mut command = Command::new(&request.program);
        command.args(&request.arguments).current_dir(mount.path.join(&directory.below));
        command.env_clear().envs(environment(view, request));
        Ok(Self { directory: directory.to_string(), command, has_started: Box::new(|| true) })
    }

    /// Dropping the future ends the command and all that it started.
    pub(crate) async fn run(mut self, run: &Run, request: &Request) -> Result<Outcome, Failure> {
        let not_started = |why: &str| {
            Failure::new(code::FAILED, format!("`{}` could not be started: {why}", excerpt(&request.program, 100)))
        };
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let (mut child, tree) = tree::spawn(self.command).await.map_err(|error| not_started(&error.to_string()))?;

        let left = run.deadline().saturating_duration_since(Instant::now());
        let asked = request.timeout_ms.map_or(Duration::MAX, |ms| Duration::from_millis(ms.into()));
        let time = asked.min(left - WIND_UP.min(left / 2));
        let most = (request.max_output as usize).min(run.limits().output / 2);
        let (mut stdout, mut stderr) = (Capture::new(most), Capture::new(most));
        let (input, out, err) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let feed = async { input?.write_all(&request.input).await.ok() };
        let status = {
            let mut streams = std::pin::pin!(futures::future::maybe_done(async {
                tokio::join!(feed, stdout.read(out), stderr.read(err));
            }));
            let pump = async {
                streams.as_mut().await;
                std::future::pending().await
            };
            let status = tokio::select! {
                status = tokio::time::timeout(time, child.wait()) => status.ok(),
                never = pump => never,
            };
            drop(tree);
            tokio::time::timeout(DRAIN, streams).await.ok();
            status.transpose().map_err(|error| not_started(&error.to_string()))?
        };
        let (stdout, stderr) = (stdout.finish(), stderr.finish());
        if status.is_some_and(|status| status.code() == Some(1)) && !(self.has_started)() {
            return Err(not_started(&excerpt(String::from_utf8_lossy(&stderr.head).trim(), 500)));
        }
        Ok(Outcome { exit_code: status.map(exit_code), stdout, stderr })
    }
}

/// The program that confines commands here, or why there is none.
pub fn confiner() -> Result<std::path::PathBuf, String> {
    #[cfg(target_os = "linux")]
    return bubblewrap::find().cloned();
    #[cfg(not(target_os = "linux"))]
    Err("commands can be confined only on Linux".into())
}

impl View {
    /// Then there is nothing to keep a command from.
    fn has_the_whole_host(&self) -> bool {
        let has = |root: Root| self.granted.contains(&root.into());
        self.level == Level::Unrestricted && self.may_write.is_ok() && has(Root::Host)
    }
}

impl Fault {
    /// A command's caller is not limited to an errno.
    fn explain(self, subject: &str) -> Failure {
        match self {
            Self::Stop(failure) => failure,
            Self::Refused(_, why) => Failure::new(code::DENIED, why),
            Self::Errno(ErrorCode::NoEntry | ErrorCode::NotDirectory) => {
                Failure::new(code::INVALID_ARGUMENT, format!("{subject} does not exist, or is not a folder"))
            }
            Self::Errno(errno) => Failure::new(code::FAILED, format!("{subject} cannot be used ({})", errno.name())),
        }
    }
}

/// None for a plugin that has no files.
fn directory(view: &View, asked: Option<&str>) -> Result<Option<GuestPath>, Failure> {
    let folder = |from: &GuestPath, path: &str| {
        let found = view.find(from, &format!("./{path}/"), FollowSymlinks::Yes)?;
        found.existing()?;
        view.check_granted(&found.path).map(|()| found.path)
    };
    let Some(asked) = asked else {
        let mut granted = view.granted.iter().filter(|_| view.may_read.is_ok());
        let first = granted.next().map(|path| folder(path, "").map_err(|fault| fault.explain(&path.to_string())));
        return first.transpose();
    };
    let subject = format!("the directory {}", excerpt(asked, 200));
    let below = |root: Root| {
        Some((root, asked.strip_prefix(root.name()).filter(|rest| rest.is_empty() || rest.starts_with('/'))?))
    };
    let start = Root::ALL.into_iter().find_map(below).or((!asked.starts_with('/')).then_some((Root::Workspace, asked)));
    let outside = || Failure::new(code::DENIED, format!("{subject} is not in /workspace, /project or /host"));
    let (root, path) = start.ok_or_else(outside)?;
    folder(&root.into(), path).map(Some).map_err(|fault| fault.explain(&subject))
}

/// Of Witmoot's own variables, only a command that has the whole host gets any: where its tools are.
fn environment(view: &View, request: &Request) -> Vec<(OsString, OsString)> {
    let own = |name: &str| std::env::var_os(name).filter(|_| view.has_the_whole_host());
    let base = [("PATH", own("PATH"), SYSTEM_PATH), ("HOME", own("HOME"), "/tmp"), ("LANG", None, "C.UTF-8")];
    let base = base.into_iter().map(|(name, own, otherwise)| (name.into(), own.unwrap_or(otherwise.into())));
    base.chain(request.environment.iter().map(|(name, value)| (name.into(), value.into()))).collect()
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

#[cfg(not(unix))]
pub(crate) mod tree {
    pub(crate) async fn spawn(_: tokio::process::Command) -> std::io::Result<(tokio::process::Child, ())> {
        Err(std::io::Error::other("on this system Witmoot cannot end all that a command starts"))
    }
}
