//! Gathers the thoughts that belong to a problem.

use crate::api::consensus::Marker;
use crate::api::problem::{Glimpse, Reasoning};
use crate::api::proposal::Proposal;
use crate::bindings::witmoot::thought::thought::{Entry, Kind};
use crate::problem::{PROBLEMS, Problem, Statement};
use crate::workspace::Workspace;
use crate::{input, limits, thoughts};
use std::collections::{BTreeMap, BTreeSet};
use witmoot_sdk::Result;
use witmoot_sdk::serde_json::{Value, json};

const LATEST: usize = 20;
/// No further page is read after this many thoughts, or this much of their text.
const READ_THOUGHTS: usize = 5000;
const READ_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Gathered {
    by_id: BTreeMap<String, Entry>,
    read_thoughts: usize,
    read_bytes: usize,
    is_cut_short: bool,
}

pub(crate) fn sum_up(
    problem: &Problem,
    workspace: &Workspace,
    proposals: &[Proposal],
    markers: &[Marker],
) -> Result<Reasoning> {
    let mut gathered = Gathered::default();
    let mut branches = BTreeSet::new();
    if let Some(branch) = problem.branch_id.as_deref() {
        let sessions = [problem.stated.as_ref().map(|it| &it.session_id), workspace.session_id.as_ref()];
        branches.extend(sessions.into_iter().flatten().map(|session| (session.as_str(), branch)));
    }
    let of_proposals = proposals.iter().flat_map(|it| [&it.thought_id, &it.merge_thought_id]);
    let linked = of_proposals.chain(markers.iter().map(|marker| &marker.thought_id)).flatten();
    for (session, branch, number) in linked.filter_map(|id| thoughts::split_id(id)) {
        match branch {
            Some(branch) => drop(branches.insert((session, branch))),
            None => {
                gathered
                    .read(json!({ "sessionId": session, "branchId": "", "start": number, "end": number }), |_| true)?;
            }
        }
    }
    for (session, branch) in branches {
        gathered.read(json!({ "sessionId": session, "branchId": branch }), |_| true)?;
    }
    if let Some(stated) = &problem.stated {
        let next = next_statement(problem, stated)?;
        let positions = stated.position..next.as_ref().map_or(u32::MAX, |next| next.position);
        let belongs = |thought: &Entry| positions.contains(&thought.position);
        // The main chain's numbers bound the read. A branch's may run ahead of them.
        let (session, end) = (&stated.session_id, next.map(|next| next.number.max(stated.number)));
        gathered.read(json!({ "sessionId": session, "start": stated.number, "end": end }), belongs)?;
        let seen = gathered.by_id.values().filter(|thought| thought.session_id == *session && belongs(thought));
        for branch in seen.filter_map(|it| it.branch_id.clone()).filter(|_| end.is_some()).collect::<BTreeSet<_>>() {
            gathered.read(json!({ "sessionId": session, "branchId": branch, "start": end }), belongs)?;
        }
    }
    Ok(gathered.into_summary())
}

/// Where the session turns to another problem. A sub-problem of this one is no such turn.
fn next_statement(problem: &Problem, stated: &Statement) -> Result<Option<Statement>> {
    let later = PROBLEMS.by("stated").equals(&stated.session_id).min(stated.position + 1);
    for record in later.into_iter().take(limits::SCANNED_RECORDS) {
        let other = record?.value;
        if other.parent_id.as_ref() != Some(&problem.id) {
            return Ok(other.stated);
        }
    }
    Ok(None)
}

impl Gathered {
    fn read(&mut self, mut filter: Value, belongs: impl Fn(&Entry) -> bool) -> Result<()> {
        filter["limit"] = limits::PAGE_ITEMS.into();
        while self.read_thoughts < READ_THOUGHTS && self.read_bytes < READ_BYTES {
            let Some(page) = thoughts::query(filter.clone())? else { return Ok(()) };
            self.read_thoughts += page.thoughts.len();
            self.read_bytes += page.thoughts.iter().map(|thought| thought.content.len()).sum::<usize>();
            self.by_id.extend(page.thoughts.into_iter().filter(&belongs).map(|thought| (thought.id.clone(), thought)));
            let Some(next) = page.next else { return Ok(()) };
            filter["after"] = next.into();
        }
        self.is_cut_short = true;
        Ok(())
    }

    fn into_summary(self) -> Reasoning {
        let mut thoughts: Vec<_> = self.by_id.into_values().collect();
        thoughts.sort_by(|a, b| (&a.created_at, a.position).cmp(&(&b.created_at, b.position)));
        let count = |kind| thoughts.iter().filter(|thought| thought.kind == kind).count() as u32;
        let branch_ids: BTreeSet<_> = thoughts.iter().filter_map(|thought| thought.branch_id.clone()).collect();
        let glimpse = |thought: &Entry| Glimpse {
            id: thought.id.clone(),
            kind: input::spelling(thought.kind),
            thought_type: input::spelling(thought.thought_type),
            text: input::excerpt(&thought.content),
        };
        Reasoning {
            count: thoughts.len() as u32,
            revision_count: count(Kind::Revision),
            critique_count: count(Kind::Critique),
            branch_ids: branch_ids.into_iter().collect(),
            latest: thoughts[thoughts.len().saturating_sub(LATEST)..].iter().map(glimpse).collect(),
            complete: !self.is_cut_short,
        }
    }
}
