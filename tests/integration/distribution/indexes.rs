//! Writing indexes, remembering them and searching them.

use serde_json::{Value, json};

use super::certificates::Certificates;
use super::docker_registry::Registry;
use super::server::{Server, reply, serving};
use super::{install, last_line, one_error, package, sha256, user};
use crate::harness::{Witmoot, assert_mentions};

/// Nothing fetches these.
fn source(name: &str, version: &str) -> String {
    format!("oci://registry.invalid/{name}@{}", sha256(version.as_bytes()))
}

fn entry(name: &str, version: &str, description: &str, source: &str) -> String {
    let [name, version, description, source] = [name, version, description, source].map(|text| json!(text));
    format!("\n[[plugin]]\nname = {name}\nversion = {version}\ndescription = {description}\nsource = {source}\n")
}

fn index(plugins: &[(&str, &str, &str)]) -> String {
    let entries = plugins.iter().map(|(name, version, about)| entry(name, version, about, &source(name, version)));
    format!("format = 1\n{}", entries.collect::<String>())
}

/// Each result's name and version.
#[track_caller]
fn found(witmoot: &Witmoot, args: &[&str]) -> Vec<String> {
    let results = witmoot.json(&[&["plugin", "search", "--json"], args].concat());
    let label = |found: &Value| format!("{} {}", found["name"].as_str().unwrap(), found["version"].as_str().unwrap());
    results.as_array().unwrap().iter().map(label).collect()
}

#[test]
fn a_team_publishes_an_index_and_another_installs_from_it() {
    let (registry, certificates) = (Registry::anonymous(), Certificates::new());
    let author = certificates.trusted_by(user());
    let publish =
        ["plugin", "publish", &package(&author, "1.0.0").0, &registry.reference("probe"), "--index", "index.toml"];
    let pin = last_line(&author.ok(&publish));
    assert_mentions(&author.ok(&publish), &["already lists probe 1.0.0"]);
    let bytes = package(&author, "2.0.0").1;
    let downloads = Server::secure(&certificates, serving(bytes.clone()));
    let url = last_line(&author.ok(&["plugin", "index", "append", "index.toml", &downloads.url("/probe.wasm")]));
    assert_eq!(url, downloads.url(&format!("/probe.wasm#sha256={}", witmoot_catalog::digest(&bytes))));

    let site = Server::secure(&certificates, serving(std::fs::read(author.path("index.toml")).unwrap()));
    let (reader, index) = (certificates.trusted_by(user()), site.url("/index.toml"));
    assert_mentions(&reader.ok(&["plugin", "index", "add", &index]), &["2 entries"]);
    let about = "Does whatever a test tells it to";
    let result = |version, source| json!({ "name": "probe", "version": version, "description": about, "source": source, "index": index });
    let results = reader.json(&["plugin", "search", "--json", "--all-versions"]);
    assert_eq!(results, json!([result("2.0.0", &url), result("1.0.0", &pin)]));
    assert_eq!(reader.ok(&["plugin", "search", "whatever"]), format!("probe  2.0.0  {about}  {url}\n"));

    // Being listed approves nothing.
    assert_mentions(&reader.refused(&["plugin", "install", &pin, "--yes"]), &["--allow-unsigned"]);
    assert_eq!(install(&reader, &pin), "1.0.0");
    assert_eq!(install(&reader, &url), "2.0.0");
}

#[test]
fn search_matches_every_word_and_shows_the_newest_release() {
    let witmoot = user();
    let plugins = [
        ("alerts", "1.0.0", "Severe WEATHER warnings"),
        ("weather", "1.9.0", "Forecasts, of old"),
        ("weather", "1.10.0", "Forecasts"),
        ("weather", "2.0.0-rc.1", "Forecasts"),
        ("space-weather", "0.1.0-alpha", "Solar forecasts"),
        ("tickets", "3.0.0", "Überall 天气"),
    ];
    witmoot.write("a.toml", index(&plugins));
    let search = |args: &[&str]| found(&witmoot, &[&["--index", "a.toml"], args].concat());
    assert_eq!(search(&["Weather"]), ["weather 1.10.0", "space-weather 0.1.0-alpha", "alerts 1.0.0"]);
    assert_eq!(search(&["weather", "solar"]), ["space-weather 0.1.0-alpha"]);
    assert_eq!(search(&["über 天气"]), ["tickets 3.0.0"]);
    assert_eq!(search(&["old"]), [""; 0]);
    assert_eq!(search(&["old", "--all-versions"]), ["weather 1.9.0"]);
    assert_eq!(search(&[]).len(), 4);

    // One index cannot hide another's plugin, and what both list is shown once.
    witmoot.write("b.toml", index(&[("weather", "99.0.0", "Forecasts"), plugins[4]]));
    let both = search(&["forecasts", "--index", "b.toml"]);
    assert_eq!(both, ["space-weather 0.1.0-alpha", "weather 99.0.0", "weather 1.10.0"]);
    assert!(!witmoot.home().exists());
}

