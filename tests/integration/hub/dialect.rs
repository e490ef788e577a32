//! Thoughtbox's spelling, beyond its recorded scripts.

use serde_json::json;

use super::{check, refuses, run};
use crate::harness::Witmoot;

/// `plain` names each id by what it is, and hides times.
const TEAM: &str = r"
    const H = tb.hub, lead = await H.register({ name: 'Lead', profile: 'MANAGER', unknown: 1 });
    const { workspaceId, mainSessionId } = await H.createWorkspace({ name: 'W', description: 'd' }), w = { workspaceId };
    const { problemId } = await H.createProblem({ ...w, title: 'A', description: 'a' });
    const joined = await H.quickJoin({ ...w, name: 'Arch One' }), { agentId } = joined;
    const names = { [lead.agentId]: 'lead', [agentId]: 'arch', [workspaceId]: 'w', [mainSessionId]: 's', [problemId]: 'p' };
    const plain = (value) => JSON.parse(JSON.stringify(value)
        .replace(/[0-9a-f-]{36}/g, (id) => names[id] ?? 'id').replace(/\d{4}-[\d-]+T[\d:.]+Z/g, 't'));
";

#[test]
fn agents_and_workspaces_have_thoughtboxs_shapes() {
    let seat =
        |id, role| json!({ "agentId": id, "role": role, "joinedAt": "t", "status": "online", "lastSeenAt": "t" });
    let agents = json!([seat("lead", "coordinator"), seat("arch", "contributor")]);
    let workspace = json!({
        "id": "w", "name": "W", "description": "d", "createdBy": "lead", "mainSessionId": "s", "agents": agents,
        "createdAt": "t", "updatedAt": "t",
    });
    let problems = json!([{
        "id": "p", "workspaceId": "w", "title": "A", "description": "a", "createdBy": "lead", "status": "open",
        "comments": [], "createdAt": "t", "updatedAt": "t",
    }]);
    check(
        &format!(
            "{TEAM} return plain([joined, await H.joinWorkspace(w), await H.whoami(), await H.whoami({{ agentId }}),
                await H.listWorkspaces(), await H.workspaceStatus(w),
                (await H.getProfilePrompt({{ profile: 'DEBUGGER' }})).prompt.split('\\n')[0],
                (await tb.call('thought.session.list')).sessions.map((it) => it.thoughtCount)]);"
        ),
        json!([
            { "agentId": "arch", "name": "Arch One", "role": "contributor", "workspace": workspace, "problems": problems, "proposals": [] },
            { "workspace": workspace, "problems": problems, "proposals": [] },
            {
                "agentId": "lead", "name": "Lead", "role": "contributor", "workspaces": ["w"], "profile": "MANAGER",
                "mentalModels": ["decomposition", "pre-mortem", "five-whys"],
            },
            { "agentId": "arch", "name": "Arch One", "role": "contributor", "workspaces": ["w"] },
            { "workspaces": [{ "id": "w", "name": "W", "agentCount": 2, "problemCount": 1 }] },
            { "workspace": workspace, "agents": agents, "openProblems": 1, "openProposals": 0 },
            "# Debugger",
            [0]
        ]),
    );
}

#[test]
fn problems_and_channels_have_thoughtboxs_shapes() {
    check(
        &format!(
            "{TEAM} const part = await H.createSubProblem({{ ...w, parentId: problemId, title: 'B', description: 'b' }});
            const edge = {{ ...w, problemId: part.problemId, dependsOnProblemId: problemId }};
            const {{ parentId, dependsOn }} = (await H.addDependency(edge)).problem;
            const queues = [titles(await H.readyProblems(w)), titles(await H.blockedProblems(w))];
            await H.removeDependency(edge);
            await H.claimProblem({{ ...w, problemId, agentId }});
            const {{ problem: updated }} = await H.updateProblem({{ ...w, problemId, comment: 'Soon', agentId }});
            await H.postMessage({{ ...w, problemId, content: 'One', ref: {{ thoughtNumber: 3, unknown: 1 }} }});
            const posted = await H.postSystemMessage({{ ...w, problemId, content: 'Two' }});
            const {{ messages }} = await H.readChannel({{ ...w, problemId }});
            return plain([parentId, dependsOn, queues, updated.branchId, updated.comments, posted, messages,
                titles(await H.listProblems({{ ...w, status: 'in-progress', assignedTo: agentId }})),
                (await H.readChannel({{ ...w, problemId, since: messages[0].timestamp }})).messages.length,
                (await H.workspaceDigest(w)).agents[1]]);"
        ),
        json!([
            "p", ["p"], [["A"], ["B"]], "arch-one/p", [{ "id": "id", "agentId": "arch", "content": "Soon", "createdAt": "t" }],
            { "messageId": "id", "channelMessageCount": 2 },
            [
                { "id": "id", "agentId": "lead", "content": "One", "timestamp": "t", "ref": { "thoughtNumber": 3 } },
                { "id": "id", "agentId": "system", "content": "Two", "timestamp": "t" }
            ],
            ["A"], 1,
            { "agentId": "arch", "name": "Arch One", "role": "contributor", "status": "online", "currentWork": "p" }
        ]),
    );
}

