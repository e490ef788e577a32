use std::marker::PhantomData;

#[path = "../../sdk/rust/src/error.rs"]
mod error;
#[path = "../../sdk/rust/src/input.rs"]
pub mod input;
#[path = "../../sdk/rust/src/markup.rs"]
pub mod markup;
#[path = "../../sdk/rust/src/text.rs"]
pub mod text;
#[path = "../../sdk/rust/src/time.rs"]
pub mod time;

pub use error::Result;
pub use serde_json;

#[derive(Debug)]
pub struct Error {
    pub code: String,
    pub message: String,
}

pub struct Collection<T>(PhantomData<T>);

impl<T> Collection<T> {
    pub const fn new(_name: &str) -> Self {
        Self(PhantomData)
    }

    pub fn get(&self, _key: &str) -> Result<Option<T>> {
        Ok(None)
    }

    pub fn by(&self, _index: &str) -> &Self {
        self
    }

    pub fn equals(&self, _value: impl Sized) -> &Self {
        self
    }

    pub fn first(&self) -> Result<Option<Record>> {
        Ok(None)
    }
}

pub struct Record {
    pub key: String,
}

pub mod paging {
    pub fn one<T>(records: &crate::Collection<T>) -> crate::Result<Option<T>> {
        records.get("")
    }
}

pub fn new_id() -> String {
    "00000000-0000-7000-8000-000000000000".into()
}

pub mod git {
    pub struct Repository {
        pub root: String,
    }

    pub fn current() -> crate::Result<Option<Repository>> {
        Ok(Some(Repository { root: "/repo".into() }))
    }
}

pub mod settings {
    pub fn require(name: &str) -> crate::Result<String> {
        Err(crate::Error::not_found(name))
    }
}
