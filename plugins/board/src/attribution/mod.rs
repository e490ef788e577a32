//! Who produced which commit, and how that is known again after the commit has been rewritten.

mod derive;
pub(crate) mod follow;
pub(crate) mod history;
pub(crate) mod lineage;
mod link;
mod lookup;
mod records;
mod trace;

pub(crate) use self::derive::derive;
pub(crate) use self::link::link_in_session;
pub(crate) use self::records::{
    ATTRIBUTIONS, REVIEWS, all, require_reviewer, speaks_for_people, store_attribution, store_review,
};
use crate::Plugin;
use crate::api::git::{
    AttributeRequest, Attribution, Authorship, CommitPage, CommitReview, Explanation, FilePage, Guest, LineStory,
    LinkRequest, Linked,
};
use crate::gate::scope::Scope;
use crate::gate::verdict::Reviews;
use std::collections::BTreeMap;
use witmoot_sdk::Result;

impl Guest for Plugin {
    fn link(request: LinkRequest) -> Result<Linked> {
        link_in_session(request, None)
    }

    fn link_with_note(request: LinkRequest) -> Result<Linked> {
        link::link_with_note(&request)
    }

    fn attribute(request: AttributeRequest) -> Result<Attribution> {
        link::attribute(request)
    }

    fn who(file: String) -> Result<Authorship> {
        lookup::who(&file)
    }

    fn blame(file: String, line: u32) -> Result<LineStory> {
        lookup::blame(&file, line)
    }

    fn explain(rev: Option<String>) -> Result<Explanation> {
        lookup::explain(rev.as_deref())
    }

    fn commits(query: String, limit: Option<u32>, after: Option<String>) -> Result<CommitPage> {
        lookup::commits(&query, limit, after)
    }

    fn joint(a: String, b: String, limit: Option<u32>, after: Option<String>) -> Result<FilePage> {
        lookup::joint(&a, &b, limit, after)
    }

    fn trailers(rev: Option<String>) -> Result<Vec<String>> {
        lookup::trailers(rev.as_deref())
    }
}

/// All that another board needs to check a range as this one does, oldest first. That includes the records of
/// the commits that the range's were rewritten from.
pub(crate) fn in_range(range: &str) -> Result<(Vec<Attribution>, Vec<CommitReview>)> {
    let (scope, known) = (Scope::of_range(range)?, Reviews::with_untraced()?);
    let (mut attributions, mut reviews) = (BTreeMap::new(), BTreeMap::new());
    for subject in scope.subjects {
        reviews.extend(known.bearing_on(&subject)?.into_iter().map(|it| ((it.created_at.clone(), it.id.clone()), it)));
        attributions.extend(subject.attributions().into_iter().map(|it| ((it.created_at.clone(), it.id.clone()), it)));
    }
    Ok((attributions.into_values().collect(), reviews.into_values().collect()))
}
