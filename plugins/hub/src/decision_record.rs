//! `hub.decisionRecord`. The outcome comes before the options, so that a record that is cut short has it.

use crate::agent::AGENTS;
use crate::api::proposal::{Assessment, ProposalStatus, Verdict};
use crate::markdown::{inline, quote};
use crate::problem::{PROBLEMS, Problem};
use crate::proposal::Proposal;
use crate::workspace::Workspace;
use crate::{consensus, input, limits, paging, thoughts};
use serde::Serialize;
use std::collections::BTreeSet;
use witmoot_sdk::{Result, time};

#[derive(Default)]
struct Document {
    text: String,
    /// Each ledger entry that it rests on, with what happened there.
    entries: BTreeSet<(u64, String)>,
    is_cut_short: bool,
}

pub(crate) fn render(problem_id: &str) -> Result<String> {
    let problem = Problem::load(problem_id)?;
    let mut proposals = paging::first(Proposal::about(&problem.id), limits::PAGE_ITEMS as usize + 1)?;
    let mut document = Document { is_cut_short: proposals.len() > limits::PAGE_ITEMS as usize, ..Document::default() };
    proposals.truncate(limits::PAGE_ITEMS as usize);

    document.context(&problem)?;
    document.outcome(&problem, &proposals)?;
    document.block("## Options");
    if proposals.is_empty() {
        document.block("None has been proposed.");
    }
    for (number, proposal) in (1..).zip(&proposals) {
        if document.has_room() {
            document.option(number, proposal)?;
        }
    }
    Ok(document.finish())
}

impl Document {
    fn context(&mut self, problem: &Problem) -> Result<()> {
        let (wording, creator) = (problem.wording()?, person(&problem.created_by)?);
        self.block(&format!("# {}", inline(&wording.title)));
        let mut facts = vec![
            format!("Status: {}", words(problem.status)),
            format!("Priority: {}", words(problem.priority)),
            format!("Problem: {}", inline(&problem.id)),
            format!("Workspace: {}", inline(&Workspace::load(&problem.workspace_id)?.name)),
            format!("Raised by {creator} at {}", time::iso(problem.created_micros)),
        ];
        if let Some(id) = &problem.assigned_to {
            facts.push(format!("Claimed by {}", person(id)?));
        }
        let parent = problem.parent_id.iter().map(|id| ("Part of", id));
        for (relation, id) in parent.chain(problem.depends_on.iter().map(|id| ("Depends on", id))) {
            if let Some(other) = PROBLEMS.get(id)? {
                facts.push(format!("{relation}: {} ({})", inline(&other.wording()?.title), words(other.status)));
            }
        }
        self.facts(&facts);
        if !wording.description.is_empty() {
            self.block("## Context");
            self.block(&quote(&wording.description));
        }
        self.entries.insert((problem.entry, format!("Problem raised by {creator}")));
        if problem.status_entry != problem.entry {
            self.entries.insert((problem.status_entry, format!("Problem became {}", words(problem.status))));
        }
        Ok(())
    }

    fn outcome(&mut self, problem: &Problem, proposals: &[Proposal]) -> Result<()> {
        self.block("## Outcome");
        let before = self.text.len();
        for (number, proposal) in (1..).zip(proposals).filter(|(_, it)| it.status == ProposalStatus::Merged) {
            self.block(&format!("Option {number} was merged: {}", inline(&proposal.wording()?.title)));
        }
        let resolution = problem.wording()?.outcome;
        if problem.is_finished() || resolution.is_some() {
            self.block(&format!("The problem is {}.", words(problem.status)));
            self.block(&quote(&resolution.unwrap_or_default()));
        }
        for record in consensus::about(&problem.id) {
            if !self.has_room() {
                break;
            }
            let marker = record?.value;
            let people = marker.agreed_by.iter().map(|id| person(id)).collect::<Result<Vec<_>>>()?;
            let basis = marker.thought_id.map(|id| format!(", on thought {}", inline(&id))).unwrap_or_default();
            self.block(&format!("Consensus of {}{basis}:", people.join(", ")));
            self.block(&quote(&format!("{}\n\n{}", marker.decision, marker.rationale)));
            self.entries.insert((marker.entry, format!("Consensus {} marked", inline(&marker.id))));
        }
        if self.text.len() == before {
            self.block("Nothing has been decided yet.");
        }
        Ok(())
    }

