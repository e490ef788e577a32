//! Bearer tokens. The system store has each one's digest and terms, and never forgets that there was one.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use witmoot_catalog::Role;
use witmoot_store::{self as store, Collection, Draft, Paging, Range, Records, Store};

use super::{Plugins, system};
use crate::failure::{code, excerpt};
use crate::host::Shared;
use crate::rights::now;
use crate::sandbox::Level;
use crate::{Credential, Failure, Host};

/// For scanners that look for leaked secrets.
const SECRET_PREFIX: &str = "wmt_";
const CREDENTIAL_PREFIX: &str = "token:";
const MAX_NAME_CHARS: usize = 64;
const MIN_SUPPLIED_CHARS: usize = 16;
const MAX_LIFETIME: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
const STRUCTURAL: &[&str] =
    &["digest", "name", "role", "project", "sandbox", "allow", "createdAt", "expiresAt", "revokedAt", "isSupplied"];

/// By digest.
pub(crate) static TOKENS: LazyLock<Collection> = LazyLock::new(|| system::collection("tokens", STRUCTURAL));

/// Who a token's bearer is, and what they may do.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Terms {
    pub name: String,
    pub role: Role,
    /// None is every project.
    pub project: Option<String>,
    pub sandbox: Level,
    /// None is every operation.
    pub allow: Option<Vec<String>>,
}

/// Times are in milliseconds since 1970.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    digest: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub created_at: u64,
    pub expires_at: Option<u64>,
    pub revoked_at: Option<u64>,
    /// By a server's environment.
    is_supplied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Live,
    Expired,
    Revoked,
}

/// What the system store says of a request's secret, or of the lack of one.
pub enum Presented {
    NoTokensExist,
    Unknown,
    Known(Token),
}

impl Token {
    fn new(secret: &str, terms: Terms) -> Self {
        let digest = witmoot_catalog::digest(secret.as_bytes());
        Self { digest, terms, created_at: now(), expires_at: None, revoked_at: None, is_supplied: false }
    }

    pub fn standing(&self) -> Standing {
        match (self.revoked_at, self.expires_at) {
            (Some(_), _) => Standing::Revoked,
            (None, Some(end)) if end <= now() => Standing::Expired,
            _ => Standing::Live,
        }
    }

    pub fn credential(&self) -> Credential {
        Credential { id: format!("{CREDENTIAL_PREFIX}{}", self.digest), expires_at: self.expires_at }
    }

    fn revoked(&self) -> Self {
        Self { revoked_at: Some(now()), ..self.clone() }
    }
}

impl Host {
    /// Never blocks, and so spares a server with no system store a thread for each request. False proves nothing.
    pub fn surely_has_no_tokens(&self) -> bool {
        self.0.home.database().is_none() && matches!(self.0.home.system().dir.try_exists(), Ok(false))
    }

    /// This and what follows read the system store, so they may block.
    pub fn look_up_token(&self, secret: Option<&str>) -> Result<Presented, Failure> {
        let digest = secret.map(|secret| witmoot_catalog::digest(secret.as_bytes()));
        let presented = self.0.read_system(|records| {
            if let Some(digest) = &digest
                && let Some(token) = system::read_one(records, &TOKENS, digest)?
            {
                return Ok(Presented::Known(token));
            }
            let first = records.query(&TOKENS, &Range::default(), &Paging { limit: 1, ..Paging::default() })?;
            Ok(if first.rows.is_empty() { Presented::NoTokensExist } else { Presented::Unknown })
        });
        Ok(presented?.unwrap_or(Presented::NoTokensExist))
    }

    /// A system store that has been emptied, or cannot be seen, must not pass for one that never had tokens.
    pub fn check_system_store(&self) -> Result<()> {
        let system = self.0.home.system();
        let is_local = self.0.home.database().is_none();
        if !is_local || !system.dir.try_exists().unwrap_or(true) || self.0.stores.existing(&system)?.is_some() {
            return Ok(());
        }
        match Store::verify_absent(&self.0.home.location(&system), &self.0.home.witness())?.problems.first() {
            Some(problem) => bail!("cannot read the tokens in {}: {problem}", system.dir.display()),
            None => Ok(()),
        }
    }

    pub fn is_revoked(&self, credential: &Credential) -> Result<bool, Failure> {
        self.0.is_revoked(credential)
    }
}

impl Shared {
    /// A token that the store no longer has counts as revoked. A provider's JWT only ever expires.
    pub(crate) fn is_revoked(&self, credential: &Credential) -> Result<bool, Failure> {
        let Some(digest) = credential.id.strip_prefix(CREDENTIAL_PREFIX) else { return Ok(false) };
        let token = self.read_system(|records| system::read_one::<Token>(records, &TOKENS, digest))?;
        Ok(token.flatten().is_none_or(|token| token.revoked_at.is_some()))
    }

    fn read_system<T>(&self, read: impl Fn(&mut Records) -> store::Result<T>) -> Result<Option<T>, Failure> {
        let outcome = self.stores.existing(&self.home.system()).and_then(|system| {
            let Some(system) = system else { return Ok(None) };
            system.redefining(&TOKENS, || read(&mut system.snapshot()?.records())).map(Some)
        });
        outcome.map_err(|error| Failure::new(code::STORE_FAILED, format!("cannot read the tokens: {error}")))
    }
}

