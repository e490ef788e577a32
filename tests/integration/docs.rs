//! The manual's links lead somewhere, and the tests that its security page cites exist.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::repository;

#[test]
fn every_promise_cites_tests_that_exist() {
    let (page, tests) = (read(&repository().join("docs/security.md")), test_names());
    let section = page.split("\n## ").find(|section| section.starts_with("What is promised")).unwrap();
    let is_promise = |line: &&str| line.starts_with("| ") && *line != "| Promise | Tests |";
    let promises: Vec<_> = section.lines().filter(is_promise).collect();
    assert!(!promises.is_empty());

    let mut missing = Vec::new();
    for promise in promises {
        let last_cell = promise.rsplit('|').nth(1).unwrap();
        let cited: Vec<_> = last_cell.split('`').skip(1).step_by(2).collect();
        assert!(!cited.is_empty(), "no test holds: {promise}");
        missing.extend(cited.into_iter().filter(|name| !tests.contains(*name)));
    }
    assert!(missing.is_empty(), "docs/security.md cites tests that do not exist: {missing:#?}");
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut pages = files(&repository().join("docs"), ".md");
    pages.push(repository().join("README.md"));

    let (mut checked, mut broken) = (0, Vec::new());
    for page in &pages {
        for link in links(&read(page)).into_iter().filter(|link| !link.contains(':')) {
            let (path, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            checked += 1;
            if !target.exists() || (!anchor.is_empty() && !anchors(&read(&target)).contains(anchor)) {
                broken.push(format!("{}: {link}", page.file_name().unwrap().display()));
            }
        }
    }
    assert_ne!(checked, 0);
    assert!(broken.is_empty(), "these links lead nowhere: {broken:#?}");
}

#[test]
fn code_holds_no_links_or_headings() {
    let page = "# The `a.b` plugin, 1-2\n[`x`](one.md) `y[0](z)` [two\nlines](#two)\n\
                ```sh\n# comment [no](no.md)\n```\n## Again\n### Again\n";
    assert_eq!(links(page), ["one.md", "#two"]);
    assert_eq!(Vec::from_iter(anchors(page)), ["again", "again-1", "the-ab-plugin-1-2"]);
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}

/// At any depth.
fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, ending));
        } else if path.to_string_lossy().ends_with(ending) {
            found.push(path);
        }
    }
    found
}

/// Rust's test functions, and the titles of the MCP tests.
fn test_names() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in ["catalog", "host", "tests/integration"].iter().flat_map(|top| files(&repository().join(top), ".rs")) {
        let source = read(&file);
        let name = |test: &str| Some(test.split_once("fn ")?.1.split_once('(')?.0.to_owned());
        names.extend(source.split("#[test]").skip(1).filter_map(name));
        let listed = source.split("on_every_backend![").skip(1).filter_map(|list| list.split_once(']'));
        names.extend(listed.flat_map(|(list, _)| list.split(',')).map(|name| name.trim().to_owned()));
    }
    for file in files(&repository().join("tests"), ".test.js") {
        names.extend(read(&file).lines().filter_map(title));
    }
    names
}

/// The title of the test that starts on this line, with `…` for each `${...}`.
fn title(line: &str) -> Option<String> {
    let arguments = ["test(", "testEverywhere("].iter().find_map(|call| line.trim_start().strip_prefix(call))?;
    let literal = arguments.split(arguments.chars().next()?).nth(1)?;
    let mut parts = literal.split("${");
    let first = parts.next()?.to_owned();
    parts.try_fold(first, |title, part| Some(format!("{title}…{}", part.split_once('}')?.1)))
}

/// The lines outside fenced code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    let mut is_code = false;
    page.lines().filter(move |line| {
        let is_fence = line.trim_start().starts_with("```");
        is_code ^= is_fence;
        !is_code && !is_fence
    })
}

/// The targets of inline links, which are the only kind that the manual uses.
fn links(page: &str) -> Vec<String> {
    let targets = |line: &str| {
        let outside_code: String = line.split('`').step_by(2).collect();
        outside_code.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.to_owned())).collect::<Vec<_>>()
    };
    prose(page).flat_map(targets).collect()
}

/// As GitHub makes them from headings: a repeated one gets a number.
fn anchors(page: &str) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    for heading in prose(page).filter(|line| line.starts_with('#')) {
        let mut slug = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let (mut anchor, mut repeats) = (slug.clone(), 0);
        while !anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
    anchors
}
