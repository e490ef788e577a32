use super::Answered;
use super::policy::Use;
use super::wit::git;
use crate::dispatch::Call;

impl git::Host for Call {
    async fn current(&mut self) -> Answered<Option<git::Repository>> {
        self.answer(self.may(Use::ReadGit).map(|()| None))
    }
}
