use serde_json::json;

use super::{Agent, check};
use crate::harness::Witmoot;

const GRAPH: &str = r#"
    await make("a", { observations: ["a1", "a2", "a3"] }); await make("b c", { observations: ["x"] });
    await entity.create({ type: "U", id: "u" }); await link("a>b b>c"); await link("a>u", "OTHER");
    const joined = async (request) => {
        const parts = (await pages(K.export, request)).map((part) => JSON.parse(part.content));
        const [entities, observations, relations] = ["entities", "observations", "relations"].map((list) => parts.flatMap((part) => part[list]));
        return [ids(entities), observations.map((it) => it.content).join(" "), pairs({ relations })].join("|");
    };
"#;

#[test]
fn parts_of_any_size_add_up_to_the_whole() {
    check(
        &format!(
            r#"{GRAPH} const exports = new Set();
            for (let limit = 1; limit <= 13; limit++) exports.add(await joined({{ limit }})).add(await joined({{ limit, start: "c" }}));
            return [...exports];"#
        ),
        json!(["a b c u|a1 a2 a3 x x|a>b b>c a>u"]),
    );
}

#[test]
fn an_export_can_be_narrowed() {
    check(
        &format!(
            r#"{GRAPH} return [await joined({{ types: ["U"] }}), await joined({{ relationTypes: ["OTHER"], types: ["T", "U"] }}),
                await joined({{ start: "b", direction: "outgoing" }}), await joined({{ start: "a", maxDepth: 1, types: ["T"] }})];"#
        ),
        json!(["u||", "a b c u|a1 a2 a3 x x|a>u", "b c|x x|b>c", "a b|a1 a2 a3 x|a>b"]),
    );
    Agent::new(&Witmoot::new(), "ada").is_refused(&[
        ("K.export({ after: 'x.y' })", "invalid-argument", "`next`"),
        ("K.export({ maxDepth: 1 })", "invalid-argument", "start"),
        ("K.export({ format: 'dot' })", "invalid-argument", "dot"),
    ]);
}

#[test]
fn text_in_a_diagram_stays_text() {
    let hostile = r##"  n0["#34;#93; --#62; #60;b#62;缓存 #37;#37; direction#32;TB end<br>T, superseded"]"##;
    check(
        r#"await make("a", { label: '"] --> <b>缓存\r\n%% direction TB\nend' }); await make("b", { content: { name: "Bee" } });
        await link("a>b", "x|y"); await entity.supersede({ id: "a", by: "b" });
        return (await pages(K.export, { format: "mermaid", limit: 3 })).map((part) => part.content.trimEnd().split("\n"));"#,
        json!([
            [
                "flowchart LR",
                hostile,
                r#"  n1["Bee<br>T"]"#,
                r#"  n0 -->|"x#124;y"| n1"#,
                r#"  more(["More follows in the next part"])"#
            ],
            ["flowchart LR", r#"  n0["Bee<br>T"]"#, hostile.replace("n0", "n1"), r#"  n0 -->|"SUPERSEDES"| n1"#],
        ]),
    );
}
