//! Blackboard's chain covers its timeline, but not the rows that its gate reads. So those are held against the
//! timeline. Where the two disagree, what shuts the gate is taken from the timeline, and what would open it is left.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::database::{Database, text};
use super::origin;
use crate::commands::import::report::Remark;

#[derive(Default)]
pub(super) struct Audit {
    pub(super) attributions: Vec<Value>,
    /// Approvals come last.
    pub(super) reviews: Vec<Value>,
    pub(super) repaired: Vec<Remark>,
    pub(super) skipped: Vec<Remark>,
}

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Attributions,
    Reviews,
}

/// What the timeline says that a table holds.
#[derive(Default)]
struct Expected {
    /// The rows that events name, by id.
    named: BTreeMap<String, Value>,
    /// A link names no ids, so its rows are known by their substance.
    linked: BTreeMap<String, Vec<Value>>,
    /// Of rows that came in bundles, it has only the number.
    imported: u64,
    took_a_bad_signature: bool,
}

impl Audit {
    pub(super) fn of(database: &Database) -> Result<Self> {
        let (attributions, reviews) = expectations(database)?;
        let mut audit = Self::default();
        audit.attributions = audit.compare(Table::Attributions, database.all("attributions")?, attributions);
        audit.reviews = audit.compare(Table::Reviews, database.all("reviews")?, reviews);
        audit.reviews.sort_by_key(|review| review["outcome"] == "approved");
        audit.point_out_own_approvals();
        Ok(audit)
    }

    /// Blackboard takes any review for a person's by default, even that of the agent which wrote the commit. But a
    /// person may have linked an AI's work under their own name, so only they can tell.
    fn point_out_own_approvals(&mut self) {
        let by_ai = self.attributions.iter().filter(|row| row["actorType"] != "human");
        let authors: BTreeSet<_> = by_ai.map(|row| (text(row, "commit"), text(row, "actor"))).collect();
        for review in self.reviews.iter().filter(|row| row["outcome"] == "approved" && row["reviewerType"] == "human") {
            let name = text(review, "reviewer");
            if authors.contains(&(text(review, "commit"), name)) {
                let reason = format!(
                    "It counts as a person's approval, but {name} is also the AI that wrote the commit. If no person \
                     gave it, revoke it with `witmoot board review --by human --outcome rejected` under that name."
                );
                self.repaired.push(Table::Reviews.remark(review, reason));
            }
        }
    }

    fn compare(&mut self, table: Table, rows: Vec<Value>, mut expected: Expected) -> Vec<Value> {
        let (mut taken, mut unrecorded, mut disputed) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            match expected.named.remove(text(&row, "id")) {
                None if !is_readable(&row) => unrecorded.push(row),
                Some(told) if table.substance(&told) == table.substance(&row) && table.is_in_order(&row, &told) => {
                    taken.push(row);
                }
                Some(told) => disputed.push((told, "It is not what the timeline recorded")),
                None if expected.linked.get_mut(&table.substance(&row)).and_then(Vec::pop).is_some() => taken.push(row),
                None => unrecorded.push(row),
            }
        }
        let missing = expected.named.into_values().chain(expected.linked.into_values().flatten());
        disputed.extend(missing.map(|told| (told, "The timeline records it, but its row is gone or was changed")));
        for (told, fault) in disputed {
            if table.opens_the_gate(&told) {
                self.skipped.push(table.remark(&told, format!("{fault}, so it is not trusted. Record it again.")));
            } else {
                self.repaired.push(table.remark(&told, format!("{fault}. It was taken from the timeline.")));
                taken.push(told);
            }
        }

        if unrecorded.len() as u64 == expected.imported && !expected.took_a_bad_signature {
            let reason = format!("{} came in bundles, so only their number could be checked.", unrecorded.len());
            self.repaired.extend((!unrecorded.is_empty()).then(|| Remark { origin: table.name().into(), reason }));
            return [taken, unrecorded].concat();
        } else if (unrecorded.len() as u64) < expected.imported {
            let gone = expected.imported - unrecorded.len() as u64;
            let reason = format!("{gone} that came in bundles are gone. Import or pull those bundles again.");
            self.skipped.push(Remark { origin: table.name().into(), reason });
        }
        for row in unrecorded {
            if table.opens_the_gate(&row) {
                let reason = "The timeline does not account for it, so it is not trusted. If it came in a bundle, \
                              import or pull that again.";
                self.skipped.push(table.remark(&row, reason.into()));
            } else {
                let reason = "The timeline does not account for it. It was taken, since it cannot open the gate.";
                self.repaired.push(table.remark(&row, reason.into()));
                taken.push(row);
            }
        }
        taken
    }
}