impl Plugins<'_> {
    /// Oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let tokens = self.host.read_system(|records| system::read_all::<Token>(records, &TOKENS))?;
        let mut tokens = tokens.unwrap_or_default();
        tokens.sort_by_key(|token| token.created_at);
        Ok(tokens)
    }

    /// Gives the secret, which is kept nowhere. With `replace`, the name's live tokens are revoked in the same entry.
    pub fn create_token(&self, terms: Terms, lifetime: Option<Duration>, replace: bool) -> Result<(String, Token)> {
        self.check_terms(&terms)?;
        ensure!(
            lifetime.is_none_or(|lifetime| !lifetime.is_zero() && lifetime <= MAX_LIFETIME),
            "a token must last more than no time, and at most 100 years"
        );
        let secret = format!("{SECRET_PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()));
        let expires_at = lifetime.map(|lifetime| now() + lifetime.as_millis() as u64);
        let token = Token { expires_at, ..Token::new(&secret, terms) };
        let Terms { name, role, .. } = &token.terms;
        self.change_tokens("token.create", &format!("Created the token {name}, with the role {role}"), |tokens| {
            let namesakes = tokens.iter().filter(|it| it.terms.name == *name && it.standing() == Standing::Live);
            let replaced: Vec<_> = namesakes.map(Token::revoked).collect();
            ensure!(
                replace || replaced.is_empty(),
                "there is a live token {name} already; choose another name, or pass --replace to revoke that one"
            );
            Ok(replaced.into_iter().chain([token.clone()]).collect())
        })?;
        Ok((secret, token))
    }

    /// Stores a secret of the operator's own as the token `operator`, in place of the one supplied before.
    /// One that has been revoked stays so.
    pub fn supply_operator_token(&self, secret: &str) -> Result<Standing> {
        ensure!(
            secret.len() >= MIN_SUPPLIED_CHARS && secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "it must be at least {MIN_SUPPLIED_CHARS} ASCII characters with no spaces; `openssl rand -hex 32` makes one"
        );
        let terms =
            Terms { name: "operator".into(), role: Role::Operator, project: None, sandbox: Level::Strict, allow: None };
        let token = Token { is_supplied: true, ..Token::new(secret, terms) };
        if let Some(known) = self.tokens()?.iter().find(|known| known.digest == token.digest) {
            return Ok(known.standing());
        }
        self.change_tokens("token.create", "Took the token operator from the environment", |tokens| {
            // Another host that starts with us may have been first.
            if tokens.iter().any(|known| known.digest == token.digest) {
                return Ok(Vec::new());
            }
            let earlier = tokens.iter().filter(|known| known.is_supplied && known.revoked_at.is_none());
            Ok(earlier.map(Token::revoked).chain([token.clone()]).collect())
        })?;
        Ok(Standing::Live)
    }

    /// False if it had been revoked already.
    pub fn revoke_token(&self, name: &str) -> Result<bool> {
        let tokens = self.tokens()?;
        if !tokens.iter().any(|token| token.terms.name == name) {
            // What was given may be a secret, so it is not repeated.
            bail!("no token has that name; see `witmoot token list`");
        }
        let is_meant = |token: &&Token| token.terms.name == name && token.revoked_at.is_none();
        self.change_tokens("token.revoke", &format!("Revoked the token {name}"), |tokens| {
            Ok(tokens.iter().filter(is_meant).map(Token::revoked).collect())
        })?;
        Ok(tokens.iter().any(|token| is_meant(&token)))
    }

    fn check_terms(&self, Terms { name, project, allow, .. }: &Terms) -> Result<()> {
        // With no colon, no name is that of an OpenID provider's subject.
        let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '@' | '+');
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.chars().all(fits),
            "a token's name takes up to {MAX_NAME_CHARS} letters, digits, `-`, `_`, `.`, `@` and `+`"
        );
        if let Some(project) = project {
            self.host.home.project_for_client(project).map_err(anyhow::Error::msg)?;
        }
        allow.iter().flatten().try_for_each(|pattern| check_pattern(pattern))
    }

    /// `decide` gives the records to write.
    fn change_tokens(
        &self,
        command: &str,
        summary: &str,
        decide: impl Fn(&[Token]) -> Result<Vec<Token>>,
    ) -> Result<()> {
        self.with_system_locked(|transaction| {
            let tokens: Vec<Token> = transaction.read(|mut records| system::read_all(&mut records, &TOKENS))?;
            for token in decide(&tokens)? {
                transaction.put(&TOKENS, &token.digest, &serde_json::to_string(&token)?)?;
            }
            if transaction.has_changes() {
                transaction.finish(Draft::command(self.operator.stamp(), command, summary.to_owned()))?;
            }
            Ok(())
        })
    }
}

pub(crate) fn check_pattern(pattern: &str) -> Result<()> {
    let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '*' | '$');
    if pattern.is_empty() || !pattern.chars().all(fits) {
        bail!("{:?} is not a pattern of operations, such as 'thought.*'", excerpt(pattern, 100));
    }
    Ok(())
}
