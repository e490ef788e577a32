//! What one call has of the file system: the caller's level and folders, cut down by the plugin's grants.

use std::io;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use witmoot_store::Step;

use super::mount::Mount;
use super::protected::Protection;
use super::{GuestPath, Level, Root};
use crate::Failure;
use crate::capability::Use;
use crate::dispatch::Call;
use crate::run::Run;

pub(crate) struct View {
    pub(super) run: Arc<Run>,
    pub(super) steps: Vec<Step>,
    pub(super) level: Level,
    /// The paths that the plugin is narrowed to, else every root.
    pub(super) granted: Vec<GuestPath>,
    pub(super) may_read: Result<(), Failure>,
    pub(super) may_write: Result<(), Failure>,
    /// Each open file and listing holds a clone, which is how they are counted.
    pub(super) handles: Arc<()>,
    /// The hidden files that have a second name. Looked for only when a file with one is opened.
    pub(super) hidden_twins: [OnceLock<Vec<(u64, u64)>>; 3],
    plugin: String,
    /// The highest that the operator allows this plugin, and any plugin.
    chosen_levels: [Level; 2],
    mounts: [OnceLock<Result<Mount, String>>; 3],
    refusal: Mutex<Option<String>>,
}

/// Why a file operation did not happen.
pub(crate) enum Fault {
    /// The system's own answer.
    Errno(ErrorCode),
    /// The sandbox's answer, and the reason that an errno cannot carry.
    Refused(ErrorCode, String),
    /// The guest has to stop.
    Stop(Failure),
}

impl View {
    /// Touches no file.
    pub(crate) fn new(call: &Call) -> Self {
        let (plugin, grants) = (call.target.plugin.name().to_owned(), &call.target.plugin.grants);
        Self {
            run: call.run.clone(),
            steps: call.place.steps.clone(),
            level: call.run.caller.sandbox().level.min(grants.sandbox),
            granted: match &grants.paths {
                Some(paths) => paths.iter().filter_map(|path| GuestPath::parse(path)).collect(),
                None => Root::ALL.map(GuestPath::from).into(),
            },
            may_read: call.may(Use::ReadFiles),
            may_write: call.may(Use::WriteFiles),
            handles: Arc::default(),
            hidden_twins: Default::default(),
            plugin,
            chosen_levels: [&grants.chosen, &grants.ceiling].map(|by| by.sandbox.unwrap_or(Level::Unrestricted)),
            mounts: Default::default(),
            refusal: Mutex::default(),
        }
    }

    /// Turns a fault into what WASI can say, and keeps the rest for the operation's error.
    pub(crate) fn errno(&self, fault: Fault) -> Result<ErrorCode, Failure> {
        match fault {
            Fault::Errno(errno) => Ok(errno),
            Fault::Refused(errno, why) => {
                *self.refusal.lock() = Some(why);
                Ok(errno)
            }
            Fault::Stop(failure) => Err(failure),
        }
    }

    pub(crate) fn take_refusal(&self) -> Option<String> {
        self.refusal.lock().take()
    }

    pub(super) fn mount(&self, root: Root) -> Result<&Mount, Fault> {
        self.may_read.as_ref().map_err(|failure| Fault::denied(&failure.message))?;
        let (name, needed) = (root.name(), root.level());
        if self.level < needed {
            let by_flag = format!("start Witmoot with `--sandbox {needed}`");
            let by_grant = format!("run `witmoot plugin grant {} --sandbox {needed}`", self.plugin);
            let by_ceiling = format!("run `witmoot plugin ceiling allow --sandbox {needed}`");
            let [of_plugin, of_ceiling] = self.chosen_levels;
            let fixes = [(self.run.caller.sandbox().level, by_flag), (of_plugin, by_grant), (of_ceiling, by_ceiling)];
            let fixes: Vec<_> = fixes.into_iter().filter(|(level, _)| *level < needed).map(|(_, fix)| fix).collect();
            return Err(Fault::denied(format!(
                "there is no {name} at the sandbox level `{}`; the operator would have to {}",
                self.level,
                fixes.join(" and ")
            )));
        }
        let mount = self.mounts[root as usize].get_or_init(|| Mount::open(root, self.level, &self.run));
        mount.as_ref().map_err(Fault::denied)
    }

    /// Whether a guest may know of a path: it is not hidden, and is granted or on the way to one that is.
    pub(super) fn check_visible(&self, mount: &Mount, path: &GuestPath) -> Result<(), Fault> {
        if mount.protection(&path.below) == Some(Protection::Hidden) {
            return Err(self.protected(path, Protection::Hidden));
        }
        if self.granted.iter().any(|granted| path.holds(granted)) { Ok(()) } else { self.check_granted(path) }
    }

    pub(super) fn check_granted(&self, path: &GuestPath) -> Result<(), Fault> {
        if self.granted.iter().any(|granted| granted.holds(path)) { Ok(()) } else { Err(self.not_granted(path)) }
    }

    pub(super) fn not_granted(&self, path: &GuestPath) -> Fault {
        let granted: Vec<_> = self.granted.iter().map(GuestPath::to_string).collect();
        let flags: String =
            granted.iter().chain([&path.to_string()]).map(|path| format!(" --path {}", quote(path))).collect();
        let (plugin, granted) = (&self.plugin, if granted.is_empty() { "no path".into() } else { granted.join(", ") });
        Fault::denied(format!(
            "`{plugin}` is narrowed to {granted}; the operator would have to run `witmoot plugin grant {plugin}{flags}`"
        ))
    }

    pub(super) fn protected(&self, path: &GuestPath, protection: Protection) -> Fault {
        let (errno, what) = match protection {
            Protection::Hidden => (ErrorCode::NoEntry, "hidden, as is every `.env*`"),
            Protection::ReadOnly => (ErrorCode::Access, "read-only, as are `.git` and MCP clients' settings"),
        };
        Fault::Refused(errno, format!("{path} is {what}; only /host, with `--sandbox unrestricted`, lifts that"))
    }
}

/// A guest chose the text, and an operator may paste it into a shell.
pub(crate) fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

impl Fault {
    pub(super) fn denied(why: impl Into<String>) -> Self {
        Self::Refused(ErrorCode::Access, why.into())
    }
}

impl From<ErrorCode> for Fault {
    fn from(errno: ErrorCode) -> Self {
        Self::Errno(errno)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Errno(error.into())
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Stop(failure)
    }
}
