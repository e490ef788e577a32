//! What a token of either kind entitles its bearer to.

use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Credential, Role, Terms, Token};

use super::refusal::Refusal;

pub(super) struct Rights {
    pub identity: String,
    pub credential: Credential,
    pub role: Role,
    /// None is every project.
    pub projects: Option<Vec<String>>,
    pub sandbox: Level,
    /// Whether it stands for the person who started the server, whom no level confines.
    pub is_owner: bool,
    /// None is every operation.
    pub allow: Option<Vec<String>>,
}

impl Rights {
    /// The project of a request that asks for `asked`. None is `own`, the server's.
    pub(super) fn project(&self, asked: Option<String>, own: &str) -> Result<Option<String>, Refusal> {
        let name = match (asked, self.projects.as_deref()) {
            (Some(asked), _) => asked,
            (None, Some([only])) => only.clone(),
            (None, _) => own.to_owned(),
        };
        match self.projects.as_deref() {
            Some([]) => Err(Refusal::forbidden("the token is for no project; ask the operator for one")),
            Some(projects) if !projects.contains(&name) => Err(Refusal::forbidden(format!(
                "the token is not for that project; `?project=` may name only {}",
                projects.join(", ")
            ))),
            _ => Ok(Some(name).filter(|name| name != own)),
        }
    }
}

impl From<Token> for Rights {
    fn from(token: Token) -> Self {
        let credential = token.credential();
        let Terms { name, role, project, sandbox, allow } = token.terms;
        Self {
            identity: name,
            credential,
            role,
            projects: project.map(|project| vec![project]),
            sandbox,
            is_owner: false,
            allow,
        }
    }
}
