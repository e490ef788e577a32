//! A throwaway home and working folder, and the binary run inside them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Witmoot {
    root: TempDir,
    variables: Vec<(String, String)>,
}

/// How a command ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) succeeded: bool,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Witmoot {
    pub(crate) fn new() -> Self {
        let root = TempDir::new().unwrap();
        std::fs::create_dir(root.path().join("work")).unwrap();
        let witmoot = Self { root, variables: Vec::new() };
        // Tests that look at a store's files fail there; the others must pass as they are.
        if std::env::var("WITMOOT_TEST_STORE").is_ok_and(|store| store == "postgres") {
            let schema = witmoot_catalog::digest(witmoot.home().as_os_str().as_encoded_bytes());
            return witmoot.with("WITMOOT_STORE", &crate::cluster::Cluster::shared().store_url(&schema[..20]));
        }
        witmoot
    }

    /// Sets an environment variable for every later command.
    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// A path in the working folder.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    /// The folder of the default project's store.
    pub(crate) fn store(&self) -> PathBuf {
        self.home().join("projects/_default")
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_witmoot"));
        let is_ours = |name: &str| name.starts_with("WITMOOT_") || name.starts_with("THOUGHTBOX_");
        for (inherited, _) in std::env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
            command.env_remove(inherited);
        }
        // All tests share one compile cache, so that the script engine is compiled once.
        command
            .env("WITMOOT_HOME", self.home())
            .env("WITMOOT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.envs(self.variables.clone()).args(args).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, b"")
    }

    pub(crate) fn run_with_input(&self, args: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command(args).spawn().unwrap();
        // A command that refuses its input may not read all of it.
        child.stdin.take().unwrap().write_all(input).ok();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Ran { succeeded: output.status.success(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(matches!(output.status.code(), Some(0..=2)), "{args:?} crashed: {ran:?}");
        ran
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert!(ran.succeeded, "{args:?} failed: {ran:?}");
        ran.stdout
    }

    /// All the output of a command that must fail.
    #[track_caller]
    pub(crate) fn refused(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert!(!ran.succeeded, "{args:?} succeeded: {ran:?}");
        ran.stdout + &ran.stderr
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }

    /// A script's whole reply. The exit status must agree with it.
    #[track_caller]
    pub(crate) fn reply(&self, code: &str) -> Value {
        let ran = self.run_with_input(&["exec", "-"], code.as_bytes());
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no reply: {ran:?}"));
        assert_eq!(ran.succeeded, reply.get("error").is_none(), "{reply}");
        reply
    }

    /// The result of a script that must succeed.
    #[track_caller]
    pub(crate) fn result(&self, code: &str) -> Value {
        let mut reply = self.reply(code);
        assert!(reply.get("error").is_none(), "{code}\n=> {reply}");
        reply["result"].take()
    }

    /// The error of a script that must fail.
    #[track_caller]
    pub(crate) fn error(&self, code: &str) -> String {
        let reply = self.reply(code);
        reply["error"].as_str().unwrap_or_else(|| panic!("{code}\n=> {reply}")).to_owned()
    }

    /// Runs each `witmoot plugin` command that a denial quotes.
    #[track_caller]
    pub(crate) fn follow_advice(&self, denial: &str) {
        let commands: Vec<_> = denial.split('`').filter_map(|quoted| quoted.strip_prefix("witmoot plugin ")).collect();
        assert!(!commands.is_empty(), "no command in: {denial}");
        for command in commands {
            self.ok(&["plugin"]
                .into_iter()
                .chain(command.split(' ').map(|word| word.trim_matches('\'')))
                .collect::<Vec<_>>());
        }
    }

    pub(crate) fn timeline(&self) -> Vec<Value> {
        serde_json::from_value(self.json(&["timeline", "--json"])).unwrap()
    }

    /// Packs a crate of the guest workspace into the working folder. `wit` is relative to the repository.
    #[track_caller]
    pub(crate) fn pack(&self, name: &str, manifest: &str, wit: &str) -> String {
        let package = format!("{name}.packed.wasm");
        self.write("plugin.toml", manifest);
        let (component, wit) = (guest(name), repository().join(wit));
        self.ok(&["plugin", "pack", component.to_str().unwrap(), "--wit", wit.to_str().unwrap(), "-o", &package]);
        package
    }

    #[track_caller]
    pub(crate) fn install(&self, name: &str, manifest: &str, wit: &str) {
        self.ok(&["plugin", "install", &self.pack(name, manifest, wit), "--allow-unsigned", "--yes"]);
    }

    /// Installs a plugin of `tests/guests`, with more lines for its manifest.
    #[track_caller]
    pub(crate) fn with_guest(self, name: &str, more_manifest: &str) -> Self {
        self.install(name, &(guest_manifest(name) + more_manifest), &format!("tests/guests/{name}/wit"));
        self
    }

    /// The files of the default project's store that hold this text, in any letter case.
    pub(crate) fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let text = text.to_ascii_lowercase();
        let holds = |file: &PathBuf| {
            std::fs::read(file).unwrap().to_ascii_lowercase().windows(text.len()).any(|bytes| bytes == text.as_bytes())
        };
        let (mut folders, mut files) = (vec![self.store()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { folders.push(path) } else { files.push(path) }
            }
        }
        files.into_iter().filter(holds).collect()
    }
}

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn guest_manifest(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/guests").join(name).join("plugin.toml")).unwrap()
}

/// The component that a crate of the guest workspace was built to.
pub(crate) fn guest(name: &str) -> PathBuf {
    let file = format!("../guests/wasm32-wasip2/release/{}.wasm", name.replace('-', "_"));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    assert!(path.is_file(), "{} has not been built; run `./just guests`", path.display());
    path
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "expected {part:?} in: {text}");
    }
}
