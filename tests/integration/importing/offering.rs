//! THOUGHTBOX_DATA_DIR.

use std::io::{BufRead, BufReader};

use super::{counts, put, put_session};
use crate::harness::{Witmoot, assert_mentions};

/// What `witmoot mcp` says to a client that hangs up at once.
fn greeting(witmoot: &Witmoot, project: &str) -> String {
    let ran = witmoot.run(&["mcp", "--project", project]);
    assert_eq!(ran.stdout, "");
    ran.stderr
}

#[cfg(unix)]
#[test]
fn a_server_offers_a_command_until_it_has_been_run() {
    let witmoot = Witmoot::new().with("THOUGHTBOX_DATA_DIR", "Ann's data");
    put_session(&witmoot, "s", 1);
    std::fs::rename(witmoot.path("source"), witmoot.path("Ann's data")).unwrap();
    let offer = greeting(&witmoot, "shop");
    assert_mentions(&offer, &["THOUGHTBOX_DATA_DIR", "the project shop"]);
    assert!(!witmoot.home().join("projects/shop").exists());

    let binary = witmoot.command(&[]);
    let command = offer.lines().nth(1).unwrap().replace("witmoot import", "\"$0\" import");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &command]).arg(binary.get_program());
    shell.envs(
        binary.get_envs().filter(|(name, _)| *name == "WITMOOT_CACHE_DIR").map(|(name, dir)| (name, dir.unwrap())),
    );
    assert_mentions(&command, &[&format!("WITMOOT_HOME={}", witmoot.home().display())]);
    assert_mentions(&String::from_utf8(shell.output().unwrap().stdout).unwrap(), &["into the project shop"]);
    assert!(!greeting(&witmoot, "shop").contains("THOUGHTBOX_DATA_DIR"));

    let mut server = witmoot.command(&["serve", "--listen", "127.0.0.1:0", "--project", "other"]).spawn().unwrap();
    let lines: Vec<_> = BufReader::new(server.stderr.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_mentions(&lines[1], &["witmoot import thoughtbox", "--project=other"]);
}

#[test]
fn a_folder_without_data_is_not_offered() {
    for dir in ["source", "nowhere", ""] {
        let witmoot = Witmoot::new().with("THOUGHTBOX_DATA_DIR", dir);
        put(&witmoot, "projects/site/index.html", "");
        assert!(!greeting(&witmoot, "shop").contains("THOUGHTBOX_DATA_DIR"));
    }
}

#[cfg(unix)]
#[test]
fn the_folder_defaults_to_the_variable_then_to_the_usual_one() {
    let witmoot = Witmoot::new();
    let home = witmoot.path("");
    let witmoot = witmoot.with("HOME", home.to_str().unwrap()).with("THOUGHTBOX_DATA_DIR", "");
    put_session(&witmoot, "usual", 1);
    std::fs::rename(witmoot.path("source"), witmoot.path(".thoughtbox")).unwrap();
    put_session(&witmoot, "named", 2);
    assert_eq!(counts(&witmoot.json(&["import", "thoughtbox", "--json"])), [2, 0]);
    let witmoot = witmoot.with("THOUGHTBOX_DATA_DIR", "~/source");
    assert_eq!(counts(&witmoot.json(&["import", "thoughtbox", "--json"])), [3, 0]);
}
