//! The types that the included files take from wasmtime and from the rest of the runtime.

pub(crate) mod component {
    #[derive(Debug)]
    pub(crate) enum Val {
        Bool(bool),
        S8(i8),
        U8(u8),
        S16(i16),
        U16(u16),
        S32(i32),
        U32(u32),
        S64(i64),
        U64(u64),
        Float32(f32),
        Float64(f64),
        Char(char),
        String(String),
        List(Vec<Val>),
        Record(Vec<(String, Val)>),
        Tuple(Vec<Val>),
        Variant(String, Option<Box<Val>>),
        Enum(String),
        Option(Option<Box<Val>>),
        Result(Result<Option<Box<Val>>, Option<Box<Val>>>),
        Flags(Vec<String>),
    }
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) payload: Option<String>,
    pub(crate) operation: String,
}

impl Failure {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), payload: None, operation: String::new() }
    }
}

pub(crate) mod failure {
    pub(crate) use witmoot_fuzz::text::excerpt;

    pub(crate) mod code {
        pub(crate) const CRASHED: &str = "crashed";
        pub(crate) const FAILED: &str = "failed";
        pub(crate) const LIMIT: &str = "limit";
    }
}

pub(crate) struct Limits {
    pub(crate) input: usize,
    pub(crate) output: usize,
}

impl Limits {
    pub(crate) fn exceeded(&self, _limit: limits::Limit, what: &str) -> Failure {
        Failure::new(failure::code::LIMIT, what)
    }
}

pub(crate) mod limits {
    pub(crate) enum Limit {
        Input,
        Output,
    }
}

pub(crate) mod capability {
    pub(crate) mod wit {
        pub(crate) mod git {
            pub(crate) struct Commit {
                pub(crate) id: String,
                pub(crate) parents: Vec<String>,
                pub(crate) author: String,
                pub(crate) author_email: String,
                pub(crate) authored_at: String,
                pub(crate) committed_at: i64,
                pub(crate) subject: String,
                pub(crate) cut: bool,
            }

            pub(crate) struct Origin {
                pub(crate) commit: String,
                pub(crate) path: String,
            }

            pub(crate) struct Touch {
                pub(crate) commit: String,
                pub(crate) author: String,
                pub(crate) path: String,
            }

            pub(crate) struct FileChange {
                pub(crate) before: Option<Version>,
                pub(crate) after: Option<Version>,
                pub(crate) hunks: Vec<Vec<Line>>,
            }

            pub(crate) struct Version {
                pub(crate) path: String,
                pub(crate) mode: String,
                pub(crate) blob: String,
            }

            #[derive(Clone)]
            pub(crate) struct Line {
                pub(crate) kind: LineKind,
                pub(crate) exact: (u64, u64, u64, u64),
                pub(crate) loose: u64,
                pub(crate) letters: u32,
            }

            #[derive(Clone, Copy, PartialEq)]
            pub(crate) enum LineKind {
                Context,
                Added,
                Removed,
            }
        }
    }
}
