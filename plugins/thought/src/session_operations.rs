//! The `session` interface.

use crate::session::{BRANCHES, HEADINGS, Heading, Session};
use crate::session_api::{
    Analysis, BranchPage, BranchSummary, Document, ExportRequest, Guest, Matches, NewSession, PageRequest,
    ResumeRequest, Resumed, SearchRequest, SessionFilter, SessionPage, Status, Summary, ThoughtFilter, ThoughtPage,
};
use crate::thought::{self, Thought};
use crate::{Plugin, export, limits, listing, query};
use witmoot_sdk::{Error, Result, caller, ledger, time};

impl Guest for Plugin {
    fn start(settings: NewSession) -> Result<Summary> {
        let heading = Heading::new(settings.title, settings.description, settings.tags)?;
        let mut session = Session::new();
        HEADINGS.put(&session.id, &heading)?;
        session.save(session.created_micros)?;
        enter(&session, settings.make_current)?;
        ledger::summarize(format!("Started session {} {}", session.id, heading.title).trim_end());
        session.summary()
    }

    fn list(filter: SessionFilter) -> Result<SessionPage> {
        listing::list(filter)
    }

    fn get(request: PageRequest) -> Result<ThoughtPage> {
        let session = Session::named_or_current(request.session_id.as_deref())?;
        let limit = limits::page_size(request.limit, query::DEFAULT_PAGE, limits::PAGE_ITEMS)?;
        query::all(&session, request.after.as_deref(), limit)?.into_page(&session)
    }

    fn branches(request: PageRequest) -> Result<BranchPage> {
        let session = Session::named_or_current(request.session_id.as_deref())?;
        let limit = limits::page_size(request.limit, query::DEFAULT_PAGE, limits::PAGE_ITEMS)?;
        let page = BRANCHES.by("order").equals(&session.id).after(request.after).page(limit as u32)?;
        let branches = page.records.into_iter().map(|record| record.value).map(|branch| BranchSummary {
            branch_id: branch.id,
            parent_thought_id: branch.parent_id.unwrap_or_default(),
            thought_count: branch.chain.count,
            highest_number: branch.chain.highest,
        });
        Ok(BranchPage { branches: branches.collect(), next: page.next })
    }

    fn resume(request: ResumeRequest) -> Result<Resumed> {
        let mut session = match (request.session_id, request.tags.unwrap_or_default()) {
            (Some(id), tags) if tags.is_empty() => Session::load(&id)?,
            (Some(_), _) => return Err(Error::invalid_argument("Give a sessionId or tags, not both.")),
            (None, tags) => listing::recent(&tags, None, None, 0, 1)?.pop().ok_or_else(|| {
                let which = if tags.is_empty() { "" } else { " with any of those tags" };
                Error::not_found(format!("There is no session{which} to resume. A first thought opens one."))
            })?,
        };
        session.set_status(Status::Active);
        session.save(time::now_micros())?;
        enter(&session, request.make_current)?;
        ledger::summarize(&format!("Resumed session {}", session.id));
        let last_thought = session.last.map(|place| Thought::known(&session, place)).transpose()?.map(thought::entry);
        Ok(Resumed { session: session.summary()?, last_thought })
    }

    fn search(request: SearchRequest) -> Result<Matches> {
        listing::search(&request)
    }

    fn query(filter: ThoughtFilter) -> Result<ThoughtPage> {
        query::query(&filter)
    }

    fn analyze(session_id: Option<String>) -> Result<Analysis> {
        let session = Session::named_or_current(session_id.as_deref())?;
        let share = |count: u32| f64::from(count) / f64::from(session.count.max(1));
        let duration_ms = session.last_thought_micros.saturating_sub(session.created_micros) / 1000;
        let minutes = duration_ms as f64 / 60_000.0;
        Ok(Analysis {
            session: session.summary()?,
            revision_count: session.revisions,
            critique_count: session.critiques,
            duration_ms,
            thoughts_per_minute: if duration_ms == 0 { 0.0 } else { f64::from(session.count) / minutes },
            linearity: 1.0 - share(session.count - session.main.count + session.main.revisions),
            revision_rate: share(session.revisions),
            max_depth: session.max_depth,
            converged: session.branches > 0 && session.last.is_some_and(|place| place.chain == 0),
            audit: session.tally.audit(&session.id)?,
        })
    }

    fn archive(session_id: Option<String>) -> Result<Summary> {
        let mut session = Session::named_or_current(session_id.as_deref())?;
        if session.status() != Status::Archived {
            session.set_status(Status::Archived);
            session.save(time::now_micros())?;
            ledger::summarize(&format!("Archived session {}", session.id));
        }
        session.summary()
    }

    fn export(request: ExportRequest) -> Result<Document> {
        export::export(&request)
    }
}

fn enter(session: &Session, make_current: Option<bool>) -> Result<()> {
    if make_current != Some(false) {
        session.make_current(&caller::current().context)?;
        caller::report_session(&session.id);
    }
    Ok(())
}
