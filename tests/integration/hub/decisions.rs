use serde_json::json;

use super::{PRELUDE, check, refuses, run, run_as};
use crate::harness::Witmoot;

/// A proposal by the coordinator, and two more personas to review it.
const PROPOSED: &str = "
    await personas('a', 'b');
    const problemId = await raise('P'), { id: proposalId } = await proposal.create({ problemId, summary: 'S' });
    const review = (agentId, status) => proposal.review({ proposalId, agentId, status });
";

#[test]
fn each_reviewers_latest_verdict_decides_a_merge() {
    let cases = [
        ("", "conflict"),
        ("a:commented", "conflict"),
        ("a:approved", "accepted"),
        ("a:approved_with_suggestions", "accepted"),
        ("a:approved a:commented", "accepted"),
        ("a:approved a:rejected", "conflict"),
        ("a:approved a:changes_requested", "conflict"),
        ("a:changes_requested a:approved", "accepted"),
        ("a:changes_requested b:approved", "conflict"),
        ("b:approved a:changes_requested a:commented", "conflict"),
        ("b:approved a:rejected a:approved_with_suggestions", "accepted"),
    ];
    let witmoot = Witmoot::new();
    for (reviews, expected) in cases {
        let merge = format!(
            "{PROPOSED} for (const it of '{reviews}'.split(' ').filter(Boolean)) await review(...it.split(':'));
            return [(await proposal.get({{ proposalId }})).mergeable, await code(proposal.merge({{ proposalId }}))];"
        );
        assert_eq!(run(&witmoot, &merge), json!([expected == "accepted", expected]), "{reviews}");
    }
}

#[test]
fn a_merge_resolves_the_problem_and_writes_in_the_workspaces_session() {
    check(
        &format!(
            "{PROPOSED} const next = await raise('next', {{ dependsOn: [problemId], recordThought: false }});
            await review('a', 'approved');
            const merged = await proposal.merge({{ proposalId, message: 'Adopt it' }});
            const {{ sessionId, pendingProposalCount }} = await workspace.get(),
                solved = await problem.get({{ problemId }});
            const [thought] = (await tb.thought.session.get({{ sessionId }})).thoughts;
            const mine = await tb.thought.forward({{ content: 'On' }});
            return [merged.status, solved.status, solved.resolution, titles(await problem.ready()),
                pendingProposalCount,
                thought.id === merged.mergeThoughtId, thought.content, thought.thoughtType,
                    mine.sessionId === sessionId, mine.number];"
        ),
        json!(["merged", "resolved", "Adopt it", ["next"], 0, true, "Adopt it", "action_report", false, 2]),
    );
}

#[test]
fn the_reply_after_a_merge_names_the_callers_session() {
    let merge =
        "await review('a', 'approved'); await proposal.merge({ proposalId }); return problem.get({ problemId });";
    let reply = Witmoot::new().reply(&format!("{PRELUDE}{PROPOSED}{merge}"));
    assert_eq!(reply["result"]["thoughtId"], format!("{}:1", reply["sessionId"].as_str().unwrap()));
}

#[test]
fn a_merge_leaves_a_closed_or_archived_session_as_it_was() {
    check(
        "const { sessionId } = await tb.thought.forward({ content: 'Mine', nextThoughtNeeded: false });
        const workspaceId = (await workspace.create({ name: 'W', sessionId })).id;
        await agent.register({ agentId: 'a', workspaceId });
        const merge = async () => {
            const { id: proposalId } = await proposal.create({ workspaceId, summary: 'S' });
            await proposal.review({ proposalId, agentId: 'a', status: 'approved' });
            const { mergeThoughtNumber } = await proposal.merge({ proposalId });
            return [mergeThoughtNumber, (await tb.thought.session.get({ sessionId })).session.status];
        };
        const closed = await merge();
        await tb.thought.session.archive({ sessionId });
        return [closed, await merge(), (await tb.thought.forward({ content: 'New' })).number];",
        json!([[2, "completed"], [3, "archived"], 1]),
    );
}

#[test]
fn a_workspace_can_require_a_review_from_a_different_caller() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        &format!(
            "{PROPOSED} await review('a', 'approved');
            await workspace.update({{ independentReview: true }});
            return {{ proposalId }};"
        ),
    );
    refuses(
        &witmoot,
        "ada",
        &given,
        &[
            ("proposal.review({ ...it, status: 'approved' })", "denied", "nobody reviews their own"),
            ("proposal.review({ ...it, status: 'approved', agentId: 'b' })", "denied", "different caller"),
            ("proposal.merge(it)", "conflict", "different caller"),
        ],
    );
    run_as(&witmoot, "bo", &format!("await proposal.review({{ ...{given}, status: 'approved' }});"));
    refuses(&witmoot, "bo", &given, &[("proposal.merge(it)", "denied", "coordinator (@ada)")]);
    assert_eq!(run(&witmoot, &format!("return (await proposal.merge({given})).status;")), "merged");
}

