//! Calls that need a person.
//!
//! Rules are in the system store. A request is in the store where its call would run, so that an approval is used up in
//! the very transaction that it lets through: once, whoever races for it, and not at all if that is undone.

mod gate;
mod operator;
mod record;
mod rules;
mod ruling;

pub(crate) use self::gate::{Cleared, ask_for_all, pass};
pub use self::operator::{Approval, Approvals, Verdict};
pub use self::record::ApprovalState;
pub(crate) use self::record::{REQUESTS, Request, file};
pub use self::rules::ApprovalRule;
pub(crate) use self::rules::{APPROVAL_RULES, Rules, Watch};
pub use self::ruling::{ListedRule, Marking};
