//! The operations on file changes and claims.

use crate::actor::Actor;
use crate::api::file::{
    ChangeKind, ChangePage, ClaimPage, ClaimRequest, Claimed, ClaimsRequest, FileClaim, Guest, ListRequest, NewChange,
    Recorded, ReleaseRequest, RenewRequest,
};
use crate::file::{self, FILE_CHANGES};
use crate::{Plugin, file_claim, file_warnings, paging, path, task};
use witmoot_sdk::Result;

impl Guest for Plugin {
    fn changed(request: NewChange) -> Result<Recorded> {
        let (path, change) = (path::normalize("path", &request.path)?, request.change.unwrap_or(ChangeKind::Modified));
        let actor = Actor::enter(request.agent, request.via)?;
        let task_key = task::key_of(request.task.as_deref())?;
        let claimants = file_claim::holders(&file_claim::others_covering(&path, &actor.name)?);
        file_warnings::about(&actor, file::announce(&actor, path, change, task_key, claimants)?)
    }

    fn list(request: ListRequest) -> Result<ChangePage> {
        let path = request.path.map(|path| path::normalize("path", &path)).transpose()?;
        let query = || path.as_deref().map_or_else(|| FILE_CHANGES.by("age"), file::of_path).descending();
        let (files, next) = paging::plain(query, request.limit, request.after)?;
        Ok(ChangePage { files, next })
    }

    fn claim(request: ClaimRequest) -> Result<Claimed> {
        file_claim::claim(request)
    }

    fn renew(request: RenewRequest) -> Result<Vec<FileClaim>> {
        file_claim::renew(request)
    }

    fn release(request: ReleaseRequest) -> Result<Vec<FileClaim>> {
        file_claim::release(request)
    }

    fn claims(request: ClaimsRequest) -> Result<ClaimPage> {
        let path = request.path.map(|path| path::normalize("path", &path)).transpose()?;
        let is_wanted = |claim: &FileClaim| path.as_ref().is_none_or(|path| file_claim::covers(claim, path));
        let wanted = |claim| Ok(Some(claim).filter(is_wanted));
        let (claims, next) = paging::page(file_claim::standing, request.limit, request.after, wanted)?;
        Ok(ClaimPage { claims, next })
    }
}
