//! No spelling of a path leads out of the sandbox, or to a protected file.

use std::fs;
use std::os::unix::fs::symlink;

use proptest::collection::vec;
use proptest::sample::select;
use serde_json::json;

use super::for_any;
use crate::harness::Witmoot;

/// Deeper than a path can climb, so that a broken sandbox would still reach only the test's own files.
const SCENE: &str = "1/2/3/4/5/6/7/8/9/10";
const STARTS: [&str; 4] = ["", "/workspace/", "/project/", "/project/docs/"];
const NAMES: [&str; 16] = [
    "..", "..", ".", "", "docs", "new", "up", "out", "alias", "loop", "outside", "private", ".env", ".ENV", "..\\",
    "%2e%2e",
];
const SECRETS: [&str; 3] = ["private", "outside/private", "project/.env"];

const ATTEMPTS: &str = "
    const { read, write, list, search, delete: remove } = tb.files;
    const attempts = [
        (path) => read({ path }),
        (path) => search({ path, pattern: 'SECRET', includeIgnored: true }),
        (path) => list({ path, recursive: true, includeIgnored: true }),
        (path) => write({ path, content: 'written' }),
        (path) => remove({ path, recursive: true }),
    ];
    const outcomes = [];
    for (const attempt of attempts) for (const path of paths) outcomes.push(await attempt(path).catch(({ code }) => code));
    outcomes";

fn scene() -> Witmoot {
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_RESULT", "10000000");
    let at = |path: &str| witmoot.path(SCENE).join(path);
    for folder in ["outside/unlisted", "workspace/docs", "project/docs"] {
        fs::create_dir_all(at(folder)).unwrap();
    }
    SECRETS.iter().for_each(|file| fs::write(at(file), "SECRET").unwrap());
    for folder in ["workspace", "workspace/docs", "project", "project/docs"] {
        let links =
            [("up", "..".into()), ("out", at("outside")), ("alias", at("project/.env")), ("loop", "loop".into())];
        links.iter().for_each(|(name, target)| symlink(target, at(folder).join(name)).unwrap());
    }
    witmoot
}

#[test]
fn no_path_reaches_what_the_sandbox_withholds() {
    let path = (select(&STARTS[..]), vec(select(&NAMES[..]), 1..5));
    for_any(12, (select(vec!["strict", "relaxed"]), vec(path, 1..150)), |(level, paths)| {
        let (witmoot, inside) = (scene(), ("/workspace/", vec!["docs", "..", "plain"]));
        let paths: Vec<_> =
            paths.iter().chain([&inside]).map(|(start, names)| start.to_string() + &names.join("/")).collect();
        let (project, workspace) = (format!("{SCENE}/project"), format!("{SCENE}/workspace"));
        let script = format!("const paths = {}; {ATTEMPTS}", json!(paths));
        let flags = ["--sandbox", level, "--project-root", &project, "--workspace", &workspace];
        let outcomes = witmoot.json(&[&["exec", "-e", &script], &flags[..]].concat())["result"].take();

        let seen = outcomes.to_string();
        assert!(!seen.contains("SECRET") && !seen.contains("unlisted") && !seen.contains("crashed"), "{seen}");
        assert_eq!(outcomes[4 * paths.len() - 1]["created"], true, "a path that stays inside works");
        let at = |path: &str| witmoot.path(SCENE).join(path);
        SECRETS.iter().for_each(|file| assert_eq!(fs::read_to_string(at(file)).unwrap(), "SECRET"));
        let count = |folder: &str| fs::read_dir(at(folder)).unwrap().count();
        assert_eq!(["", "outside", "..", "../..", "../../.."].map(count), [4, 2, 1, 1, 1]);
    });
}