impl Table {
    fn name(self) -> &'static str {
        if self == Self::Reviews { "reviews" } else { "attributions" }
    }

    fn opens_the_gate(self, row: &Value) -> bool {
        if self == Self::Reviews { row["outcome"] == "approved" } else { row["actorType"] == "human" }
    }

    fn substance(self, row: &Value) -> String {
        let fields = match self {
            Self::Attributions => ["commit", "file", "actorType", "actor"],
            Self::Reviews => ["commit", "outcome", "reviewerType", "reviewer"],
        };
        json!(fields.map(|field| text(row, field))).to_string()
    }

    /// A later review outranks an earlier one, so its time counts too. A row is made just before its event.
    fn is_in_order(self, row: &Value, told: &Value) -> bool {
        let possible = text(told, "notBefore")..=text(told, "createdAt");
        is_readable(row) && (self != Self::Reviews || possible.contains(&text(row, "createdAt")))
    }

    fn remark(self, row: &Value, reason: String) -> Remark {
        let commit: String = text(row, "commit").chars().take(12).collect();
        Remark { origin: format!("{} (commit {commit})", origin(self.name(), row)), reason }
    }
}

/// Whether its id and time are as Blackboard writes them. The plugin might skip it otherwise.
fn is_readable(row: &Value) -> bool {
    let (id, time) = (text(row, "id"), text(row, "createdAt"));
    let is_usual = |parsed: Timestamp| parsed > Timestamp::UNIX_EPOCH && format!("{parsed:.3}") == time;
    (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic()) && time.parse().is_ok_and(is_usual)
}

fn expectations(database: &Database) -> Result<(Expected, Expected)> {
    let (mut attributions, mut reviews) = (Expected::default(), Expected::default());
    let mut last_reviews = BTreeMap::new();
    database.each("timeline", |event| {
        let payload: Value = serde_json::from_str(text(&event, "payload")).unwrap_or_default();
        let (id, summary, actor) = (text(&event, "refId"), text(&event, "summary"), text(&event, "actor"));
        let sort_before = |words: &str| summary.split_once(words).map_or("ai", |(sort, _)| sort);
        match text(&event, "kind") {
            "review" => {
                let before = last_reviews.insert((payload["commit"].to_string(), actor.to_owned()), event["at"].clone());
                let review = json!({
                    "id": id, "commit": payload["commit"], "reviewerType": sort_before(" review of "), "reviewer": actor,
                    "sessionId": event["sessionId"], "outcome": payload["outcome"], "createdAt": event["at"],
                    "notBefore": before,
                });
                reviews.named.insert(id.into(), review);
            }
            "attribution" => {
                let row = attribution(&event, id, &payload["commit"], &payload["file"], (sort_before(" produced "), actor));
                attributions.named.insert(id.into(), row);
            }
            "link" => {
                let who = summary.split_once(" → ").and_then(|(_, rest)| rest.rsplit_once(" (")?.0.split_once(' '));
                let files = payload["files"].as_array().filter(|files| !files.is_empty());
                for file in files.map_or(&[Value::Null][..], Vec::as_slice) {
                    let id = id_from(&format!("{}{file}", event["hash"]));
                    let row = attribution(&event, &id, &payload["sha"], file, who.unwrap_or(("ai", actor)));
                    attributions.linked.entry(Table::Attributions.substance(&row)).or_default().push(row);
                }
            }
            "import" => {
                for (table, expected) in [(Table::Attributions, &mut attributions), (Table::Reviews, &mut reviews)] {
                    let count = payload[table.name()].as_u64().unwrap_or_default();
                    expected.imported = expected.imported.saturating_add(count);
                    expected.took_a_bad_signature |= count > 0 && payload["verified"] == false;
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok((attributions, reviews))
}

fn attribution(event: &Value, id: &str, commit: &Value, file: &Value, (sort, actor): (&str, &str)) -> Value {
    json!({
        "id": id, "commit": commit, "file": file, "actorType": sort, "actor": actor, "sessionId": event["sessionId"],
        "createdAt": event["at"],
    })
}

/// A UUID that is the same in every import.
fn id_from(seed: &str) -> String {
    let digits = hex::encode(Sha256::digest(seed));
    format!("{}-{}-8{}-8{}-{}", &digits[..8], &digits[8..12], &digits[12..15], &digits[15..18], &digits[18..30])
}