#[test]
fn a_proposal_is_tied_to_a_thought_by_id_number_branch_or_claim() {
    check(
        "const problemId = await raise('P'), { branchId } = await problem.claim({ problemId });
        const first = await tb.thought.branch({ branchId: 'cache:v2', content: 'a' });
        const second = await tb.thought.branch({ branchId: 'cache:v2', content: 'b' });
        await tb.thought.branch({ branchId, content: 'c' });
        const tie = async (more) => {
            const it = await proposal.create({ problemId, summary: 'S', ...more });
            return [it.thoughtId?.slice(first.sessionId.length), it.sourceBranch].join(' ').replaceAll(problemId, 'P');
        };
        return [await tie({ branchRef: second.id }), await tie({ branchRef: 'cache:v2' }), await tie({ branchRef: 1 }),
            await tie({}), await tie({ sourceBranch: 'git/fix' })];",
        json!([":cache:v2:3 cache:v2", ":cache:v2:2 cache:v2", ":1 ", ":ada/P:2 ada/P", " git/fix"]),
    );
}

#[test]
fn consensus_rests_on_a_thought_and_gathers_endorsements() {
    let witmoot = Witmoot::new();
    let marked = run(
        &witmoot,
        &format!(
            "{PROPOSED} await review('a', 'approved');
            const {{ mergeThoughtId }} = await proposal.merge({{ proposalId }});
            const mark = (more) => consensus.create({{ thoughtRef: 1, decision: '就这样', ...more }});
            const own = await mark({{ problemId, agentsInAgreement: ['a', 'b', 'a'] }});
            const shared = await mark({{ lookFirstIn: 'workspace' }});
            return [own.thoughtId === (await problem.get({{ problemId }})).thoughtId,
                shared.thoughtId === mergeThoughtId];"
        ),
    );
    assert_eq!(marked, json!([true, true]));
    let endorse = "const problemId = await only(), [{ id }] = (await consensus.list({ problemId })).markers;
        await consensus.endorse({ consensusId: id });
        return (await consensus.list()).markers.map((it) => it.agreedBy);";
    let expected = json!([["@ada", "a", "b", "@bo"], ["@ada"]]);
    assert_eq!(run_as(&witmoot, "bo", endorse), expected);
    let entries = witmoot.timeline().len();
    assert_eq!((run_as(&witmoot, "bo", endorse), witmoot.timeline().len()), (expected, entries));
}

#[test]
fn bad_proposals_reviews_and_consensus_are_named_and_write_nothing() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        &format!(
            "{PROPOSED} await review('a', 'approved');
            await proposal.merge({{ proposalId }});
            const [open, closed] = [await proposal.create({{ summary: 'O' }}),
                await proposal.create({{ summary: 'C' }})];
            await proposal.close({{ proposalId: closed.id, message: 'Withdrawn' }});
            return {{ merged: proposalId, open: open.id, closed: closed.id }};"
        ),
    );
    refuses(
        &witmoot,
        "ada",
        &given,
        &[
            ("proposal.create({ summary: '' })", "invalid-argument", "summary is empty"),
            ("proposal.create({ summary: 'S', problemId: 'nope' })", "not-found", "\"nope\""),
            ("proposal.create({ summary: 'S', branchRef: 'nope' })", "not-found", "\"nope\""),
            ("proposal.create({ summary: 'S', branchRef: 'gone:b:2' })", "not-found", "\"gone:b:2\""),
            ("proposal.review({ proposalId: it.open, agentId: 'a', status: 'lgtm' })", "invalid-argument", "lgtm"),
            ("proposal.review({ proposalId: it.merged, agentId: 'a', status: 'rejected' })", "conflict", "merged"),
            ("proposal.review({ proposalId: 'nope', status: 'approved' })", "not-found", "\"nope\""),
            ("proposal.merge({ proposalId: it.merged })", "conflict", "already merged"),
            ("proposal.merge({ proposalId: it.closed })", "conflict", "already closed"),
            ("proposal.close({ proposalId: it.open, agentId: 'a' })", "denied", "its author (@ada)"),
            ("consensus.create({ thoughtRef: 999, decision: 'D' })", "not-found", "no thought 999"),
            ("consensus.create({ thoughtRef: 'soon', decision: 'D' })", "invalid-argument", "\"soon\""),
            ("consensus.create({ thoughtRef: 1, branchId: 'b', decision: 'D' })", "not-found", "branch \"b\""),
            ("consensus.create({ thoughtRef: 1, decision: ' ' })", "invalid-argument", "decision is empty"),
            ("consensus.create({ thoughtRef: 1, decision: 'D', agentsInAgreement: ['ghost'] })", "not-found", "ghost"),
            ("consensus.endorse({ consensusId: 'nope' })", "not-found", "\"nope\""),
        ],
    );
}
