//! A schema that holds any number of stores, and the plugin packages that their hosts share.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::options::{DEFAULT_SCHEMA, Options};
use super::pool::Pool;
use super::request::{Cells, Param, Request, params};
use super::session::{Purpose, Session};
use super::{Endpoint, PoolUse, Require, Tenant};
use crate::store::new_id;
use crate::{Error, Result};

const FORMAT: i64 = 1;
const PACKAGE_PART_BYTES: usize = 1 << 20;
const HAS_TABLES: &str = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'store_format'";

/// Its clones share one pool. It connects when it is first used.
#[derive(Clone)]
pub struct Database(pub(super) Arc<Pool>);

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let mut options = Options::default();
        let mut endpoint = Endpoint::parse_with(url, Require::AsLibpq, |name, value| options.set(name, value))?;
        if endpoint.config.get_application_name().is_none() {
            endpoint.config.application_name("witmoot");
        }
        Pool::new(endpoint, options).map(Arc::new).map(Self)
    }

    pub fn pool_use(&self) -> PoolUse {
        self.0.usage()
    }

    /// Each store's name, and the folder that was noted for it.
    pub fn stores(&self) -> Result<Vec<(String, Option<String>)>> {
        let rows = self.run("SELECT name, root FROM witmoot.stores", Vec::new())?;
        rows.iter().map(|row| Ok((row.text(0)?.into(), row.text_or_null(1)?.map(Into::into)))).collect()
    }

    /// Notes a folder for people to recognise a store by, unless one has been noted.
    pub fn note_root(&self, name: &str, root: &str) -> Result<()> {
        self.run("UPDATE witmoot.stores SET root = $2 WHERE name = $1 AND root IS NULL", params![name, root]).map(drop)
    }

    pub fn put_package(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        self.set_up()?;
        let mut session = self.session(Some(Purpose::Writing));
        for (part, bytes) in (0i64..).zip(bytes.chunks(PACKAGE_PART_BYTES)) {
            let sql = "INSERT INTO witmoot.packages VALUES ($1, $2, $3)
                       ON CONFLICT (digest, part) DO UPDATE SET bytes = excluded.bytes";
            session.write(Request::new(sql, params![Param::Ascii(digest.into()), part, bytes]));
            session.flush()?;
        }
        session.commit()
    }

    /// Whoever runs it has to check it against its digest.
    pub fn package(&self, digest: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM witmoot.packages WHERE digest = $1 ORDER BY part";
        let parts = self.run(sql, params![Param::Ascii(digest.into())])?;
        let bytes = parts.iter().map(|part| part.bytes(0)).collect::<Result<Vec<_>>>()?;
        Ok((!bytes.is_empty()).then(|| bytes.concat()))
    }

    pub fn package_digests(&self) -> Result<Vec<String>> {
        let rows = self.run("SELECT digest FROM witmoot.packages WHERE part = 0", Vec::new())?;
        rows.iter().map(|row| row.text(0).map(Into::into)).collect()
    }

    pub fn remove_package(&self, digest: &str) -> Result<()> {
        self.run("DELETE FROM witmoot.packages WHERE digest = $1", params![Param::Ascii(digest.into())]).map(drop)
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Tenant>> {
        let rows = self.run("SELECT number, id FROM witmoot.stores WHERE name = $1", params![name])?;
        rows.first().map(|row| Ok(Tenant::new(self.clone(), row.int(0)?, row.text(1)?.into()))).transpose()
    }

    pub(crate) fn find_or_create(&self, name: &str) -> Result<Tenant> {
        loop {
            if let Some(tenant) = self.find(name)? {
                return Ok(tenant);
            }
            self.set_up()?;
            let mut session = self.session(Some(Purpose::Writing));
            let sql = "INSERT INTO witmoot.stores (name, id, epoch) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            session.write(Request::new(sql, params![name, Param::Ascii(new_id()), rand::random::<i64>()]));
            session.commit()?;
        }
    }

    pub(super) fn session(&self, purpose: Option<Purpose>) -> Session {
        Session::new(self.0.clone(), purpose)
    }

    /// One statement by itself, which must be safe to repeat. It finds nothing where there are no tables yet.
    pub(super) fn run(&self, sql: &'static str, params: Vec<Param>) -> Result<Vec<Cells>> {
        if self.is_set_up()? { self.session(None).ask(Request::new(sql, params)) } else { Ok(Vec::new()) }
    }

    fn is_set_up(&self) -> Result<bool> {
        if self.0.is_set_up.load(Relaxed) {
            return Ok(true);
        }
        let mut session = self.session(None);
        if session.ask(self.about_schema(HAS_TABLES))?.is_empty() {
            return Ok(false);
        }
        let sql = "SELECT version, to_regclass('witmoot.recordings') IS NOT NULL FROM witmoot.store_format";
        let rows = session.ask(Request::new(sql, Vec::new()))?;
        match rows.first().map(|row| row.int(0)).transpose()? {
            Some(FORMAT) if rows[0].get(1)? => self.0.has_recordings.store(true, Relaxed),
            Some(FORMAT) => self.add_recordings(),
            Some(newer) if newer > FORMAT => return Err(Error::NewerFormat(newer)),
            _ => return Err(Error::Fault(format!("the tables in {self} are not Witmoot's"))),
        }
        self.0.is_set_up.store(true, Relaxed);
        Ok(true)
    }

    /// Hosts that start together take turns.
    pub(super) fn wait_to_create(&self, session: &mut Session) {
        session.expect_long_work();
        session.queue(self.about_schema("SELECT pg_advisory_xact_lock(hashtextextended('witmoot ' || $1, 0))"));
    }

    fn set_up(&self) -> Result<()> {
        if self.is_set_up()? {
            return Ok(());
        }
        let mut session = self.session(Some(Purpose::Writing));
        self.wait_to_create(&mut session);
        if session.ask(self.about_schema(HAS_TABLES))?.is_empty() {
            // Even with IF NOT EXISTS, this would need a right that the owner of the schema may lack.
            if session.ask(self.about_schema("SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1"))?.is_empty() {
                session.write(Request::script(format!("CREATE SCHEMA \"{}\"", self.0.options.schema)));
            }
            session.write(Request::script(include_str!("schema.sql")));
            session.write(Request::script(super::recording::TABLE));
            session.write(Request::script(format!("INSERT INTO witmoot.store_format VALUES ({FORMAT})")));
        }
        session.commit()?;
        self.is_set_up().map(drop)
    }

    pub(super) fn about_schema(&self, sql: &'static str) -> Request {
        Request::new(sql, vec![Param::Ascii(self.0.options.schema.clone())])
    }
}

/// Its URL, without the user and password.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Pool { endpoint, options, .. } = &*self.0;
        let name = endpoint.config.get_dbname().or(endpoint.config.get_user()).unwrap_or_default();
        write!(f, "postgres://{endpoint}/{name}")?;
        if options.schema == DEFAULT_SCHEMA { Ok(()) } else { write!(f, "?schema={}", options.schema) }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
