use super::Answered;
use super::policy::Use;
use super::wit::catalog;
use crate::dispatch::{self, Call};

impl catalog::Host for Call {
    async fn call(&mut self, operation: String, arguments: String) -> Answered<String> {
        let outcome = async {
            let target = self.run.registry()?.resolve(&operation)?;
            self.may(Use::Call(&target))?;
            let is_own = target.plugin.name() == self.target.plugin.name();
            let target = if is_own { target } else { dispatch::named(&self.run, &operation)? };
            dispatch::call(&self.run, &self.place, target, &arguments).await
        };
        self.answer(outcome.await)
    }
}
