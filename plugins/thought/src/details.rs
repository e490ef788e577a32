//! What a thought may carry besides its content: the payloads of the typed thoughts, and labels.

use crate::limits;
use crate::thought_api::{
    ActionResult, AssumptionChange, Beliefs, Confidence, DecisionOption, ProgressData, ReceiptData, ThoughtType,
};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Error, Result, input, serde_json};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Vec<DecisionOption>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_result: Option<ActionResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beliefs: Option<Beliefs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumption_change: Option<AssumptionChange>,
    #[serde(skip_serializing_if = "Option::is_none", with = "witmoot_sdk::json_field::optional")]
    pub context_data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress_data: Option<ProgressData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt_data: Option<ReceiptData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs_more_thoughts: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none", with = "witmoot_sdk::json_field::optional")]
    pub extra: Option<String>,
}

impl Details {
    /// Checks what the WIT types cannot say, and gives the JSON to store, if there is anything in it.
    pub(crate) fn checked_json(&self) -> Result<Option<String>> {
        let refuse = |message: &str| Err(Error::invalid_argument(message));
        if let Some(options) = &self.options {
            let selected = options.iter().filter(|option| option.selected == Some(true)).count();
            if selected != 1 {
                return refuse(&format!("Exactly one of the options must have selected: true, and {selected} do."));
            }
        }
        if self.beliefs.as_ref().is_some_and(|beliefs| beliefs.entities.is_empty()) {
            return refuse("beliefs.entities is empty. Give at least one {name, state}.");
        }
        for (field, json) in [("contextData", &self.context_data), ("extra", &self.extra)] {
            if json.as_ref().is_some_and(|json| !json.trim_start().starts_with('{')) {
                return refuse(&format!("{field} must be an object."));
            }
        }
        let required = [
            ("actionResult.tool", self.action_result.as_ref().map(|action| &action.tool)),
            ("actionResult.target", self.action_result.as_ref().map(|action| &action.target)),
            ("progressData.task", self.progress_data.as_ref().map(|progress| &progress.task)),
            ("receiptData.toolName", self.receipt_data.as_ref().map(|receipt| &receipt.tool_name)),
        ];
        if let Some((field, _)) = required.iter().find(|(_, text)| text.is_some_and(|text| text.trim().is_empty())) {
            return refuse(&format!("{field} is empty. Give it some text."));
        }
        for (field, name) in [("agentId", &self.agent_id), ("agentName", &self.agent_name), ("model", &self.model)] {
            limits::check_chars(field, name.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
        }
        let json = serde_json::to_string(self)?;
        input::at_most_bytes("The payload", &json, limits::TEXT_BYTES)?;
        Ok((json != "{}").then_some(json))
    }

    /// The type whose payload was given.
    pub(crate) fn implied_type(&self) -> ThoughtType {
        let given = self.payloads().into_iter().find(|(_, _, is_given)| *is_given);
        given.map_or(ThoughtType::Reasoning, |(thought_type, ..)| thought_type)
    }

    pub(crate) fn require_payload(&self, wanted: ThoughtType) -> Result<()> {
        let missing = match self.payloads().into_iter().find(|(thought_type, ..)| *thought_type == wanted) {
            Some((_, field, false)) => field,
            Some((ThoughtType::DecisionFrame, ..)) if self.confidence.is_none() => "confidence",
            _ => return Ok(()),
        };
        Err(Error::invalid_argument(format!("A thought of type {} needs {missing}.", crate::text::spelling(wanted))))
    }

    fn payloads(&self) -> [(ThoughtType, &'static str, bool); 7] {
        [
            (ThoughtType::DecisionFrame, "options", self.options.is_some()),
            (ThoughtType::ActionReport, "actionResult", self.action_result.is_some()),
            (ThoughtType::BeliefSnapshot, "beliefs", self.beliefs.is_some()),
            (ThoughtType::AssumptionUpdate, "assumptionChange", self.assumption_change.is_some()),
            (ThoughtType::ContextSnapshot, "contextData", self.context_data.is_some()),
            (ThoughtType::Progress, "progressData", self.progress_data.is_some()),
            (ThoughtType::ActionReceipt, "receiptData", self.receipt_data.is_some()),
        ]
    }
}
