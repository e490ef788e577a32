//! `witmoot board`, as a person or a shell script uses it.

mod coordination;
mod places;
mod refusals;
mod reviews;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::harness::{Witmoot, repository};

/// The fixture's repository, in the folder `demo`, with `feature` checked out: two commits on top of `main`.
struct Demo {
    witmoot: Witmoot,
}

#[derive(Debug)]
struct Ended {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Demo {
    fn new() -> Self {
        let mut witmoot = Witmoot::new().with("GIT_CONFIG_GLOBAL", "/dev/null").with("USER", "dev");
        // Empty counts as not set.
        for name in ["DIR", "AGENT", "PROVIDER", "MODEL", "CLI", "SESSION", "AGENT_KIND", "VERSION", "SYNC_TARGET"] {
            witmoot = witmoot.with(&format!("OCTOBOARD_{name}"), "");
        }
        let demo = Self { witmoot };
        std::fs::create_dir(demo.path("")).unwrap();
        demo.git(&["clone", "--quiet", "--branch", "feature", fixture("repo.gitbundle").to_str().unwrap(), "."]);
        demo.git(&["branch", "--force", "main", "origin/main"]);
        demo.git(&["config", "user.name", "Dev"]);
        demo.git(&["config", "user.email", "dev@example.invalid"]);
        demo
    }

    fn path(&self, name: &str) -> PathBuf {
        self.witmoot.path("demo").join(name)
    }

    fn write(&self, name: &str, content: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    fn git(&self, args: &[&str]) -> String {
        let ended =
            end(Command::new("git").args(args).env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.path("")));
        assert_eq!(ended.code, 0, "git {args:?}: {ended:?}");
        ended.stdout
    }

    /// `witmoot board`, at the top of the repository.
    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.witmoot.command(&[&["board"], args].concat());
        command.current_dir(self.path(""));
        command
    }

    fn run(&self, args: &[&str]) -> Ended {
        end(&mut self.command(args))
    }

    #[track_caller]
    fn ok(&self, args: &[&str]) -> String {
        self.ok_in("", args)
    }

    #[track_caller]
    fn ok_in(&self, folder: &str, args: &[&str]) -> String {
        succeed(self.command(args).current_dir(self.path(folder))).stdout
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    /// All the output of a command that must end with 1.
    #[track_caller]
    fn refused(&self, args: &[&str]) -> String {
        let ended = self.run(args);
        assert_eq!(ended.code, 1, "{args:?}: {ended:?}");
        ended.stdout + &ended.stderr
    }
}

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures/blackboard").join(name)
}

fn end(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ended { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn succeed(command: &mut Command) -> Ended {
    let ended = end(command);
    assert_eq!(ended.code, 0, "{:?}: {ended:?}", command.get_args());
    ended
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn copy_old_board(to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    std::fs::write(to.join("board.db"), std::fs::read(fixture("board/board.db")).unwrap()).unwrap();
}
