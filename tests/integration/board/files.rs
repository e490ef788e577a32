use serde_json::json;

use super::{check, in_repository, refuses, run};
use crate::harness::Witmoot;

#[test]
fn a_change_warns_of_the_same_task_and_of_a_live_editor() {
    let witmoot = in_repository();
    let first = "await session.start({});
        await task.define({ key: 'parser' });
        await file.changed({ path: 'src/auth.ts', task: 'parser' });
        return (await file.changed({ path: 'src/auth.ts', task: 'parser' })).warning;";
    assert_eq!(run(&witmoot, "claude", first), json!(null));

    let absolute = json!(witmoot.path("").canonicalize().unwrap().join("src/auth.ts"));
    let spellings = format!(
        "const paths = ['./src//auth.ts', 'docs/../src/auth.ts', '/project/src/auth.ts', {absolute}, 'src/auth.tsx'];
        const seen = await Promise.all(paths.map((path) => file.changed({{ path }})));
        return seen.map((it) => it.liveAgents.join());"
    );
    assert_eq!(run(&witmoot, "codex", &spellings), json!(["claude", "claude", "claude", "claude", ""]));

    let change =
        "const it = await file.changed({ path: 'src/auth.ts', task: '1' }); return [it.others.length, ...it.warnings];";
    let on_task = "2 change(s) by other agents already recorded on task \"parser\".";
    assert_eq!(run(&witmoot, "codex", change), json!([2, on_task, "LIVE: claude also editing src/auth.ts right now."]));
    run(&witmoot, "claude", "await session.stop({});");
    assert_eq!(run(&witmoot, "codex", change), json!([2, on_task]));
    assert_eq!(run(&witmoot, "codex", "return (await file.list({ path: './src/auth.ts' })).files.length"), 8);
}

#[test]
fn claims_overlap_when_one_file_can_match_both() {
    let cases = json!([
        ["src/**", "src/auth/*.ts", true],
        ["src/**", "docs/**", false],
        ["**/*.md", "docs/", true],
        ["**/*.md", "**/*.rs", false],
        ["**/*.md", "src/auth.ts", false],
        ["src/a*", "src/*z", true],
        ["src/*.rs", "src/deep/lib.rs", false],
        ["src/auth", "src/auth/*.ts", true],
        ["src/auth", "src/authors/*.ts", false],
        ["*.{md,t{xt,oml}}", "Cargo.toml", true],
        ["*.{md,txt}", "*.rs", false],
        ["v[0-4].c", "v[4-9].?", true],
        ["v[0-4].c", "v[!0-4].c", false],
        ["app/[id]/page.tsx", "app/????/*", true],
        ["app/\\[id\\]/*", "app/i/x", false],
        ["a\\*", "ab", false],
        ["文档/?.md", "文档/策.md", true],
        [".", "any/thing", true],
    ]);
    let body = format!(
        "const found = [];
        for (const [first, second] of {cases}) {{
            const orders = [];
            for (const [a, b] of [[first, second], [second, first]]) {{
                await file.claim({{ glob: a }});
                orders.push((await file.claim({{ glob: b, agent: 'codex' }})).overlaps.length > 0);
                for (const agent of ['claude', 'codex']) await file.release({{ agent }});
            }}
            found.push([first, second, orders[0] === orders[1] ? orders[0] : orders]);
        }}
        return found;"
    );
    check(&body, cases);
}

#[test]
fn a_claim_warns_and_never_blocks() {
    check(
        "const agent = 'codex', { claim } = await file.claim({ glob: 'src/auth', reason: 'Refactor' });
        const warnings = [];
        for (const _ of [1, 2]) warnings.push((await file.claim({ glob: 'src/**', agent })).warning);
        for (const path of ['src/auth/a.ts', 'src/b.ts']) warnings.push((await file.changed({ path, agent })).warning);
        const holders = async (path) => (await file.claims({ path })).claims.map((it) => it.agent).sort();
        return [warnings.map((it) => it?.replace(claim.expiresAt, 'T') ?? null), await holders(), await holders('src/b.ts'),
            (await file.list({})).files.length];",
        json!([
            [
                "CONFLICT: src/** overlaps claude's claim on src/auth (until T). Yours is recorded too.",
                "CONFLICT: src/** overlaps claude's claim on src/auth (until T). Yours is recorded too.",
                "CLAIMED: src/auth/a.ts is under claude's claim on src/auth (until T).",
                null,
            ],
            ["claude", "codex"],
            ["codex"],
            2,
        ]),
    );
}

#[test]
fn a_claim_expires_unless_it_is_renewed() {
    check(
        "const { claim } = await file.claim({ glob: 'lapsed', ttlSeconds: 1 });
        const { claim: first } = await file.claim({ glob: 'kept', ttlSeconds: 60 });
        const [renewed] = await file.renew({ glob: 'kept', ttlSeconds: 600 });
        while (Date.now() <= Date.parse(claim.expiresAt)) await new Promise((wake) => setTimeout(wake, 50));
        const warns = async (path) => (await file.changed({ path, agent: 'codex' })).claims.length;
        return [await warns('lapsed'), await warns('kept'), Date.parse(renewed.expiresAt) - Date.parse(first.expiresAt) >= 540000,
            await code(file.renew({ glob: 'lapsed' })), (await file.renew({})).map((it) => [it.glob, it.ttlSeconds])];",
        json!([0, 1, true, "not-found", [["kept", 600]]]),
    );
}

#[test]
fn a_stranger_cannot_release_or_shorten_a_claim_on_files() {
    let witmoot = Witmoot::new();
    run(&witmoot, "claude", "await file.claim({ glob: 'src/**' });");
    let cases = [
        ("file.release({ glob: 'src/**' })", "denied", "held by claude"),
        ("file.release({ glob: 'src/**', agent: 'claude' })", "denied", "held by claude"),
        ("file.renew({ glob: 'src/**', agent: 'claude', ttlSeconds: 1 })", "denied", "held by claude"),
        ("file.release({ glob: 'src/**', force: true })", "denied", "operator"),
    ];
    refuses(&witmoot, "codex", &json!(null), &cases);
    let forced = "return [(await file.release({ glob: 'src/', force: true })).length, (await file.claims({})).claims];";
    assert_eq!(run(&witmoot, "codex --role operator", forced), json!([1, []]));
}

#[test]
fn an_overlap_names_the_earlier_claim_first_whichever_lasts_longer() {
    let body = r#"
        await file.claim({ glob: "src/**", ttlSeconds: 86400, agent: "early" });
        await file.claim({ glob: "src/a.js", ttlSeconds: 600, agent: "late" });
        return (await board.conflicts()).claims.map(({ first, second }) => [first.agent, second.agent])"#;
    check(body, json!([["early", "late"]]));
}
