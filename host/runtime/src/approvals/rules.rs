//! Which operations need a person, and from whom.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use witmoot_catalog::Kind;
use witmoot_store::{self as store, Collection, Records};

use crate::plugin::{TOKENS, Target, system};
use crate::run::Run;
use crate::{Caller, Failure, Token, matches_pattern};

/// A run that lasts longer reads the rules again this often. A shorter one has them with its view of the plugins.
const FRESH_FOR: Duration = Duration::from_millis(250);

pub(crate) static APPROVAL_RULES: LazyLock<Collection> =
    LazyLock::new(|| system::collection("approval-rules", &["pattern", "token"]));

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRule {
    pub pattern: String,
    /// A token's name, or an OpenID identity. None is every caller.
    pub token: Option<String>,
    /// How long a request waits, and then how long its decision stands.
    pub lifetime_ms: u64,
    /// Whether it leaves alone what plugins import, as an allow-list does.
    #[serde(default)]
    pub except_imports: bool,
}

/// Each with the ids of the credentials that have had its token's name.
#[derive(Default)]
pub(crate) struct Rules(Vec<(ApprovalRule, Vec<String>)>);

/// The rules as a long run last read them, and when.
#[derive(Default)]
pub(crate) struct Watch(Mutex<Option<(Duration, Arc<Rules>)>>);

impl ApprovalRule {
    pub(super) fn key(pattern: &str, token: Option<&str>) -> String {
        format!("{pattern} {}", token.unwrap_or("*"))
    }
}

impl Rules {
    pub(crate) fn read(records: &mut Records) -> store::Result<Self> {
        let rules: Vec<ApprovalRule> = system::read_all(records, &APPROVAL_RULES)?;
        let names_a_token = rules.iter().any(|rule| rule.token.is_some());
        let tokens: Vec<Token> = if names_a_token { system::read_all(records, &TOKENS)? } else { Vec::new() };
        let bind = |rule: ApprovalRule| {
            let named = tokens.iter().filter(|token| rule.token.as_ref() == Some(&token.terms.name));
            // An OpenID identity is its own credential's id.
            let credentials = named.map(|token| token.credential().id).chain(rule.token.clone()).collect();
            (rule, credentials)
        };
        Ok(Self(rules.into_iter().map(bind).collect()))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &ApprovalRule> {
        self.0.iter().map(|(rule, _)| rule)
    }

    /// Whether there is a rule for one of its tokens.
    pub(super) fn single_out(&self, caller: &Caller) -> bool {
        self.0.iter().any(|(_, credentials)| bears_one_of(caller, credentials))
    }

    /// The shortest lifetime of the rules that mark a call. A token's rule also binds whoever acts under its mandate.
    fn lifetime(&self, caller: &Caller, target: &Target) -> Option<u64> {
        let is_exempt = target.operation().kind == Kind::Read && caller.oversees();
        let binds = |(rule, credentials): &&(ApprovalRule, Vec<String>)| {
            matches_pattern(&rule.pattern, &target.operation().name)
                && !(rule.except_imports && target.is_imported)
                && if rule.token.is_some() { bears_one_of(caller, credentials) } else { !is_exempt }
        };
        self.0.iter().filter(binds).map(|(rule, _)| rule.lifetime_ms).min()
    }
}

fn bears_one_of(caller: &Caller, credentials: &[String]) -> bool {
    caller.rights().credentials.iter().any(|borne| credentials.contains(&borne.id))
}

impl Run {
    /// How long a request for this call would last, in milliseconds, if it needs a person.
    pub(crate) fn needs_approval(&self, target: &Target) -> Result<Option<u64>, Failure> {
        let operation = target.operation();
        // Nobody can name an internal one. It carries on what an operation that could be marked has begun.
        if operation.is_internal || self.is_migration() {
            return Ok(None);
        }
        let now = self.elapsed();
        if now < FRESH_FOR {
            return Ok(self.registry()?.approval_rules.lifetime(&self.caller, target));
        }
        let mut known = self.account.approval_rules.0.lock();
        let fresh = match known.take().filter(|(read_at, _)| now < *read_at + FRESH_FOR) {
            Some(fresh) => fresh,
            None => (now, self.host.registry()?.approval_rules.clone()),
        };
        Ok(known.insert(fresh).1.lifetime(&self.caller, target))
    }
}
