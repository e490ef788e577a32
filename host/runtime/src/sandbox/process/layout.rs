//! The file system that a command sees, as bubblewrap's arguments.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{FileType, Mode, OFlags, ResolveFlags, fstat, openat2};

use crate::Failure;
use crate::failure::code;
use crate::sandbox::mount::{Mount, private_folders, real_path};
use crate::sandbox::protected::{Protection, Survey};
use crate::sandbox::{GuestPath, Level, Root, View};

/// What programs need in order to run. The rest of /etc is where a machine keeps its secrets.
const SYSTEM: [&str; 17] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/ssl/certs",
];
/// Each takes a descriptor, of which a process usually has 1,024.
const MAX_GUARDS: usize = 700;

#[derive(Default)]
pub(super) struct Layout {
    pub(super) arguments: Vec<OsString>,
    /// What is mounted, held open. A path could be made to lead elsewhere before bubblewrap reads it.
    pub(super) sources: Vec<OwnedFd>,
}

/// What is mounted over a path inside a granted folder, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Guard {
    /// The folder itself, since a mount point cannot be renamed or removed.
    Pinned,
    ReadOnly,
    Hidden,
}

impl Layout {
    pub(super) fn of(view: &View) -> Result<Self, Failure> {
        let mut layout = Self::default();
        if view.has_the_whole_host() {
            layout.add_host()
        } else {
            layout.add_system(view)
        }
        for (index, path) in view.granted.iter().enumerate() {
            let covers = |(at, other): (usize, &GuestPath)| other.holds(path) && (other != path || at < index);
            if let (Ok(mount), false) = (view.mount(path.root), view.granted.iter().enumerate().any(covers)) {
                layout.add_granted(view, mount, path)?;
            }
        }
        layout.add(["--remount-ro", "/"]);
        Ok(layout)
    }

    fn add(&mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
    }

    /// Entry by entry, which leaves room for the roots beside them.
    fn add_host(&mut self) {
        let is_replaced = |path: &Path| path == "/proc" || Root::ALL.iter().any(|root| path == root.name());
        for path in fs::read_dir("/").into_iter().flatten().flatten().map(|entry| entry.path()) {
            match fs::read_link(&path) {
                _ if is_replaced(&path) => {}
                Ok(target) => self.add([Path::new("--symlink"), &target, &path]),
                Err(_) => self.add([Path::new("--dev-bind-try"), &path, &path]),
            }
        }
        self.add(["--proc", "/proc"]);
    }

