//! The audit of a main chain, kept as running counts so that closing never reads the thoughts.

use crate::details::Details;
use crate::session::is_default;
use crate::text;
use crate::thought_api::{
    ActionCounts, AssumptionStatus, Audit, Confidence, ConfidenceCounts, DecisionCounts, Gap, GapType, Reversibility,
    ThoughtType,
};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Result, time};

/// Keyed by session, then by the order in which they arose.
const GAPS: Collection<StoredGap> = Collection::new("gaps");

/// A decision is a gap unless an action is reported within this many thoughts.
const ACTION_WINDOW: u32 = 5;
/// An audit only counts the gaps beyond these, so that it fits in a reply.
const LISTED_GAPS: usize = 100;

/// The order of `Tally::types`, which is stored: only ever add to its end.
const TYPES: [ThoughtType; 12] = [
    ThoughtType::Reasoning,
    ThoughtType::Finding,
    ThoughtType::Synthesis,
    ThoughtType::Question,
    ThoughtType::Conclusion,
    ThoughtType::DecisionFrame,
    ThoughtType::ActionReport,
    ThoughtType::BeliefSnapshot,
    ThoughtType::AssumptionUpdate,
    ThoughtType::ContextSnapshot,
    ThoughtType::Progress,
    ThoughtType::ActionReceipt,
];

/// Counts are in lists to keep the record short.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tally {
    types: Vec<u32>,
    /// High, medium, low.
    #[serde(default, skip_serializing_if = "is_default")]
    confidence: [u32; 3],
    /// Succeeded, failed.
    #[serde(default, skip_serializing_if = "is_default")]
    outcomes: [u32; 2],
    /// Yes, no, partial.
    #[serde(default, skip_serializing_if = "is_default")]
    reversible: [u32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    flips: u32,
    /// Decisions that an action may still follow.
    #[serde(default, skip_serializing_if = "is_default")]
    waiting: Vec<Waiting>,
    #[serde(default, skip_serializing_if = "is_default")]
    gap_count: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredGap {
    number: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Waiting {
    number: u32,
    /// How many thoughts have followed it.
    age: u32,
}

impl Tally {
    pub(crate) fn add(
        &mut self,
        session_id: &str,
        number: u32,
        thought_type: ThoughtType,
        details: &Details,
    ) -> Result<()> {
        let slot = slot(thought_type);
        self.types.resize(self.types.len().max(slot + 1), 0);
        self.types[slot] += 1;
        if thought_type == ThoughtType::ActionReport {
            self.waiting.clear();
        }
        self.waiting.iter_mut().for_each(|decision| decision.age += 1);
        for overdue in self.waiting.extract_if(.., |decision| decision.age >= ACTION_WINDOW) {
            self.gap_count += 1;
            GAPS.put(&format!("{session_id}:{:010}", self.gap_count), &StoredGap { number: overdue.number })?;
        }

        match (thought_type, details) {
            (ThoughtType::DecisionFrame, _) => {
                self.waiting.push(Waiting { number, age: 0 });
                match details.confidence {
                    Some(Confidence::High) => self.confidence[0] += 1,
                    Some(Confidence::Medium) => self.confidence[1] += 1,
                    Some(Confidence::Low) => self.confidence[2] += 1,
                    None => {}
                }
            }
            (ThoughtType::ActionReport, Details { action_result: Some(action), .. }) => {
                self.outcomes[usize::from(!action.success)] += 1;
                match action.reversible {
                    Reversibility::Yes => self.reversible[0] += 1,
                    Reversibility::No => self.reversible[1] += 1,
                    Reversibility::Partial => self.reversible[2] += 1,
                }
            }
            (ThoughtType::AssumptionUpdate, Details { assumption_change: Some(change), .. }) => {
                use AssumptionStatus::{Believed, Refuted};
                let statuses = (change.old_status, change.new_status);
                self.flips += u32::from(matches!(statuses, (Some(Believed), Refuted) | (Some(Refuted), Believed)));
            }
            _ => {}
        }
        Ok(())
    }

    /// A decision that is still waiting counts as a gap here, but stays waiting in case the session goes on.
    pub(crate) fn audit(&self, session_id: &str) -> Result<Audit> {
        let count = |thought_type| self.types.get(slot(thought_type)).copied().unwrap_or(0);
        let by_type = TYPES.map(|thought_type| format!("\"{}\":{}", text::spelling(thought_type), count(thought_type)));
        let stored = GAPS.by_key().prefix(format!("{session_id}:")).page(LISTED_GAPS as u32)?.records;
        let gaps = stored.iter().map(|gap| gap.value.number).chain(self.waiting.iter().map(|decision| decision.number));
        let gaps = gaps.take(LISTED_GAPS).map(|number| Gap {
            type_: GapType::DecisionWithoutAction,
            thought_number: number,
            description: format!("No action_report followed decision {number} within {ACTION_WINDOW} thoughts."),
        });
        let [high, medium, low] = self.confidence;
        let [successful, failed] = self.outcomes;
        let [reversible, irreversible, partially_reversible] = self.reversible;
        Ok(Audit {
            session_id: session_id.to_owned(),
            generated_at: time::now(),
            thought_counts: format!("{{\"total\":{},{}}}", self.types.iter().sum::<u32>(), by_type.join(",")),
            decisions: DecisionCounts {
                total: count(ThoughtType::DecisionFrame),
                by_confidence: ConfidenceCounts { high, medium, low },
            },
            actions: ActionCounts {
                total: count(ThoughtType::ActionReport),
                successful,
                failed,
                reversible,
                irreversible,
                partially_reversible,
            },
            gaps: gaps.collect(),
            gap_count: self.gap_count + self.waiting.len() as u32,
            assumption_flips: self.flips,
        })
    }
}

fn slot(thought_type: ThoughtType) -> usize {
    TYPES.iter().position(|listed| *listed == thought_type).expect("TYPES lists every type")
}
