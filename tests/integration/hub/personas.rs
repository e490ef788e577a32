use serde_json::json;

use super::{check, refuses, run, run_as};
use crate::harness::Witmoot;

#[test]
fn a_caller_has_a_persona_and_a_workspace_without_any_set_up() {
    let witmoot = Witmoot::new();
    let before = "const { workspace: it, ready } = await workspace.digest(); return [it.id, it.coordinatorId, ready];";
    assert_eq!(run(&witmoot, before), json!(["default", null, []]));
    assert!(witmoot.timeline().is_empty());

    run(&witmoot, "await personas('designer'); await raise('First');");
    let members = run_as(
        &witmoot,
        "bo",
        "await raise('Second'); return (await workspace.members()).members.map((it) => [it.agentId, it.name, it.role]);",
    );
    assert_eq!(members, json!([["@ada", "ada", "coordinator"], ["@bo", "bo", "contributor"]]));
    let stamps: Vec<_> = witmoot.timeline().iter().map(|it| json!([it["caller"]["identity"], it["persona"]])).collect();
    assert_eq!(json!(stamps), json!([["ada", "designer"], ["ada", "@ada"], ["bo", "@bo"]]));
}

#[test]
fn registering_again_updates_a_persona_and_writes_only_a_change() {
    let witmoot = Witmoot::new();
    let register = "return agent.register({ agentId: '审计', name: ' Audit ', profile: 'security' })";
    let first = run(&witmoot, register);
    assert_eq!(json!([first["name"], first["profile"], first["owner"]]), json!(["Audit", "SECURITY", "ada"]));
    assert_eq!(run(&witmoot, register), first);
    assert_eq!(witmoot.timeline().len(), 1);
    let renamed = run(&witmoot, "return agent.register({ agentId: '审计', name: 'Auditor' })");
    assert_eq!(json!([renamed["name"], renamed["profile"]]), json!(["Auditor", "SECURITY"]));
}

#[test]
fn nobody_speaks_or_agrees_for_the_persona_of_another_identity() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        "await personas('auditor');
        const { id: problemId, thoughtId } = await problem.create({ title: 'P' });
        const proposalId = (await proposal.create({ problemId, summary: 'S' })).id;
        return { problemId, thoughtId, proposalId, id: (await consensus.create({ thoughtRef: 1, decision: 'D' })).id };",
    );
    let theirs = "belongs to \"ada\"";
    refuses(
        &witmoot,
        "bo",
        &given,
        &[
            ("agent.register({ agentId: 'auditor', name: 'Mine' })", "denied", theirs),
            ("agent.speakAs({ agentId: 'auditor' })", "denied", theirs),
            ("problem.claim({ problemId: it.problemId, agentId: 'auditor' })", "denied", theirs),
            ("channel.post({ problemId: it.problemId, content: 'x', agentId: '@ada' })", "denied", theirs),
            (
                "proposal.review({ proposalId: it.proposalId, status: 'approved', agentId: 'auditor' })",
                "denied",
                theirs,
            ),
            ("consensus.endorse({ consensusId: it.id, agentId: 'auditor' })", "denied", theirs),
            (
                "consensus.create({ thoughtRef: it.thoughtId, decision: 'D', agentsInAgreement: ['auditor'] })",
                "denied",
                theirs,
            ),
            ("agent.register({ agentId: '@cy' })", "invalid-argument", "reserved"),
            ("agent.register({ agentId: 'system' })", "invalid-argument", "reserved"),
            ("agent.register({ agentId: 'a\\nb' })", "invalid-argument", "one line"),
            ("agent.register({})", "invalid-argument", "Give a name"),
            ("agent.register({ name: 'N', profile: 'WIZARD' })", "invalid-argument", "\"WIZARD\". Choose from MANAGER"),
            ("agent.register({ name: 'N', workspaceId: 'nowhere' })", "not-found", "\"nowhere\""),
            ("problem.create({ title: 'P', agentId: 'ghost' })", "not-found", "\"ghost\""),
        ],
    );
}

#[test]
fn the_default_persona_is_kept_for_its_context() {
    let witmoot = Witmoot::new();
    let me = "return (await agent.current()).agent.id;";
    let register = |id| format!("await agent.register({{ agentId: '{id}', defaultIfFirst: true }}); {me}");
    assert_eq!(run(&witmoot, &register("first")), "first");
    assert_eq!(run(&witmoot, &register("second")), "first");
    assert_eq!(run_as(&witmoot, "bo", me), "@bo");
    run(&witmoot, "await agent.speakAs({ agentId: 'second' });");
    assert_eq!(run(&witmoot, me), "second");
    let listed = "return Promise.all([true, false].map(async (mine) => (await agent.list({ mine })).agents.length));";
    assert_eq!(run(&witmoot, listed), json!([2, 3]));
}

