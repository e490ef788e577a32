//! Each kind of text that people give Witmoot, in each way that editors and shells save it.

use std::fs;

use crate::harness::{Ran, Witmoot, assert_mentions, guest, repository};

/// In another script, and in each sample that has room for free text.
const WORD: &str = "天气";
const SKILL: &str = "---\nname: tidy\ndescription: Knows 天气\n---\nLook up.\n";
/// The key whose seed is all zeros.
const SECRET_KEY: &str = "witmoot-secret-key:0000000000000000000000000000000000000000000000000000000000000000";
const PUBLIC_KEY: &str = "ed25519:3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29";

/// Gives the bytes of a text as it was saved.
type Save = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Save); 4] = [
    ("plain", |text| text.into()),
    ("a BOM, CRLF and blank lines", |text| format!("\u{feff}\n \n{text}\n \n\n").replace('\n', "\r\n").into()),
    ("PowerShell's UTF-16", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
    ("big-endian UTF-16", |text| utf16(text, u16::to_be_bytes)),
];

struct Kind {
    name: &'static str,
    /// Saves a sample, has Witmoot read it, and gives all that shows what it read.
    read: fn(&Witmoot, Save) -> String,
    shows: &'static str,
    /// What shows when the sample is in Windows-1252. None if it is all ASCII.
    in_a_code_page: Option<&'static str>,
}

const NOT_UTF8: Option<&str> = Some("UTF-8");

const KINDS: &[Kind] = &[
    Kind {
        name: "configuration",
        read: |witmoot, save| {
            put(witmoot, "../home/config.toml", save("[limits]\n# 天气\ninput = 8\n"));
            run(witmoot, "exec -e 'more-than-eight'")
        },
        shows: "larger than 8 B",
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "manifest",
        read: |witmoot, save| pack(witmoot, save, |text| text.into()) + &run(witmoot, "plugin inspect out.wasm"),
        shows: "0.1.0: 天气",
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "WIT",
        read: |witmoot, save| pack(witmoot, |text| text.into(), save) + &content(witmoot, "out.wasm"),
        shows: "In 天气, two metres",
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "script",
        read: |witmoot, save| {
            put(witmoot, "MY SCRIPT.JS", save("const word = `天气\n!`;\nreturn word;\n"));
            shown(witmoot.run(&["exec", "MY SCRIPT.JS"]))
        },
        shows: r#""result":"天气\n!""#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "changed script for a replay",
        read: |witmoot, save| {
            let code = "await tb.vars.set({ name: 'a', value: '天气' });\nreturn 1;\n";
            put(witmoot, "new.js", save(code));
            run(witmoot, &format!("replay --json --code new.js {}", witmoot.reply(code)["runId"].as_str().unwrap()))
        },
        shows: r#""verdict":"identical""#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "piped arguments",
        read: |witmoot, save| {
            let arguments = save("{\n\"title\": \"天气\"\n}\n");
            shown(witmoot.run_with_input(&["call", "notebook.document.create", "-"], &arguments))
        },
        shows: r#""title":"天气""#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "notebook",
        read: |witmoot, save| {
            let cell = "###### a.js\n\n```javascript\nconsole.log(1);\n```\n";
            let text = format!("<!-- srcbook:{{\"language\":\"javascript\"}} -->\n\n# 天气\n\nWords.\n\n{cell}");
            put(witmoot, "data/notebooks/a.src.md", save(&text));
            run(witmoot, "import thoughtbox data") + &run(witmoot, "call notebook.document.list")
        },
        shows: r#""title":"天气","language":"javascript","cellCount":3"#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "memory server's graph",
        read: |witmoot, save| {
            let entity = r#"{"type":"entity","name":"天气","entityType":"thing","observations":[]}"#;
            put(witmoot, "memory.jsonl", save(&format!("{entity}\n")));
            run(witmoot, "import mcp-memory memory.jsonl") + &run(witmoot, "call knowledge.entity.list")
        },
        shows: r#""name":"天气""#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "signed bundle, and trusted keys",
        read: |witmoot, save| {
            let bundle = source("tests/fixtures/blackboard/bundle.signed.json");
            let parsed: serde_json::Value = serde_json::from_str(&bundle).unwrap();
            put(witmoot, "bundle.json", save(&bundle));
            put(witmoot, "keys.pem", save(&format!("# 天气\n{}", parsed["signedBy"].as_str().unwrap())));
            run(witmoot, "board import bundle.json --trusted keys.pem")
        },
        shows: "5 attribution(s), 4 review(s), 2 session(s), 1 decision(s) (signature ✓)",
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "anchor",
        read: |witmoot, save| {
            witmoot.ok(&["board", "note", WORD]);
            put(witmoot, "anchor.txt", save(&witmoot.ok(&["board", "anchor"])));
            run(witmoot, "board verify --against anchor.txt")
        },
        shows: "the anchor holds",
        in_a_code_page: None,
    },
    Kind {
        name: "transcript",
        read: |witmoot, save| {
            put(witmoot, "log.jsonl", save("{\"type\":\"note\",\"text\":\"天气\"}\n"));
            run(witmoot, "board ingest --dry-run log.jsonl")
        },
        shows: r#""text":"天气""#,
        // One bad byte in what a tool printed must not cost the whole transcript.
        in_a_code_page: Some("caf\u{fffd}"),
    },
    Kind {
        name: "skill",
        read: |witmoot, save| {
            put(witmoot, "skill/SKILL.md", save(SKILL));
            run(witmoot, "skill add skill") + &run(witmoot, "skill list --json")
        },
        shows: r#""name":"tidy","description":"Knows 天气","files":[]"#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "skill in another letter case",
        read: |witmoot, save| {
            put(witmoot, "all/one/skill.md", save(&SKILL.replace("name", "Name").replace("desc", "Desc")));
            run(witmoot, "skill add all") + &run(witmoot, "skill list --json")
        },
        shows: r#""name":"tidy","description":"Knows 天气","files":[]"#,
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "index",
        read: |witmoot, save| {
            let entry = "name = \"weather\"\nversion = \"0.1.0\"\ndescription = \"天气\"";
            let source = format!("source = \"oci://registry.example.com/weather@sha256:{}\"", "0".repeat(64));
            put(witmoot, "index.toml", save(&format!("format = 1\n[[plugin]]\n{entry}\n{source}\n")));
            run(witmoot, "plugin search --index index.toml")
        },
        shows: "weather  0.1.0  天气",
        in_a_code_page: NOT_UTF8,
    },
    Kind {
        name: "signing key",
        read: |witmoot, save| {
            put(witmoot, "../home/keys/signing/mine.key", save(SECRET_KEY));
            run(witmoot, "key list")
        },
        shows: PUBLIC_KEY,
        in_a_code_page: None,
    },
    Kind {
        name: "piped secret",
        read: |witmoot, save| {
            let said = shown(witmoot.run_with_input(&["secret", "set", "KEY"], &save("open-天气\nsesame\n")));
            format!("{said}<{}>", content(witmoot, "../home/secrets/KEY"))
        },
        shows: "<open-天气\nsesame>",
        in_a_code_page: NOT_UTF8,
    },
];

#[test]
fn every_kind_reads_the_same_however_it_was_saved_or_says_why_not() {
    let code_page: Save = |text| text.split(WORD).map(str::as_bytes).collect::<Vec<_>>().join(&b"caf\xE9"[..]);
    let mut misread = Vec::new();
    for kind in KINDS {
        let same = FORMS.into_iter().map(|(form, save)| (form, save, kind.shows));
        for (form, save, expected) in same.chain(kind.in_a_code_page.map(|shows| ("Windows-1252", code_page, shows))) {
            let seen = (kind.read)(&Witmoot::new(), save);
            if !seen.contains(expected) {
                misread.push(format!("{} in {form}: expected {expected:?} in {seen:.600}", kind.name));
            }
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n\n"));
}

#[test]
fn what_is_typed_or_pasted_is_understood_or_told_what_is_wrong() {
    // As `"$(cat FILE)"` gives a file from Windows.
    let pasted = |text: &str| format!("\u{feff}{text}\r");
    let witmoot = Witmoot::new().with("WITMOOT_SIGNING_KEY", &pasted(SECRET_KEY));
    pack(&witmoot, |text| text.into(), |text| text.into());
    assert_mentions(&witmoot.ok(&["plugin", "sign", "out.wasm"]), &[PUBLIC_KEY]);
    witmoot.ok(&["trust", "add", "acme", &pasted(PUBLIC_KEY)]);
    assert_mentions(&witmoot.ok(&["trust", "list"]), &[PUBLIC_KEY]);
    assert_eq!(witmoot.json(&["call", "notebook.document.create", &pasted(r#"{"title":"天气"}"#)])["title"], WORD);

    let stored = witmoot.run_with_input(&["secret", "set", "KEY"], b"open-sesame \r\n");
    assert_mentions(&stored.stderr, &["ends with a space"]);
    assert_eq!(content(&witmoot, "../home/secrets/KEY"), "open-sesame ");

    for (configuration, cause) in [
        ("[Limits]\ninput = 8", "line 1: unknown field `Limits`"),
        ("[limits]\ninput\u{a0}= 8", "no-break space"),
        ("[limits]\ntime = “5s”", "straight quotes"),
    ] {
        put(&witmoot, "../home/config.toml", configuration.into());
        assert_mentions(&witmoot.refused(&["exec", "-e", "1"]), &["config.toml", cause]);
    }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

/// Packs the example plugin as `out.wasm`.
fn pack(witmoot: &Witmoot, save_manifest: Save, save_wit: Save) -> String {
    let manifest = source("plugins/weather/plugin.toml").replace("Current weather", WORD);
    let wit = source("plugins/weather/wit/weather.wit").replace("degrees Celsius", WORD);
    put(witmoot, "plugin.toml", save_manifest(&manifest));
    put(witmoot, "wit/Weather.WIT", save_wit(&wit));
    shown(witmoot.run(&["plugin", "pack", guest("weather").to_str().unwrap(), "--wit", "wit", "-o", "out.wasm"]))
}

fn source(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn put(witmoot: &Witmoot, name: &str, bytes: Vec<u8>) {
    fs::create_dir_all(witmoot.path(name).parent().unwrap()).unwrap();
    witmoot.write(name, bytes);
}

/// Empty if there is no such file.
fn content(witmoot: &Witmoot, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(witmoot.path(name)).unwrap_or_default()).into_owned()
}

fn run(witmoot: &Witmoot, words: &str) -> String {
    shown(witmoot.run(&words.split(' ').collect::<Vec<_>>()))
}

fn shown(ran: Ran) -> String {
    ran.stdout + &ran.stderr
}
