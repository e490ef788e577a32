//! How much of the AIs' work has been reviewed.

use super::scope::Scope;
use super::verdict::{Reviews, Standing};
use crate::api::gate::{
    AgentScore, AttributionCounts, CommitCounts, RiskCounts, Scorecard, SessionCounts, Shares, UnreviewedCommit,
    UnreviewedPage,
};
use crate::api::git::ActorType;
use crate::attribution::ATTRIBUTIONS;
use crate::{paging, risk, session};
use std::collections::{BTreeMap, HashSet};
use witmoot_sdk::{Error, Result};

pub(super) fn unreviewed(limit: Option<u32>, after: Option<String>) -> Result<UnreviewedPage> {
    let (limit, scope) = (paging::page_size(limit)?, Scope::attributed()?);
    let stale = || Error::invalid_argument("after is not on a branch any more. Start again without it.");
    let last = after.map(|id| scope.subjects.iter().position(|subject| subject.id == id).ok_or_else(stale));
    let mut commits = lacking_approval(&scope, last.transpose()?.map_or(0, |last| last + 1))?;
    let next = (commits.len() > limit).then(|| commits[limit - 1].commit.clone());
    commits.truncate(limit);
    Ok(UnreviewedPage { commits, next })
}

pub(super) fn scorecard() -> Result<Scorecard> {
    let (scope, per_agent, (sessions, open)) = (Scope::attributed()?, per_agent()?, session::counts()?);
    let ai_produced = scope.subjects.iter().filter(|subject| subject.by_ai().is_some()).count() as u32;
    let unreviewed = lacking_approval(&scope, 0)?.len() as u32;
    let human_reviewed = ai_produced - unreviewed;
    let share = |kind| per_agent.iter().filter(|it| it.actor_type == kind).map(|it| it.attributions).sum::<u32>();
    let (ai, human) = (share(ActorType::Ai), share(ActorType::Human));
    Ok(Scorecard {
        attributions: AttributionCounts { total: ai + human, ai, human },
        commits: CommitCounts { total: scope.subjects.len() as u32, ai_produced, human_reviewed, unreviewed },
        review_coverage: (ai_produced > 0).then(|| f64::from(human_reviewed) / f64::from(ai_produced)),
        ai_human_ratio: Shares { ai, human },
        per_agent,
        sessions: SessionCounts { total: sessions as u32, open: open as u32 },
        risks: RiskCounts { open: risk::open_count()? as u32 },
    })
}

fn lacking_approval(scope: &Scope, skipped: usize) -> Result<Vec<UnreviewedCommit>> {
    let (reviews, mut commits) = (Reviews::with_untraced()?, Vec::new());
    for subject in scope.subjects.iter().skip(skipped) {
        if let Some(by) = subject.by_ai()
            && !matches!(reviews.standing(subject)?, Standing::Approved)
        {
            let (actor, at) = (by.actor.clone(), by.created_at.clone());
            commits.push(UnreviewedCommit { commit: subject.id.clone(), actor, at });
        }
    }
    Ok(commits)
}

/// Most attributions first.
fn per_agent() -> Result<Vec<AgentScore>> {
    let mut tallies: BTreeMap<_, (u32, HashSet<_>, HashSet<_>)> = BTreeMap::new();
    for record in ATTRIBUTIONS.by_key() {
        let attribution = record?.value;
        let (count, commits, files) = tallies.entry((attribution.actor, attribution.actor_type)).or_default();
        *count += 1;
        commits.insert(attribution.commit);
        files.extend(attribution.file);
    }
    let scores = tallies.into_iter().map(|((agent, actor_type), (attributions, commits, files))| AgentScore {
        agent,
        actor_type,
        attributions,
        commits: commits.len() as u32,
        files: files.len() as u32,
    });
    let mut scores: Vec<_> = scores.collect();
    scores.sort_by_key(|score| std::cmp::Reverse(score.attributions));
    Ok(scores)
}
