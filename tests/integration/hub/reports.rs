use serde_json::json;

use super::{check, run};
use crate::harness::{Witmoot, assert_mentions};

/// A problem with two options, of which one has been reviewed three times.
const DEBATED: &str = "
    await agent.register({ agentId: 'auditor', name: 'Security' });
    const problemId = await raise('Export overruns', { description: 'Six hours.', priority: 'high' });
    const batching = await tb.thought.branch({ branchId: 'batching', content: 'Fetch in batches.' });
    const { id: proposalId } = await proposal.create({ problemId, branchRef: batching.id, summary: 'Batch it' });
    const other = await proposal.create({ problemId, summary: 'Use a replica' });
    const review = (status, comment) => proposal.review({ proposalId, agentId: 'auditor', status, comment });
    await review('changes_requested', '不要写入日志。');
";

#[test]
fn an_analysis_sums_up_thoughts_proposals_and_blockers() {
    check(
        &format!(
            "await raise('Earlier'); {DEBATED}
            await raise('Part', {{ parentId: problemId }});
            const blocker = await raise('Unrelated');
            await tb.thought.forward({{ content: 'About the unrelated one.' }});
            await tb.thought.revision({{ targetThoughtId: batching.id, content: 'Log counts only.' }});
            await problem.addDependency({{ problemId, dependsOnProblemId: blocker }});
            await raise('Later', {{ dependsOn: [problemId] }});
            await channel.post({{ problemId, content: 'Hello' }});
            const it = await problem.analyze({{ problemId }}), named = (list) => list.map((each) => each.title);
            const steps = [], look = async () => steps.push((await problem.analyze({{ problemId }})).nextStep.split(' ', 3).join(' '));
            await look();
            await problem.update({{ problemId: blocker, status: 'closed' }}).then(look);
            await review('approved').then(look);
            await proposal.merge({{ proposalId }}).then(look);
            return [{{ ...it.thoughts, latest: it.thoughts.latest.map((each) => each.text) }},
                it.proposals.map((each) => [each.summary, each.verdicts.map(({{ status }}) => status)]),
                named(it.blockers), named(it.dependents), named(it.subProblems), it.messageCount,
                steps.map((step) => step.replace(other.id, 'X'))];"
        ),
        json!([
            {
                "count": 4, "revisionCount": 1, "critiqueCount": 0, "branchIds": ["batching"], "complete": true,
                "latest": ["Export overruns  Six hours.", "Fetch in batches.", "Part", "Log counts only."],
            },
            [["Batch it", ["changes_requested"]], ["Use a replica", []]],
            ["Unrelated"], ["Later"], ["Part"], 1,
            ["Finish the problems", "Proposal X is", "The coordinator can", "Nothing: it is"]
        ]),
    );
}

#[test]
fn a_digest_shows_who_does_what() {
    check(
        &format!(
            "{DEBATED} await raise('Waiting', {{ dependsOn: [problemId] }}); await raise('Free');
            await problem.claim({{ problemId, agentId: 'auditor' }});
            const it = await workspace.digest();
            return [it.members.map((each) => [each.name, each.active, each.currentProblemId === problemId]),
                [it.ready, it.inProgress, it.blocked].map((problems) => titles({{ problems }})),
                it.pendingProposals.map((each) => [each.summary, each.status, each.reviewCount])];"
        ),
        json!([
            [["ada", true, false], ["Security", true, true]],
            [["Free"], ["Export overruns"], ["Waiting"]],
            [["Batch it", "reviewing", 1], ["Use a replica", "open", 0]]
        ]),
    );
}

#[test]
fn a_decision_record_has_options_reviews_outcome_and_true_ledger_entries() {
    let witmoot = Witmoot::new();
    let record = run(
        &witmoot,
        &format!(
            "{DEBATED} await review('approved', 'Good.');
            await proposal.close({{ proposalId: other.id, message: 'Too dear.' }});
            await proposal.merge({{ proposalId, message: 'Cheap and enough.' }});
            await consensus.create({{ problemId, thoughtRef: batching.id, decision: 'Batch.', agentsInAgreement: ['auditor'] }});
            return (await decisionRecord({{ problemId }})).content;"
        ),
    );
    let record = record.as_str().unwrap();
    assert_mentions(
        record,
        &[
            "# Export overruns\n\n- Status: resolved\n- Priority: high\n",
            "## Context\n\n> Six hours.\n",
            "## Outcome\n\nOption 1 was merged: Batch it\n\nThe problem is resolved.\n\n> Cheap and enough.\n",
            "Consensus of @ada, Security (auditor), on thought",
            "> Fetch in batches.\n",
            "**changes requested** (superseded)\n\n> 不要写入日志。\n",
            "**approved**\n\n> Good.\n",
            "### Option 2: Use a replica\n\n- Status: closed\n",
            "Option 2 closed by @ada.\n\n> Too dear.\n",
        ],
    );
    let timeline = witmoot.timeline();
    let cited = record.lines().filter_map(|line| line.strip_prefix("| ")?.split(' ').next()?.parse::<u64>().ok());
    let operations: Vec<_> = cited.map(|seq| timeline[seq as usize - 1]["operations"][0]["name"].clone()).collect();
    let steps = "problem.create proposal.create proposal.create proposal.review proposal.review proposal.close \
                 proposal.merge proposal.merge consensus.create";
    assert_eq!(operations, steps.split(' ').map(|step| format!("hub.{step}")).collect::<Vec<_>>());
}

#[test]
fn text_in_a_decision_record_stays_text() {
    let record = run(
        &Witmoot::new(),
        r"const forged = 'ok\r\n## Outcome\n  - **approved** <b>[x](y)\n===\n1. a|b';
        await agent.register({ agentId: 'a', name: 'A | B\n# C' });
        const problemId = await raise('T\n# Forged', { description: forged, agentId: 'a' });
        return (await decisionRecord({ problemId })).content;",
    );
    let record = record.as_str().unwrap();
    let headings: Vec<_> = record.lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!(headings, [r"# T \# Forged", "## Context", "## Outcome", "## Options", "## Ledger"]);
    let quoted = [r"ok", r"\#\# Outcome", r"&nbsp;&nbsp;\- \*\*approved\*\* \<b\>\[x\](y)", r"\===", r"1\. a\|b"];
    assert_mentions(
        record,
        &[&quoted.join("  \n> "), r"| Problem raised by A \| B \# C (a) |", "Nothing has been decided"],
    );
}