#[test]
fn verdicts_are_translated_and_a_changed_mind_blocks_the_merge() {
    check(
        &format!(
            "{TEAM} const {{ proposalId }} = await H.createProposal({{ ...w, title: 'T', description: 'd', sourceBranch: 'b', agentId }});
            const merges = [];
            for (const verdict of ['approve', 'reject', 'request-changes', 'comment']) {{
                await H.reviewProposal({{ ...w, proposalId, verdict, reasoning: 'r', thoughtRefs: [3] }});
                if (verdict !== 'approve') merges.push(await code(H.mergeProposal({{ ...w, proposalId, mergeMessage: 'm' }})));
            }}
            const [listed] = (await H.listProposals({{ ...w, status: 'reviewing' }})).proposals;
            await tb.thought.forward({{ content: 'Mine' }});
            await H.markConsensus({{ ...w, name: 'N', description: 'D', thoughtRef: 1 }});
            return plain([merges, listed.reviews.map((it) => `${{it.verdict}} ${{it.thoughtRefs}}`),
                (await H.workspaceDigest(w)).pendingProposals, await H.listProposals({{ ...w, status: 'rejected' }}),
                await H.listConsensus(w)]);"
        ),
        json!([
            ["conflict", "conflict", "conflict"],
            ["approve 3", "reject 3", "request-changes 3", "comment 3"],
            [{ "id": "id", "title": "T", "createdBy": "arch", "status": "reviewing", "reviewCount": 4 }],
            { "proposals": [] },
            { "markers": [{
                "id": "id", "workspaceId": "w", "name": "N", "description": "D", "thoughtRef": 1, "agreedBy": ["lead"],
                "createdAt": "t",
            }] }
        ]),
    );
}

#[test]
fn thoughtboxs_gates_hold_and_its_laxness_does_not() {
    let witmoot = Witmoot::new();
    let given = run(&witmoot, &format!("{TEAM} return {{ workspaceId, problemId }};"));
    let for_members = ["workspaceStatus", "workspaceDigest", "listProblems", "readChannel", "claimProblem"];
    let calls = for_members.map(|method| format!("tb.hub.{method}(it)"));
    refuses(&witmoot, "bo", &given, &calls.each_ref().map(|call| (call.as_str(), "denied", "not a member")));
    refuses(
        &witmoot,
        "ada",
        &given,
        &[
            ("tb.hub.register()", "invalid-argument", "name is empty"),
            ("tb.hub.quickJoin({ name: 'N' })", "invalid-argument", "workspaceId"),
            ("tb.hub.createProblem({ title: 'T' })", "invalid-argument", "workspaceId"),
            ("tb.hub.createProblem(it)", "invalid-argument", "title"),
            ("tb.hub.createSubProblem({ ...it, title: 'T' })", "not-found", "no problem"),
            ("tb.hub.updateProblem({ ...it, status: 'banana' })", "invalid-argument", "banana"),
            ("tb.hub.reviewProposal({ ...it, proposalId: 'p', verdict: 'meh' })", "invalid-argument", "meh"),
            ("tb.hub.markConsensus({ ...it, name: 'N', thoughtRef: 999 })", "not-found", "999"),
        ],
    );
}
