use super::Answered;
use super::policy::Use;
use super::wit::secrets;
use crate::Failure;
use crate::dispatch::Call;
use crate::failure::code;

impl secrets::Host for Call {
    fn get(&mut self, name: String) -> Answered<String> {
        let value = self.may(Use::Secret(&name)).and_then(|()| {
            let value = self.run.host.home.secrets().get(&name).map_err(|why| Failure::new(code::NOT_FOUND, why))?;
            self.run.disclosed.add(&value);
            Ok(value)
        });
        self.answer(value)
    }
}