#[test]
fn indexes_are_remembered_in_the_home_and_never_found_in_a_project() {
    let witmoot = user();
    witmoot.write("a.toml", index(&[("first", "1.0.0", "")]));
    witmoot.write("b.toml", index(&[("second", "1.0.0", "")]));
    witmoot.write("indexes.toml", "indexes = [\"a.toml\"]");
    one_error(&witmoot, &["plugin", "search"], &["no index to search", "plugin index add"]);
    one_error(&witmoot, &["plugin", "index", "add", "mistyped.toml"], &["no such file"]);
    one_error(&witmoot, &["plugin", "index", "add", "indexes.toml"], &["format = 1"]);
    assert!(!witmoot.home().exists());

    for file in ["a.toml", "./a.toml", "b.toml"] {
        witmoot.ok(&["plugin", "index", "add", file]);
    }
    let folder = witmoot.path("").canonicalize().unwrap();
    assert_eq!(
        witmoot.json(&["plugin", "index", "list", "--json"]),
        json!([folder.join("a.toml"), folder.join("b.toml")])
    );
    let elsewhere = witmoot.command(&["plugin", "search"]).current_dir(witmoot.path("docker")).output().unwrap();
    assert_mentions(&String::from_utf8(elsewhere.stdout).unwrap(), &["first", "second"]);
    assert_eq!(found(&witmoot, &["--index", "b.toml"]), ["second 1.0.0"]);

    std::fs::remove_file(witmoot.path("a.toml")).unwrap();
    witmoot.ok(&["plugin", "index", "remove", "a.toml"]);
    one_error(&witmoot, &["plugin", "index", "remove", "a.toml"], &["not remembered"]);
    assert_eq!(witmoot.ok(&["plugin", "index", "list"]), format!("{}\n", folder.join("b.toml").display()));
}

#[test]
fn an_index_reads_the_same_however_it_was_saved() {
    let (witmoot, text) = (user(), index(&[("weather", "1.0.0", "Météo 天气 🌦")]));
    let read = |bytes: &[u8]| {
        witmoot.write("a.toml", bytes);
        witmoot.json(&["plugin", "search", "--index", "a.toml", "--json"])
    };
    let (expected, windows) = (read(text.as_bytes()), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(expected[0]["description"], "Météo 天气 🌦");
    assert_eq!(read(windows.as_bytes()), expected);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(&windows.encode_utf16().flat_map(unit).collect::<Vec<_>>()), expected);
    }
}

#[test]
fn a_broken_index_is_reported_and_hides_no_other() {
    let (witmoot, good) = (user(), index(&[("weather", "1.0.0", "")]));
    witmoot.write("good.toml", &good);
    let gone = Server::plain(|_, stream| reply(stream, 404, &[], b""));
    let (gone, pinned) = (gone.url("/index.toml"), source("weather", "1.0.0"));
    for (location, content, expected) in [
        ("bad.toml", "<html>".to_owned(), "line 1"),
        ("bad.toml", String::new(), "format = 1"),
        ("bad.toml", "format = 2\nshards = []".to_owned(), "upgrade Witmoot"),
        ("bad.toml", format!("{good}trusted = true"), "line 8: unknown field `trusted`"),
        ("bad.toml", good.replace("\"1.0.0\"", "\"one\""), "line 5"),
        (
            "bad.toml",
            good.replace(&pinned, "oci://registry.invalid/weather:1"),
            "line 4: the source of `weather` must be pinned",
        ),
        ("bad.toml", good.replace(&pinned, "/tmp/weather.wasm"), "must be pinned"),
        ("bad.toml", format!("format = 1\nplugin = {}", "[".repeat(100_000)), "line 2"),
        ("bad.toml", "#".repeat((16 << 20) + 1), "limit of 16 MiB"),
        ("missing.toml", String::new(), "no such file"),
        (&gone, String::new(), "404"),
    ] {
        witmoot.write("bad.toml", content);
        let ran = witmoot.run(&["plugin", "search", "--json", "--index", location, "--index", "good.toml"]);
        assert!(ran.succeeded && ran.stderr.lines().count() == 1, "{ran:?}");
        assert_mentions(&ran.stderr, &["warning: ", location, expected]);
        assert_eq!(serde_json::from_str::<Value>(&ran.stdout).unwrap()[0]["source"], pinned);
        one_error(&witmoot, &["plugin", "search", "--index", location], &["error: ", expected]);
    }
    let ran = witmoot.run(&["plugin", "search", "--index", "good.toml", "--index", "https://"]);
    assert_mentions(&(ran.stdout + &ran.stderr), &[&pinned, "warning: index 2 of 2: the URL is wrong"]);
}