#[test]
fn thoughtboxs_variables_preset_the_persona() {
    let me = "await agent.register({ name: 'Other', defaultIfFirst: true });
        const { id, name } = (await agent.current()).agent;
        return [id, name, (await problem.create({ title: 'P' })).createdBy];";
    let by_name = Witmoot::new().with("THOUGHTBOX_AGENT_NAME", "Scout");
    let first = run(&by_name, me);
    assert_eq!((&first[1], &first[2]), (&json!("Scout"), &first[0]));
    assert_eq!(run(&by_name, me), first);
    assert_ne!(run_as(&by_name, "bo", me)[0], first[0]);

    let by_id = Witmoot::new().with("THOUGHTBOX_AGENT_NAME", "Scout").with("THOUGHTBOX_AGENT_ID", "s-1");
    assert_eq!(run(&by_id, me), json!(["s-1", "Scout", "s-1"]));
    assert_eq!(run_as(&by_id, "bo", "return code(raise('P'))"), "denied");
}

#[test]
fn the_coordinator_hands_the_role_over_and_roles_outlast_the_process() {
    let witmoot = Witmoot::new();
    let team = run(
        &witmoot,
        "await personas('lead', 'outsider');
        return { workspaceId: (await workspace.create({ name: 'Team', agentId: 'lead' })).id, agentId: 'lead' };",
    );
    run_as(&witmoot, "bo", &format!("await workspace.join({{ workspaceId: {} }});", team["workspaceId"]));
    let as_self = "...it, agentId: undefined";
    refuses(
        &witmoot,
        "bo",
        &team,
        &[
            (&format!("problem.create({{ {as_self}, title: 'P' }})"), "denied", "coordinator (lead)"),
            (&format!("consensus.create({{ {as_self}, decision: 'D', thoughtRef: 1 }})"), "denied", "coordinator"),
            (&format!("workspace.update({{ {as_self}, openPlanning: true }})"), "denied", "coordinator"),
            (&format!("workspace.transfer({{ {as_self}, toAgentId: '@bo' }})"), "denied", "coordinator"),
        ],
    );
    refuses(
        &witmoot,
        "ada",
        &team,
        &[
            (&format!("problem.create({{ {as_self}, title: 'P' }})"), "denied", "pass agentId \"lead\""),
            ("workspace.transfer({ ...it, toAgentId: 'outsider' })", "conflict", "outsider is not a member"),
            ("workspace.transfer({ ...it, toAgentId: 'ghost' })", "not-found", "ghost"),
        ],
    );

    run(&witmoot, &format!("await workspace.transfer({{ ...{team}, toAgentId: '@bo' }});"));
    let create = |more| format!("const it = {team}; return code(problem.create({{ {more}, title: 'P' }}));");
    assert_eq!(run_as(&witmoot, "bo", &create(as_self)), "accepted");
    assert_eq!(run(&witmoot, &create("...it")), "denied");

    let handover = json!({ "workspaceId": team["workspaceId"], "toAgentId": "lead" }).to_string();
    witmoot.ok(&["call", "--as", "admin", "--role", "operator", "hub.workspace.transfer", &handover]);
    assert_eq!(run(&witmoot, &create("...it")), "accepted");
}

#[test]
fn each_profile_has_guidance_on_its_mental_models_that_names_real_operations() {
    check(
        r"const known = (await tb.catalog).operations.map((it) => it.name);
        return (await agent.profiles()).map(({ profile, mentalModels, prompt }) => {
            const text = prompt.toLowerCase().replaceAll(' ', '-');
            const named = prompt.match(/(?<=`tb\.)(hub|thought)[\w.]+/g);
            return [profile, mentalModels.filter((it) => text.includes(`**${it}.`)).length,
                named.filter((name) => !known.includes(name))];
        });",
        json!([
            ["MANAGER", 3, []],
            ["ARCHITECT", 3, []],
            ["DEBUGGER", 3, []],
            ["SECURITY", 2, []],
            ["RESEARCHER", 3, []],
            ["REVIEWER", 3, []]
        ]),
    );
}
