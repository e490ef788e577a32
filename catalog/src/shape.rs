//! WIT value types, as they appear in JSON.

use std::sync::Arc;

#[derive(Debug)]
pub enum Shape {
    Bool,
    Integer(Integer),
    Float32,
    Float64,
    Char,
    Text,
    /// A string that names something, and so also accepts an integer.
    Id,
    /// The alias `json`: any JSON value, carried as its text.
    Json,
    /// `list<u8>`, in base64.
    Bytes,
    List(Arc<Shape>),
    Tuple(Vec<Arc<Shape>>),
    Record(Vec<Field>),
    Enum(Vec<Name>),
    Flags(Vec<Name>),
    Variant(Vec<Case>),
    Option(Arc<Shape>),
    /// Its cases are `ok` and `err`, in that order.
    Result([Case; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
}

/// One name in each of its spellings, so that no conversion has to be reversible.
#[derive(Clone, Debug)]
pub struct Name {
    pub wit: String,
    pub json: String,
    /// See [`fold`](crate::fold).
    pub folded: String,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub docs: String,
    pub shape: Arc<Shape>,
}

#[derive(Debug)]
pub struct Case {
    pub name: Name,
    pub payload: Option<Arc<Shape>>,
}

/// A WIT function, as one JSON object in and one JSON value out.
#[derive(Debug)]
pub struct Function {
    pub wit_name: String,
    pub docs: String,
    /// The fields of the call's object.
    pub input: Vec<Field>,
    /// Whether those are the fields of a sole record parameter, rather than the parameters.
    pub takes_record: bool,
    pub result: Option<Arc<Shape>>,
    /// For a tool of another MCP server, whose arguments pass as they are.
    pub foreign: Option<Box<crate::Foreign>>,
}

impl Shape {
    pub fn is_option(&self) -> bool {
        matches!(self, Self::Option(_))
    }
}

impl Integer {
    /// The greatest integer that JavaScript's numbers tell from its neighbours. Larger ones are
    /// decimal strings.
    pub const MAX_SAFE: i128 = (1 << 53) - 1;

    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        match self {
            Self::U8 => 0..=u8::MAX.into(),
            Self::U16 => 0..=u16::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::U64 => 0..=u64::MAX.into(),
            Self::S8 => i8::MIN.into()..=i8::MAX.into(),
            Self::S16 => i16::MIN.into()..=i16::MAX.into(),
            Self::S32 => i32::MIN.into()..=i32::MAX.into(),
            Self::S64 => i64::MIN.into()..=i64::MAX.into(),
        }
    }

    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::S64)
    }
}

impl Function {
    /// What a successful call returns: an outermost `result` is unwrapped, since its `err` throws.
    pub fn output(&self) -> Option<&Shape> {
        match self.result.as_deref()? {
            Shape::Result([ok, _]) => ok.payload.as_deref(),
            other => Some(other),
        }
    }
}
