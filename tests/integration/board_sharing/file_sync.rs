//! `sync` through a shared file.

use std::fs;

use serde_json::json;

use super::*;
use crate::harness::assert_mentions;

#[test]
fn blackboards_file_is_pulled_and_pushed_to() {
    let witmoot = machine().with("OCTOBOARD_SYNC_TARGET", "team.json");
    let mut theirs = unsigned();
    theirs["reviews"][0]["ofALaterVersion"] = json!(1.5);
    witmoot.write("team.json", theirs.to_string());
    assert_eq!(witmoot.ok(&["board", "sync", "pull"]), format!("Pulled: {ALL_OF_THE_FIXTURE}.\n"));
    assert_eq!(witmoot.ok(&["board", "sync", "pull"]), format!("Pulled: {NOTHING}.\n"));
    assert_eq!(held(&witmoot), [""; 0]);
    assert_eq!(witmoot.ok(&["board", "sync", "push"]), format!("Pushed: {NOTHING}.\n"));
    assert_eq!(fs::read_to_string(witmoot.path("team.json")).unwrap(), theirs.to_string());

    witmoot.ok(&["board", "review", "HEAD", "--by", "human", "--name", "reviewer", "--outcome", "rejected"]);
    assert_mentions(&witmoot.ok(&["board", "sync", "push", "--range", "main..HEAD~1"]), &[NOTHING]);
    assert_mentions(&witmoot.ok(&["board", "sync", "push"]), &["0 attribution(s), 1 review(s)"]);
    let mut shared = read_json(witmoot.path("team.json"));
    assert_eq!(shared["reviews"].as_array_mut().unwrap().pop().unwrap()["outcome"], "rejected");
    shared["exportedAt"] = theirs["exportedAt"].clone();
    assert_eq!(shared.to_string(), theirs.to_string());

    let pushed = witmoot.ok(&["board", "sync", "push", "--target", "new/folder/team.json"]);
    assert_mentions(&pushed, &["5 attribution(s), 5 review(s), 2 session(s), 1 decision(s)"]);
}

#[test]
fn fingerprints_and_signed_reviews_survive_a_file() {
    let drive = Witmoot::new();
    let file = text(drive.path("team.json"));
    assert_the_gate_survives(
        |author| drop(author.ok(&["board", "sync", "push", "--target", &file])),
        |ci| drop(ci.ok(&["board", "sync", "pull", "--target", &file])),
    );
}

#[test]
fn pushers_at_once_lose_nothing() {
    let (drive, team) = (Witmoot::new(), [(); 6].map(|()| machine()));
    let file = text(drive.path("team.json"));
    for member in &team {
        member.ok(&["board", "link"]);
    }
    // While the test holds the lock, they all line up behind it.
    let lock = fs::File::create(drive.path("team.json.lock")).unwrap();
    lock.lock().unwrap();
    let pushers = team.each_ref().map(|it| it.command(&["board", "sync", "push", "--target", &file]).spawn().unwrap());
    for member in &team {
        exported(member);
    }
    assert!(!drive.path("team.json").exists());
    drop(lock);

    for pusher in pushers {
        let output = pusher.wait_with_output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stdout), &["Pushed: 2 attribution(s)"]);
    }
    assert_eq!(read_json(&file)["attributions"].as_array().unwrap().len(), 12);
    assert_eq!(fs::read_dir(drive.path("")).unwrap().count(), 2);
}

#[test]
fn a_damaged_file_is_refused_and_left_as_it_is() {
    let (witmoot, whole) = (machine(), unsigned().to_string());
    witmoot.ok(&["board", "link"]);
    let conflicted = format!("<<<<<<< ours\n{whole}");
    let unlisted = whole.replace(r#""reviews":["#, r#""reviews":3,"x":["#);
    let (nameless, twice) = (whole.replacen(r#""id""#, r#""di""#, 1), whole.repeat(2));
    for damaged in
        ["", "{}", "null", r#"{"name": "a package"}"#, &whole[..500], &conflicted, &unlisted, &nameless, &twice]
    {
        witmoot.write("team.json", damaged);
        for direction in ["push", "pull"] {
            let refusal = witmoot.refused(&["board", "sync", direction, "--target", "team.json"]);
            assert_mentions(&refusal, &["team.json is damaged", "left as it is"]);
        }
        assert_eq!(fs::read_to_string(witmoot.path("team.json")).unwrap(), damaged);
    }
    assert_eq!(exported(&witmoot)["attributions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_wrong_target_is_an_error() {
    let witmoot = machine();
    let pull = |target: &str| witmoot.refused(&["board", "sync", "pull", "--target", target]);
    assert_mentions(&witmoot.refused(&["board", "sync", "pull"]), &["--target", "OCTOBOARD_SYNC_TARGET"]);
    assert_mentions(&witmoot.refused(&["board", "sync", "both", "--target", "team.json"]), &["push", "pull"]);
    assert_mentions(&pull("taem.json"), &["there is no taem.json"]);
    assert_mentions(&pull("src"), &["not a file"]);
    for address in ["mysql://dev:s3cr3t@127.0.0.1/team", "host=127.0.0.1 password=s3cr3t"] {
        let refusal = pull(address);
        assert!(refusal.contains("postgres://") && !refusal.contains("s3cr3t"), "{refusal}");
    }
    assert_no_board(&witmoot);
}

#[cfg(unix)]
#[test]
fn a_push_keeps_the_files_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let witmoot = machine();
    fs::copy(fixture("bundle.signed.json"), witmoot.path("src/team.json")).unwrap();
    fs::set_permissions(witmoot.path("src/team.json"), fs::Permissions::from_mode(0o664)).unwrap();
    symlink("src/team.json", witmoot.path("link.json")).unwrap();
    witmoot.ok(&["board", "link"]);
    witmoot.ok(&["board", "sync", "push", "--target", "link.json"]);

    assert!(witmoot.path("link.json").is_symlink());
    assert_eq!(witmoot.path("src/team.json").metadata().unwrap().permissions().mode() & 0o777, 0o664);
    // The old signature would no longer hold.
    assert_mentions(&machine().ok(&["board", "import", &text(witmoot.path("src/team.json"))]), &["7 attr", "unsigned"]);
}