    fn add_system(&mut self, view: &View) {
        let resolver = (view.level == Level::Unrestricted).then_some("/etc/resolv.conf");
        for path in SYSTEM.into_iter().chain(resolver) {
            match fs::read_link(path).ok().filter(|_| !path.starts_with("/etc/")) {
                Some(target) => self.add([Path::new("--symlink"), &target, path.as_ref()]),
                None => self.add(["--ro-bind-try", path, path]),
            }
        }
        // Such as a project in /usr/src, which would be in plain sight there.
        let sandbox = view.run.caller.sandbox();
        let chosen = sandbox.workspace.iter().chain(&sandbox.project_root).map(PathBuf::as_path);
        let mut own: Vec<_> = private_folders(&view.run).map(|(_, path)| path).chain(chosen).map(real_path).collect();
        own.retain(|path| path.is_dir() && SYSTEM.iter().any(|system| path.starts_with(system)));
        own.sort();
        own.dedup_by(|inner, outer| inner.starts_with(outer));
        own.iter().for_each(|path| self.hide_folder(path));

        // For root, /proc/sys would be a way out.
        self.add(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]);
        let size = view.run.limits().file_writes.max(1).to_string();
        self.add(["--size", &size, "--tmpfs", "/dev/shm", "--remount-ro", "/dev", "--size", &size, "--tmpfs", "/tmp"]);
    }

    /// A granted path that does not exist, is hidden or has a link in it is left out.
    fn add_granted(&mut self, view: &View, mount: &Mount, path: &GuestPath) -> Result<(), Failure> {
        let is_guarded = mount.is_guarded && !view.has_the_whole_host();
        let protection = mount.protection(&path.below).filter(|_| is_guarded);
        let source = open(mount, &path.below).ok().filter(|_| protection != Some(Protection::Hidden));
        let Some((source, FileType::Directory | FileType::RegularFile)) = source else { return Ok(()) };
        let is_writable = view.may_write.is_ok() && protection.is_none();
        self.bind(source, is_writable, &inside(path.root, &path.below));
        if !is_guarded {
            return Ok(());
        }

        let guards = guards(view, mount, &path.below)?;
        let is_under = |below: &Path, guard| below.ancestors().skip(1).any(|above| guards.get(above) >= Some(&guard));
        for (below, guard) in &guards {
            let is_read_only = !is_writable || is_under(below, Guard::ReadOnly);
            if is_under(below, Guard::Hidden) || is_read_only && *guard != Guard::Hidden {
                continue;
            }
            let target = inside(path.root, below);
            let unguardable =
                |why: &str| Failure::new(code::FAILED, format!("{} cannot be protected: {why}", target.display()));
            if self.sources.len() > MAX_GUARDS {
                return Err(unguardable(&format!(
                    "there are over {MAX_GUARDS} such paths; choose a smaller `--project-root`"
                )));
            }
            match (open(mount, below).map_err(|error| unguardable(&format!("{error}; try again")))?, guard) {
                // Nothing can be mounted on a link. What it leads to has a guard of its own.
                ((_, FileType::Symlink), _) => {}
                ((_, FileType::Directory), Guard::Hidden) => self.hide_folder(&target),
                // A device on a mount that allows none cannot be opened.
                (_, Guard::Hidden) => self.add([Path::new("--ro-bind"), "/dev/null".as_ref(), &target]),
                ((source, _), guard) => self.bind(source, *guard == Guard::Pinned, &target),
            }
        }
        Ok(())
    }

    fn bind(&mut self, source: OwnedFd, is_writable: bool, target: &Path) {
        self.add([if is_writable { "--bind-fd" } else { "--ro-bind-fd" }, &source.as_raw_fd().to_string()]);
        self.add([target]);
        self.sources.push(source);
    }

    fn hide_folder(&mut self, target: &Path) {
        self.add([Path::new("--tmpfs"), target, "--remount-ro".as_ref(), target]);
    }
}

/// In order, so that a folder comes before what it holds.
fn guards(view: &View, mount: &Mount, granted: &Path) -> Result<BTreeMap<PathBuf, Guard>, Failure> {
    let Survey { protected, special } = Survey::of(&mount.path, granted, &view.run)?;
    let guard = |(path, how)| (path, if how == Protection::Hidden { Guard::Hidden } else { Guard::ReadOnly });
    let stand_ins = mount.stand_ins.iter().filter(|(path, _)| mount.path.join(path).exists()).cloned();
    let protected = protected.into_iter().chain(stand_ins).map(guard);
    // A socket in the project leads to a server outside, with or without a network.
    let special = special.into_iter().map(|path| (path, Guard::Hidden));
    let inner_root = mount.inner_root.clone().filter(|root| root != granted).map(|root| (root, Guard::Pinned));
    let mut guards = BTreeMap::new();
    for (path, guard) in protected.chain(special).chain(inner_root).filter(|(path, _)| path.starts_with(granted)) {
        for above in path.ancestors().skip(1).take_while(|above| above.starts_with(granted) && *above != granted) {
            guards.entry(above.to_owned()).or_insert(Guard::Pinned);
        }
        let known = guards.entry(path).or_insert(guard);
        *known = guard.max(*known);
    }
    Ok(guards)
}

fn open(mount: &Mount, below: &Path) -> std::io::Result<(OwnedFd, FileType)> {
    let path: PathBuf = Path::new(".").iter().chain(below).collect();
    let (flags, resolve) = (OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, ResolveFlags::NO_SYMLINKS);
    let source = openat2(&mount.folder, path, flags, Mode::empty(), resolve | ResolveFlags::BENEATH)?;
    let kind = FileType::from_raw_mode(fstat(&source)?.st_mode);
    Ok((source, kind))
}

fn inside(root: Root, below: &Path) -> PathBuf {
    Path::new(root.name()).iter().chain(below).collect()
}
