use serde_json::json;

use super::Agent;
use crate::harness::Witmoot;

#[test]
fn redaction_erases_the_text_and_keeps_the_graph() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    ada.run(
        r#"const s = "zanzibar";
        await make("a", { name: s, label: s, content: { [s]: [s] }, createdBy: s, observations: [`In ${s}`] });
        await make("b", { name: `${s} two`, content: s, visibility: "private" }); await make("c");
        await observation.add({ entityId: "c", content: `Also ${s}`, sourceSession: s, createdBy: s });
        await relation.create({ source: "a", target: "b", type: "R", properties: { s }, createdBy: s });
        await entity.supersede({ id: "c", by: "a", reason: s });"#,
    );
    let secret_entries = witmoot.timeline();
    ada.run("for (const entityId of 'ac') await observation.add({ entityId, content: 'harmless' });");
    let structure = r#"const walk = await graph.traverse({ start: "a" });
        return [ids(walk.nodes), pairs(walk), await graph.stats(), (await entity.get({ id: "c" })).supersededBy,
            await found("harmless"), (await entity.list()).entities.map((it) => [it.ref, it.visibility, it.author])];"#;
    let before = ada.run(structure);
    assert!(!witmoot.files_holding("zanzibar").is_empty());

    for entry in secret_entries {
        witmoot.ok(&["redact", &entry["seq"].to_string()]);
    }

    assert_eq!(witmoot.files_holding("zanzibar"), Vec::<std::path::PathBuf>::new());
    witmoot.ok(&["verify"]);
    assert_eq!(ada.run(structure), before);
    assert_eq!(Agent::new(&witmoot, "bob").run("return ids((await entity.list()).entities);"), "a");
    let after = ada.run(
        r#"const { name, content, observations } = await entity.get({ id: "a" });
        for (const format of ["json", "mermaid"]) await K.export({ format });
        for (const id of "ab") await shared.copy({ id });
        await entity.update({ id: "b", visibility: "public" });
        await entity.update({ id: "a", label: "Afresh" });
        await observation.delete({ id: observations[1].id });
        return [name, content, observations.map((it) => it.content), await found("zanzibar"), await found("afresh"),
            ids((await shared.list()).entities), (await entity.delete({ id: "a" })).relationCount];"#,
    );
    assert_eq!(after, json!(["[redacted]", null, ["harmless", "[redacted]"], "", "a", "b a", 2]));
}
