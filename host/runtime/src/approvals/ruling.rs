//! The operator's changes to the rules. They hold in every project.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{APPROVAL_RULES, ApprovalRule, Approvals};
use crate::failure::excerpt;
use crate::plugin::{Change, Registry, check_pattern};

/// Each call is held against all of them.
const MAX_RULES: usize = 1_000;
const MAX_NAME_BYTES: usize = 250;
const LIFETIMES: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_hours(30 * 24);

/// The terms of new rules. [`ApprovalRule`] says what they mean.
pub struct Marking<'a> {
    pub token: Option<&'a str>,
    pub lifetime: Duration,
    pub except_imports: bool,
}

#[derive(Serialize)]
pub struct ListedRule {
    #[serde(flatten)]
    pub rule: ApprovalRule,
    /// That it holds no call, and what may have been meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Approvals<'_> {
    pub fn has_rules(&self) -> Result<bool> {
        Ok(self.host.0.registry()?.approval_rules.all().next().is_some())
    }

    pub fn rules(&self) -> Result<Vec<ListedRule>> {
        self.host.0.registry()?.approval_rules.all().map(|rule| self.listed(rule.clone())).collect()
    }

    fn listed(&self, rule: ApprovalRule) -> Result<ListedRule> {
        Ok(ListedRule { warning: self.host.pattern_warning(&rule.pattern)?, rule })
    }

    /// Marks operations, for the bearers of a token or for all. Returns the rules as they were stored.
    pub fn require(&self, patterns: &[String], marking: Marking) -> Result<Vec<ListedRule>> {
        let Marking { token, lifetime, except_imports } = marking;
        ensure!(LIFETIMES.contains(&lifetime), "a request must last from 1 second to 30 days");
        let system = self.host.plugins(self.operator);
        if let Some(name) = token {
            let is_known = name.starts_with("oidc:") || system.tokens()?.iter().any(|token| token.terms.name == name);
            // What was given may be a secret, so it is not repeated.
            ensure!(
                is_known && name.len() <= MAX_NAME_BYTES,
                "no token has that name; see `witmoot token list`, or give an OpenID identity as oidc:SUBJECT"
            );
        }
        let patterns = spelt_out(&*self.host.0.registry()?, patterns)?;
        let lifetime_ms = lifetime.as_millis() as u64;
        let rule = |pattern: &String| ApprovalRule {
            pattern: pattern.clone(),
            token: token.map(Into::into),
            lifetime_ms,
            except_imports,
        };
        let rules: Vec<_> = patterns.iter().map(rule).collect();
        system.change("approvals.require", |registry| {
            let new = || rules.iter().filter(|rule| registry.approval_rules.all().all(|known| known != *rule));
            let count = registry.approval_rules.all().count() + new().count();
            ensure!(count <= MAX_RULES, "there can be at most {MAX_RULES} rules; use patterns, such as 'files.*'");
            let change = Change::new(format!("Required approval of {}", scope(&patterns, token)));
            Ok(new().fold(change, |change, rule| {
                change.put(&APPROVAL_RULES, &ApprovalRule::key(&rule.pattern, token), rule)
            }))
        })?;
        rules.into_iter().map(|rule| self.listed(rule)).collect()
    }

    /// Lifts all of these rules, or none.
    pub fn lift(&self, patterns: &[String], token: Option<&str>) -> Result<()> {
        self.host.plugins(self.operator).change("approvals.lift", |registry| {
            let patterns = spelt_out(registry, patterns)?;
            let change = Change::new(format!("Lifted the need for approval of {}", scope(&patterns, token)));
            patterns.iter().try_fold(change, |change, pattern| {
                let is_it = |rule: &ApprovalRule| rule.pattern == *pattern && rule.token.as_deref() == token;
                let whom = if token.is_some() { "that token" } else { "every caller" };
                ensure!(
                    registry.approval_rules.all().any(is_it),
                    "there is no rule '{pattern}' for {whom}; see `witmoot approvals rules`"
                );
                Ok(change.delete(&APPROVAL_RULES, &ApprovalRule::key(pattern, token)))
            })
        })
    }
}

/// Another server's tool has several spellings, and calls are matched by the catalog's.
fn spelt_out(registry: &Registry, patterns: &[String]) -> Result<Vec<String>> {
    ensure!(!patterns.is_empty(), "name an operation, or give a pattern such as 'files.*'");
    let spell = |pattern: &String| {
        let pattern = pattern.trim();
        check_pattern(pattern)?;
        ensure!(pattern.len() <= MAX_NAME_BYTES, "{:?} is longer than any operation's name", excerpt(pattern, 40));
        let is_ruled = registry.approval_rules.all().any(|rule| rule.pattern == pattern);
        let target = (!is_ruled && !pattern.contains('*')).then(|| registry.resolve(pattern).ok()).flatten();
        Ok(target.map_or(pattern.to_owned(), |target| target.operation().name.clone()))
    };
    patterns.iter().map(spell).collect()
}

fn scope(patterns: &[String], token: Option<&str>) -> String {
    let whom = token.map_or("every caller".into(), |token| format!("the token {token}"));
    format!("{} for {whom}", excerpt(&patterns.join(", "), 1_000))
}