#[test]
fn an_index_cannot_steer_the_terminal() {
    let (witmoot, pinned) = (user(), source("weather", "1.0.0"));
    let hostile = "a\x1b[2J\r\nb\u{9b}1m\u{202e}c\u{2028}d\u{e0041}\x07";
    witmoot.write("a.toml", index(&[("weather", "1.0.0", hostile), ("wordy", "1.0.0", &"long ".repeat(10_000))]));
    let results = witmoot.json(&["plugin", "search", "--index", "a.toml", "--json"]);
    assert_eq!(results[0]["description"], "a�[2J b�1m�c d��");
    assert_eq!(results[1]["description"].as_str().unwrap().chars().count(), 300);
    let table = witmoot.ok(&["plugin", "search", "--index", "a.toml"]);
    assert!(table.lines().count() == 2 && table.lines().all(|line| line.chars().count() < 200), "{table}");
    assert_mentions(&table, &["a�[2J b�1m�c d��"]);

    for text in [
        entry(hostile, "1.0.0", "", &pinned),
        entry("weather", hostile, "", &pinned),
        format!("{} = 1", json!(hostile.repeat(1000))),
    ] {
        witmoot.write("a.toml", format!("format = 1\n{text}"));
        let error = one_error(&witmoot, &["plugin", "search", "--index", "a.toml"], &["is broken"]);
        assert!(error.len() < 1000 && !error.contains(['\x1b', '\r', '\u{9b}', '\u{202e}', '\u{2028}']), "{error}");
    }
}

#[test]
fn an_index_cannot_put_shell_syntax_in_a_source() {
    let (witmoot, pin) = (user(), format!("#sha256={}", "0".repeat(64)));
    let search = ["plugin", "search", "--index", "a.toml"];
    let list = |source: &str| witmoot.write("a.toml", format!("format = 1\n{}", entry("weather", "1.0.0", "", source)));
    for syntax in "$`;&|<>()'\"\\*?!{}[]%^, \t\n".chars() {
        list(&format!("https://plugins.invalid/a{syntax}b{pin}"));
        one_error(&witmoot, &search, &["the source of `weather` must be at most"]);
    }
    list(&format!("--yes=https://plugins.invalid/a{pin}"));
    one_error(&witmoot, &search, &["must be pinned"]);
    let plain = format!("https://plugins.invalid/~team/a_b-1.0+x.wasm{pin}");
    list(&plain);
    assert_mentions(&witmoot.ok(&search), &[&plain]);
}

#[test]
fn adding_to_an_index_keeps_the_rest_of_it_and_replaces_only_when_asked() {
    let witmoot = user();
    let server = Server::plain(serving(package(&witmoot, "1.0.0").1));
    let (here, there) = (server.url("/here.wasm"), server.url("/there.wasm"));
    let before = format!("# Ours\n{}", index(&[("weather", "1.0.0", "Forecasts")])).replace('\n', "\r\n");
    witmoot.write("a.toml", &before);
    let text = || std::fs::read_to_string(witmoot.path("a.toml")).unwrap();
    let permissions = || std::fs::metadata(witmoot.path("a.toml")).unwrap().permissions();
    let permitted = permissions();

    witmoot.ok(&["plugin", "index", "append", "a.toml", &here]);
    let added = text();
    assert!(added.starts_with(&before) && added.contains(&here) && permissions() == permitted, "{added}");
    for (source, expected) in [
        (there.as_str(), "another entry for probe 1.0.0"),
        ("probe-1.0.0.wasm", "cannot list a file"),
        (&server.url("/here.wasm?token=x"), "the source of `probe` must be"),
    ] {
        one_error(&witmoot, &["plugin", "index", "append", "a.toml", source], &[expected]);
        assert_eq!(text(), added);
    }
    witmoot.ok(&["plugin", "index", "append", "a.toml", &there, "--replace"]);
    assert_eq!(text(), added.replace(&here, &there));
}

#[test]
fn additions_made_at_once_are_all_kept() {
    let witmoot = user();
    let servers =
        ["1.0.0", "2.0.0", "3.0.0", "4.0.0"].map(|version| Server::plain(serving(package(&witmoot, version).1)));
    // Long enough to read that the commands overlap.
    let versions: Vec<_> = (0..2000).map(|patch| format!("0.0.{patch}")).collect();
    witmoot.write("a.toml", index(&versions.iter().map(|version| ("old", version.as_str(), "")).collect::<Vec<_>>()));
    std::thread::scope(|scope| {
        for server in &servers {
            scope.spawn(|| witmoot.ok(&["plugin", "index", "append", "a.toml", &server.url("/probe.wasm")]));
        }
    });
    assert_eq!(found(&witmoot, &["probe", "--index", "a.toml", "--all-versions"]).len(), servers.len());
}
