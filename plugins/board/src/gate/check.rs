//! The gate itself. What it cannot establish, it does not pass.

use super::scope::Scope;
use super::statement;
use super::verdict::{Reviews, Standing};
use crate::api::gate::{GateResult, Policy, Violation, ViolationKind};
use crate::api::git::Outcome;
use crate::api::types::Chain;
use crate::attribution::follow::Subject;
use crate::{chain, input};
use ed25519_dalek::VerifyingKey;
use witmoot_sdk::{Error, Result, ledger};

struct Rules {
    reviews_ai: bool,
    reviews_all: bool,
    attributes: bool,
    keys: Option<Vec<VerifyingKey>>,
}

pub(super) fn check(policy: &Policy) -> Result<GateResult> {
    let rules = Rules::of(policy)?;
    let chain = verified_ledger()?;
    let scope = match &policy.range {
        // The records cannot be relied on, and may not even be readable.
        _ if !chain.ok => Scope::default(),
        Some(range) => Scope::of_range(range)?,
        None if rules.reviews_ai => Scope::attributed()?,
        None => Scope::default(),
    };
    if scope.is_partial {
        return Err(Error::invalid_argument("The branches have too much history to check at once. Give a range."));
    }
    let mut violations = Vec::new();
    if chain.ok {
        let reviews = Reviews::with_untraced()?.signed_by(rules.keys.clone());
        for subject in scope.subjects.iter().filter(|subject| !subject.is_bare_merge) {
            violations.extend(rules.judge(subject, &reviews)?);
        }
    } else {
        let detail = format!("the records do not match the ledger: {}", chain.problems.join("; "));
        violations.push(Violation { kind: ViolationKind::ChainBroken, commit: None, detail });
    }
    violations.extend(scope.cut.into_iter().map(|id| Violation {
        kind: ViolationKind::ShallowHistory,
        commit: Some(id),
        detail: "this shallow clone hides the history before it; run `git fetch --unshallow`".into(),
    }));
    let (ok, checked) = (violations.is_empty(), scope.subjects.len() as u32);
    let mut warnings = scope.warnings;
    warnings
        .extend((!rules.reviews_ai).then(|| "Reviews were not checked. Add --require-human-review for that.".into()));
    Ok(GateResult { ok, violations, chain, checked, warnings })
}

/// A store that does not exist reads as an empty one, which must not pass for an intact one.
pub(super) fn verified_ledger() -> Result<Chain> {
    let chain = chain::check(true)?;
    if chain.ok && ledger::last_number()? == 0 {
        return Err(Error::not_found(
            "There is no board here: nothing has ever been recorded. Check the project or `--board`, or import a bundle first.",
        ));
    }
    Ok(chain)
}

impl Rules {
    fn of(policy: &Policy) -> Result<Self> {
        let is_on = |flag: Option<bool>| flag == Some(true);
        let (reviews_all, attributes) = (is_on(policy.require_review_of_all), is_on(policy.require_attribution));
        if (reviews_all || attributes) && policy.range.is_none() {
            return Err(Error::invalid_argument(
                "To require something of every commit, give the range that they are in, such as origin/main..HEAD.",
            ));
        }
        let keys = policy.reviewers.as_ref().map(|keys| keys.iter().map(|key| statement::public_key(key)).collect());
        let keys: Option<Vec<_>> = keys.transpose()?;
        if keys.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid_argument("The list of reviewers has no keys. Add one from `witmoot key list`."));
        }
        let names_none = !attributes && !is_on(policy.verify_chain);
        let reviews_ai = names_none || reviews_all || keys.is_some() || is_on(policy.require_human_review);
        Ok(Self { reviews_ai, reviews_all, attributes, keys })
    }

    fn judge(&self, subject: &Subject, reviews: &Reviews) -> Result<Vec<Violation>> {
        let violation = |kind, detail| Violation { kind, commit: Some(subject.id.clone()), detail };
        let (mut violations, by_ai) = (Vec::new(), subject.by_ai());
        if self.attributes && !subject.is_accounted_for() {
            let detail = match subject.each().next() {
                None => "commit has no attribution",
                Some(_) => "commit is attributed to a person, but only in part or only on an agent's word",
            };
            violations.push(violation(ViolationKind::Unattributed, detail.into()));
        }
        if self.reviews_ai {
            let why = match reviews.standing(subject)? {
                Standing::Approved => return Ok(violations),
                // A person's objection counts against any commit, even one that needs no approval.
                Standing::Unsigned | Standing::Unreviewed if !self.reviews_all && by_ai.is_none() => {
                    return Ok(violations);
                }
                Standing::Objected { reviewer, outcome } => {
                    let what = if outcome == Outcome::Rejected { "rejected it" } else { "requested changes" };
                    format!(": {} {what}", input::excerpt(&reviewer))
                }
                Standing::Unsigned => " that a listed key has signed".into(),
                Standing::Unreviewed => String::new(),
            };
            let origin = by_ai.filter(|it| it.commit != subject.id);
            let origin = origin.map(|it| format!(" (it carries work of {} from {:.12})", it.actor, it.commit));
            let what = if by_ai.is_some() { "AI-produced commit" } else { "commit" };
            let detail = format!("{what} has no approved human review{why}{}", origin.unwrap_or_default());
            violations.push(violation(ViolationKind::Unreviewed, detail));
        }
        Ok(violations)
    }
}
