use serde_json::json;

use super::run;
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn a_closed_session_gives_memories_that_cite_their_thoughts_once() {
    let script = r#"
        const { forward, branch, revision } = tb.thought;
        const { sessionId } = await forward({ content: "The export is slow.", sessionTitle: "Slow export" });
        const options = [{ label: "Batches", selected: true, reason: "fewer trips" }, { label: "Threads" }];
        await forward({ content: "How to fetch rows", confidence: "high", options });
        await branch({ content: "Not taken", branchId: "b", thoughtType: "conclusion" });
        await forward({ content: "The index timed out", actionResult: { success: false, reversible: "yes", tool: "psql", target: "orders" } });
        await forward({ content: "This went well", actionResult: { success: true, reversible: "yes", tool: "ls", target: "." } });
        await forward({ content: "Use 100 rows", thoughtType: "conclusion" });
        await revision({ content: "Use 500 rows", targetThoughtId: 5 });
        const early = await outcome(M.reflect({}));
        await forward({ content: "Batching cut it to an hour", nextThoughtNeeded: false });

        const key = { user: "u" }, { memories } = await M.reflect({ key });
        await M.invalidate({ id: memories[0].id });
        const again = await M.reflect({ sessionId, key });
        check(again.memories.every((it, i) => it.id === memories[i].id), again);
        const cited = (links) => links.map((link) => link.replace(`thought:${sessionId}:`, "")).join();
        return [early, memories.map((it) => [it.tags[0], it.value, cited(it.links)]), (await recalled("slow export", { key })).length];"#;
    let result = run(&Witmoot::new(), script);
    assert_mentions(result[0].as_str().unwrap(), &["conflict", "still open"]);
    let expected = json!([
        ["decision", "How to fetch rows\nChosen: Batches, fewer trips\nRejected: Threads", "2"],
        ["failure", "The index timed out\nFailed: psql, orders", "3"],
        ["conclusion", "Use 500 rows", "5,6"],
        ["conclusion", "Batching cut it to an hour", "7"],
    ]);
    assert_eq!((&result[1], &result[2]), (&expected, &json!(3)));
}
