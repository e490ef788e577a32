use serde_json::json;

use super::check;

#[test]
fn a_traversal_keeps_to_its_direction_types_and_bounds() {
    check(
        r#"await make("a b c d e z"); await link("a>b b>c c>d d>a z>a"); await link("a>e", "OTHER");
        const requests = [{ direction: "outgoing", maxDepth: 1 }, { direction: "outgoing", maxDepth: 9, relationTypes: ["R"] },
            { direction: "incoming", maxDepth: 2 }, {}, { maxDepth: 0 }, { maxNodes: 3 }, { maxRelations: 1 }, { maxNodes: 6 }];
        return Promise.all(requests.map(async (request) => {
            const walk = await graph.traverse({ start: "a", ...request });
            return [walk.nodes.map((node) => node.id + node.depth).join(" "), pairs(walk), walk.truncated];
        }));"#,
        json!([
            ["a0 b1 e1", "a>b a>e", false],
            ["a0 b1 c2 d3", "a>b b>c c>d d>a", false],
            ["a0 d1 z1 c2", "d>a z>a c>d", false],
            ["a0 b1 d1 z1 e1 c2", "a>b d>a z>a a>e b>c c>d", false],
            ["a0", "", false],
            ["a0 b1 d1", "a>b d>a", true],
            ["a0 b1", "a>b", true],
            ["a0 b1 d1 z1 e1 c2", "a>b d>a z>a a>e b>c c>d", false],
        ]),
    );
}

#[test]
fn a_path_keeps_to_its_direction_types_and_depth() {
    check(
        r#"await make("a b c d lone"); await link("a>b b>c c>d"); await link("d>a", "BACK");
        const requests = [{}, { direction: "outgoing" }, { direction: "incoming" }, { relationTypes: ["R"], maxDepth: 3 },
            { relationTypes: ["R"], maxDepth: 2 }, { target: "lone" }, { target: "a" }];
        return Promise.all(requests.map(async (request) => {
            const path = await graph.shortestPath({ source: "a", target: "d", ...request });
            return [path.found, ids(path.nodes), pairs(path)];
        }));"#,
        json!([
            [true, "a d", "d>a"],
            [true, "a b c d", "a>b b>c c>d"],
            [true, "a d", "d>a"],
            [true, "a b c d", "a>b b>c c>d"],
            [false, "", ""],
            [false, "", ""],
            [true, "a", ""],
        ]),
    );
}

#[test]
fn paths_in_a_tangle_are_as_short_as_floyd_and_warshall_say() {
    check(
        r#"const size = 24, all = [...Array(size).keys()];
        let seed = 7;
        const pick = () => (seed = (seed * 48271) % 2147483647) % size;
        const edges = Array.from({ length: 40 }, () => [pick(), pick()]);
        await make(all.join(" ")); await link(edges.map((edge) => edge.join(">")).join(" "));
        const wrong = [], lengths = new Set();
        for (const direction of ["outgoing", "both"]) {
            const joins = (a, b) => edges.some(([from, to]) => (from === a && to === b) || (direction === "both" && from === b && to === a));
            const far = all.map((a) => all.map((b) => (a === b ? 0 : joins(a, b) ? 1 : Infinity)));
            for (const via of all) for (const a of all) for (const b of all) far[a][b] = Math.min(far[a][b], far[a][via] + far[via][b]);
            for (const a of all) for (const b of all) {
                const { found, nodes, relations } = await graph.shortestPath({ source: `${a}`, target: `${b}`, direction });
                const isJoined = relations.every((it, i) => [it.source, it.target].sort().join() === [nodes[i].ref, nodes[i + 1].ref].sort().join());
                if ((found ? relations.length : Infinity) !== far[a][b] || !isJoined) wrong.push([direction, a, b]);
                lengths.add(far[a][b]);
            }
        }
        return [wrong, lengths.has(5), lengths.has(Infinity)];"#,
        json!([[], true, true]),
    );
}
