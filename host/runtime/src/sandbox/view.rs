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
use crate::observe::Denier;
use crate::plugin::Plugin;
use crate::run::Run;

pub(crate) struct View {
    pub(super) run: Arc<Run>,
    pub(super) steps: Vec<Step>,
    pub(super) level: Level,
    /// The paths that the plugin and those that called it are all narrowed to, else every root.
    pub(super) granted: Vec<GuestPath>,
    pub(super) may_read: Result<(), Failure>,
    pub(super) may_write: Result<(), Failure>,
    /// Each open file and listing holds a clone, which is how they are counted.
    pub(super) handles: Arc<()>,
    /// The hidden files that have a second name. Looked for only when a file with one is opened.
    pub(super) hidden_twins: [OnceLock<Vec<(u64, u64)>>; 3],
    narrowed: Vec<Arc<Plugin>>,
    /// The highest level that the operator allows any plugin.
    ceiling: Option<Level>,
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
        let (grants, narrowed) = (&call.target.plugin.grants, call.place.narrowed.clone());
        let levels = narrowed.iter().map(|plugin| plugin.grants.sandbox).chain([grants.sandbox]);
        Self {
            run: call.run.clone(),
            steps: call.place.steps.clone(),
            level: levels.fold(call.run.caller.sandbox().level, Level::min),
            granted: narrowed
                .iter()
                .filter_map(|plugin| paths_of(plugin))
                .fold(Root::ALL.map(GuestPath::from).into(), common),
            may_read: call.may(Use::ReadFiles),
            may_write: call.may(Use::WriteFiles),
            handles: Arc::default(),
            hidden_twins: Default::default(),
            narrowed,
            ceiling: grants.ceiling.sandbox,
            mounts: Default::default(),
            refusal: Mutex::default(),
        }
    }

    /// Turns a fault into what WASI can say, and keeps the rest for the operation's error.
    pub(crate) fn errno(&self, fault: Fault) -> Result<ErrorCode, Failure> {
        match fault {
            Fault::Errno(errno) => Ok(errno),
            Fault::Refused(errno, why) => {
                self.run.note_denial(Denier::Files, self.steps.last().map_or("", |step| &step.name), &why);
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
            let by_flag = match self.run.caller.credential() {
                Some(_) => format!("give the token, and the server if it has the flag, `--sandbox {needed}`"),
                None => format!("start Witmoot with `--sandbox {needed}`"),
            };
            let by_ceiling = format!("run `witmoot plugin ceiling allow --sandbox {needed}`");
            let by_grants = self.narrowed.iter().map(|plugin| {
                (
                    plugin.grants.chosen.sandbox,
                    format!("run `witmoot plugin grant {} --sandbox {needed}`", plugin.name()),
                )
            });
            let fixes = [(Some(self.run.caller.sandbox().level), by_flag)].into_iter().chain(by_grants);
            let fixes =
                fixes.chain([(self.ceiling, by_ceiling)]).filter(|(level, _)| level.is_some_and(|it| it < needed));
            let fixes: Vec<_> = fixes.map(|(_, fix)| fix).collect();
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
        let mut lists = self.narrowed.iter().filter_map(|plugin| Some((plugin.name(), paths_of(plugin)?)));
        let (plugin, granted) = lists.find(|(_, paths)| !paths.iter().any(|it| it.holds(path))).unwrap_or_default();
        let granted: Vec<_> = granted.iter().map(GuestPath::to_string).collect();
        let flags: String =
            granted.iter().chain([&path.to_string()]).map(|path| format!(" --path {}", quote(path))).collect();
        let granted = if granted.is_empty() { "no path".into() } else { granted.join(", ") };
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

fn paths_of(plugin: &Plugin) -> Option<Vec<GuestPath>> {
    Some(plugin.grants.paths.as_ref()?.iter().filter_map(|path| GuestPath::parse(path)).collect())
}

/// The paths that both lists hold.
fn common(these: Vec<GuestPath>, those: Vec<GuestPath>) -> Vec<GuestPath> {
    let inner = |a: &GuestPath, b: &GuestPath| a.holds(b).then(|| b.clone()).or_else(|| b.holds(a).then(|| a.clone()));
    those.iter().flat_map(|that| these.iter().filter_map(move |this| inner(this, that))).collect()
}

/// A guest chose the text, and an operator may paste it into a shell.
pub fn quote(word: &str) -> String {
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