    fn option(&mut self, number: u32, proposal: &Proposal) -> Result<()> {
        let (wording, author, status) = (proposal.wording()?, person(&proposal.created_by)?, words(proposal.status));
        self.block(&format!("### Option {number}: {}", inline(&wording.title)));
        let mut facts = vec![
            format!("Status: {status}"),
            format!("Proposal: {}", inline(&proposal.id)),
            format!("Proposed by {author} at {}", time::iso(proposal.created_micros)),
        ];
        facts.extend(proposal.source_branch.iter().map(|name| format!("Branch: {}", inline(name))));
        facts.extend(proposal.merge_thought_id.iter().map(|id| format!("Merge thought: {}", inline(id))));
        self.facts(&facts);
        self.block(&quote(&wording.description));
        if let Some((session, branch, number)) = proposal.thought_id.as_deref().and_then(thoughts::split_id)
            && let Some(thought) = thoughts::find(Some(session), branch, number)?
        {
            self.block(&format!("It rests on thought {}:", inline(&thought.id)));
            self.block(&quote(&thought.content));
        }
        self.entries.insert((proposal.entry, format!("Option {number} proposed by {author}")));
        for record in proposal.reviews() {
            if !self.has_room() {
                break;
            }
            self.review(number, proposal, &record?.value)?;
        }
        if let (Some(id), Some(entry)) = (&proposal.settled_by, proposal.settled_entry) {
            let settled = format!("Option {number} {status} by {}", person(id)?);
            self.block(&format!("{settled}."));
            self.block(&quote(&wording.outcome.unwrap_or_default()));
            self.entries.insert((entry, settled));
        }
        Ok(())
    }

    fn review(&mut self, option: u32, proposal: &Proposal, review: &Assessment) -> Result<()> {
        let (reviewer, verdict) = (person(&review.agent_id)?, words(review.status));
        let stands = proposal.verdicts.iter().any(|stance| stance.review_number == review.number);
        let note = if stands || review.status == Verdict::Commented { "" } else { " (superseded)" };
        let caller = review.author.as_ref().map(|it| format!(", caller {}", inline(it))).unwrap_or_default();
        self.block(&format!("Review by {reviewer}{caller}, at {}: **{verdict}**{note}", review.created_at));
        self.block(&quote(&review.comment));
        self.entries.insert((review.entry, format!("Option {option} reviewed by {reviewer}: {verdict}")));
        Ok(())
    }

    fn facts(&mut self, facts: &[String]) {
        self.block(&format!("- {}", facts.join("\n- ")));
    }

    /// An empty quote is left out.
    fn block(&mut self, block: &str) {
        if block != ">" {
            self.text.extend([block, "\n\n"]);
        }
    }

    fn has_room(&mut self) -> bool {
        let has_room = self.text.len() < limits::PAGE_BYTES;
        self.is_cut_short |= !has_room;
        has_room
    }

    fn finish(mut self) -> String {
        if self.is_cut_short {
            self.block("*This record was cut short. `hub.proposal.list` and `hub.proposal.reviews` have the rest.*");
        }
        self.block("## Ledger");
        self.block("`witmoot timeline` shows these entries, and `witmoot verify` checks them.");
        self.text += "| Entry | Step |\n|---|---|\n";
        self.text.extend(self.entries.iter().map(|(entry, step)| format!("| {entry} | {step} |\n")));
        self.text
    }
}

fn person(agent_id: &str) -> Result<String> {
    Ok(inline(&AGENTS.get(agent_id)?.map_or_else(|| agent_id.to_owned(), |agent| agent.label())))
}

fn words(case: impl Serialize) -> String {
    input::spelling(case).replace('_', " ")
}
