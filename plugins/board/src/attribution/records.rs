//! Attributions and reviews as they are stored. Every way onto the board goes through here.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::{Collection, Error, Query, Result, serde_json};

use super::trace::{self, HEARSAY};
use crate::api::git::{ActorType, Attribution, CommitReview, Produced};
use crate::gate::fingerprint::Reviewed;
use crate::gate::statement;
use crate::paging;

/// For reading. Write with [`store_attribution`], which adds what the indexes need.
pub(crate) const ATTRIBUTIONS: Collection<Attribution> = Collection::new("attributions");
/// For reading. Write with [`store_review`].
pub(crate) const REVIEWS: Collection<CommitReview> = Collection::new("reviews");
pub(super) const PRODUCTIONS: Collection<Produced> = Collection::new("productions");

/// Returns false, and changes nothing, if there is one with its id. It makes no event.
pub(crate) fn store_attribution(attribution: &Attribution) -> Result<bool> {
    if ATTRIBUTIONS.contains(&attribution.id)? {
        return Ok(false);
    }
    let attribution = as_believed(attribution.clone());
    let keys = trace::keys(attribution.hunk.as_deref());
    let untraced = attribution.hunk.is_none().then_some(true);
    let whole = attribution.file.is_none().then_some(&attribution.commit);
    put(
        "attributions",
        &attribution.id,
        &attribution,
        serde_json::json!({ "keys": keys, "untraced": untraced, "whole": whole }),
    )?;

    let Attribution { commit, actor, cli, provider, model, created_at: at, .. } = attribution;
    for name in [Some(&actor), cli.as_ref(), provider.as_ref(), model.as_ref()].into_iter().flatten() {
        let name = name_key(name);
        let key = name_key(&format!("{name} {commit} {actor}"));
        if !PRODUCTIONS.contains(&key)? {
            let produced = Produced { commit: commit.clone(), actor: actor.clone(), cli: cli.clone(), at: at.clone() };
            put("productions", &key, &produced, serde_json::json!({ "name": name }))?;
        }
    }
    Ok(true)
}

/// Returns false, and changes nothing, if there is one with its id. It makes no event. It refuses a human's
/// review from a caller below the role `reviewer`, and a signature that does not verify.
pub(crate) fn store_review(review: &CommitReview) -> Result<bool> {
    if REVIEWS.contains(&review.id)? {
        return Ok(false);
    }
    if review.reviewer_type == ActorType::Human {
        require_reviewer()?;
    }
    statement::signer(review)?;
    let keys = review.change.as_deref().and_then(Reviewed::parse).map(|change| change.keys()).unwrap_or_default();
    let untraced = review.change.is_none().then_some(true);
    put("reviews", &review.id, review, serde_json::json!({ "keys": keys, "untraced": untraced })).map(|()| true)
}

/// Whether the caller's word is taken for what a person did.
pub(crate) fn speaks_for_people() -> bool {
    matches!(caller::current().role, Role::Reviewer | Role::Operator)
}

pub(crate) fn require_reviewer() -> Result<()> {
    if speaks_for_people() {
        return Ok(());
    }
    Err(Error::denied(
        "A human review needs the role `reviewer`, so an agent cannot record one. Ask a person to run \
         `witmoot board review REV --by human --name NAME`, or give your own review with reviewerType \"ai\".",
    ))
}

/// An agent may say that a person wrote something, but the gate does not go by that.
pub(super) fn as_believed(mut attribution: Attribution) -> Attribution {
    if attribution.actor_type == ActorType::Human && !speaks_for_people() {
        attribution.hunk = Some(HEARSAY.into());
    }
    attribution
}

/// Keys are never erased, so a name goes into one as a hash.
pub(super) fn name_key(name: &str) -> String {
    hex::encode(&Sha256::digest(name)[..16])
}

pub(crate) fn all<T: DeserializeOwned>(query: Query<T>) -> Result<Vec<T>> {
    paging::first(query, usize::MAX)
}

fn put(collection: &'static str, key: &str, record: &impl Serialize, for_indexes: serde_json::Value) -> Result<()> {
    let mut body = serde_json::to_value(record)?;
    for (field, value) in for_indexes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        body[field] = value.clone();
    }
    Collection::new(collection).put(key, &body)
}
