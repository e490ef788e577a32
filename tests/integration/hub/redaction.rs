use serde_json::json;

use super::run;
use crate::harness::Witmoot;

/// All that can be read, less its free text.
const STRUCTURE: &str = "
    const { workspaces } = await workspace.list(), workspaceId = workspaces[0].id;
    const { problems } = await problem.list({ workspaceId }), problemId = problems[0].id;
    const { proposals } = await proposal.list({ workspaceId });
    const everything = [workspaces, problems, proposals, await agent.list(), await consensus.list({ workspaceId }),
        await proposal.reviews({ proposalId: proposals[0].id }), await channel.read({ problemId }),
        await problem.comments({ problemId }), await workspace.digest({ workspaceId }),
            await wait({ after: 0, workspaceId })];
    const free = 'name title summary description resolution outcome comment content decision rationale text '
        + 'clientInfo sourceBranch';
    return JSON.stringify(everything, (key, value) => (free.split(' ').includes(key) ? undefined : value));
";

#[test]
fn redaction_erases_the_text_and_the_work_goes_on() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        "const s = 'zanzibar', workspaceId = (await workspace.create({ name: s, description: s })).id;
        await agent.register({ agentId: 'a', name: s, clientInfo: s, profile: 'REVIEWER', workspaceId });
        const problemId = await raise(s, { workspaceId, description: s });
        const later = await raise(s, { dependsOn: [problemId], parentId: problemId });
        await problem.claim({ problemId });
        await problem.update({ problemId, comment: s });
        await channel.post({ problemId, content: s, ref: { thoughtNumber: 1 } });
        const propose = async (problemId, status) => {
            const { id: proposalId } = await proposal.create({ problemId, summary: s, description: s,
                sourceBranch: s });
            await proposal.review({ proposalId, agentId: 'a', status, comment: s, thoughtRefs: [1] });
            return proposalId;
        };
        const proposalId = await propose(later, 'rejected');
        await proposal.merge({ proposalId: await propose(problemId, 'approved'), message: s });
        await consensus.create({ problemId, thoughtRef: 1, decision: s, rationale: s, agentsInAgreement: ['a'] });
        return { problemId, later, proposalId };",
    );
    let before = run(&witmoot, STRUCTURE);
    for entry in witmoot.timeline() {
        witmoot.ok(&["redact", &entry["seq"].to_string()]);
    }
    assert!(witmoot.files_holding("zanzibar").is_empty());
    witmoot.ok(&["verify"]);
    assert_eq!(run(&witmoot, STRUCTURE), before);

    let after = run(
        &witmoot,
        &format!(
            "const {{ problemId, later, proposalId }} = {given}, blocked = await code(proposal.merge({{ proposalId }}));
            const {{ branchId }} = await problem.claim({{ problemId: later, agentId: 'a' }});
            await proposal.review({{ proposalId, agentId: 'a', status: 'approved' }});
            return [blocked, branchId.split('/')[0], (await proposal.merge({{ proposalId }})).mergeThoughtNumber,
                (await channel.post({{ problemId, content: 'On' }})).number,
                    (await problem.analyze({{ problemId }})).thoughts.count,
                (await decisionRecord({{ problemId }})).content.split('\\n')[0]];"
        ),
    );
    assert_eq!(after, json!(["conflict", "redacted", 2, 2, 3, r"# \[redacted\]"]));
}

#[test]
fn later_steps_keep_no_copy_of_an_entrys_text() {
    let witmoot = Witmoot::new();
    run(
        &witmoot,
        "const problemId = await raise('zanzibar', { description: 'zanzibar' });
        const { id: proposalId } = await proposal.create({ problemId, summary: 'zanzibar' });
        await personas('a');
        await problem.claim({ problemId });
        await proposal.review({ proposalId, agentId: 'a', status: 'approved' });
        await proposal.merge({ proposalId });
        await consensus.create({ problemId, thoughtRef: 1, decision: 'Kept' });",
    );
    witmoot.ok(&["redact", "1"]);
    witmoot.ok(&["redact", "2"]);
    assert!(witmoot.files_holding("zanzibar").is_empty());
    assert_eq!(run(&witmoot, "return (await consensus.list()).markers[0].decision"), "Kept");
}
