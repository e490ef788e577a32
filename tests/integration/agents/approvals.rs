use serde_json::json;

use super::{Office, obedient, text};
use crate::harness::assert_mentions;

const WRITE: &str = "await tb.files.write({path: 'a.txt', content: 'x'}); return 'wrote'";

#[test]
fn a_resident_agent_is_held_and_its_approval_is_no_other_agents() {
    let office = Office::new(obedient);
    let ada = office.hire("ada", json!({"allow": ["files.*"]}));
    office.hire("bob", json!({"allow": ["files.*"]}));
    // The steps that carry a run on are the plugin's own, so no pattern stops them.
    office.witmoot.ok(&["approvals", "require", "files.write", "agent.step.*"]);
    let told = office.say("ada", WRITE, json!({}));
    let request = &office.witmoot.json(&["approvals", "list", "--json"])[0];
    assert_mentions(&told, &["approval-required", text(&request["id"])]);
    assert_eq!(text(&request["persona"]), text(&ada["id"]));

    office.witmoot.ok(&["approvals", "approve", text(&request["id"])]);
    assert_mentions(&office.say("bob", WRITE, json!({})), &["approval-required"]);
    assert_eq!(office.say("ada", WRITE, json!({})), "\"wrote\"");
}
