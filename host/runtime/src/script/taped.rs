//! A script's imports, by way of its tape: noted while it records, and answered by it alone while it plays.

use wasmtime::component::HasData;

use super::Script;
use super::wit::catalog::{self, Section};
use super::wit::operations::{self, Failure, Finished};
use crate::guest::Guest;
use crate::replay::{Event, Fault, Outcome, Request};

pub(super) struct Taped<'a>(&'a mut Script);

impl HasData for Taped<'static> {
    type Data<'a> = Taped<'a>;
}

pub(super) fn taped(guest: &mut Guest) -> Taped<'_> {
    Taped(guest.script())
}

impl Taped<'_> {
    /// Returns the event's place, if it was noted.
    fn note(&self, event: impl FnOnce() -> Event) -> Option<usize> {
        self.0.run.tape.record(|recorder| recorder.has_room().then(event).and_then(|event| recorder.add(event)))?
    }

    fn note_outcome<T: Clone>(&self, place: Option<usize>, outcome: &Result<T, Failure>, wrap: fn(T) -> Outcome) {
        place.and_then(|place| self.0.run.tape.record(|recorder| recorder.answer(place, recorded(outcome, wrap))));
    }

    /// Passes on what the tape played, unless that was the end of the replay.
    fn played<T>(&self, answer: impl FnOnce() -> wasmtime::Result<T>) -> wasmtime::Result<T> {
        self.0.run.check()?;
        answer()
    }

    fn look_up(
        &mut self,
        question: impl Fn() -> String,
        really: impl FnOnce(&mut Script) -> wasmtime::Result<Option<String>>,
    ) -> wasmtime::Result<Option<String>> {
        if let Some(answer) = self.0.run.tape.play(&self.0.run, |player| player.look_up(question())) {
            return self.played(|| Ok(answer));
        }
        let answer = really(self.0)?;
        self.note(|| Event::Catalog { question: question(), answer: answer.clone() });
        Ok(answer)
    }
}

impl operations::Host for Taped<'_> {
    async fn call(&mut self, operation: String, arguments: String) -> wasmtime::Result<Result<String, Failure>> {
        let event = || call_event(&operation, &arguments);
        if let Some(outcome) = self.0.run.tape.play(&self.0.run, |player| player.call(event())) {
            return self.played(|| one(outcome));
        }
        let place = self.note(event);
        let outcome = self.0.call(operation, arguments).await?;
        self.note_outcome(place, &outcome, Outcome::Result);
        Ok(outcome)
    }

    async fn batch(&mut self, requests: Vec<operations::Request>) -> wasmtime::Result<Result<Vec<String>, Failure>> {
        let event = || {
            let calls = requests.iter().cloned().map(|it| Request { operation: it.operation, arguments: it.arguments });
            Event::Batch { calls: calls.collect(), outcome: None }
        };
        if let Some(outcome) = self.0.run.tape.play(&self.0.run, |player| player.call(event())) {
            return self.played(|| match outcome {
                Some(Outcome::Results(all)) => Ok(Ok(all)),
                other => failure(other).map(Err),
            });
        }
        let place = self.note(event);
        let outcome = self.0.batch(requests).await?;
        self.note_outcome(place, &outcome, Outcome::Results);
        Ok(outcome)
    }

    async fn start(&mut self, operation: String, arguments: String) -> wasmtime::Result<u32> {
        let event = || call_event(&operation, &arguments);
        if let Some(ticket) = self.0.run.tape.play(&self.0.run, |player| player.start(event())) {
            return self.played(|| Ok(ticket));
        }
        let place = self.note(event);
        let ticket = self.0.start(operation, arguments).await?;
        place.and_then(|place| self.0.run.tape.record(|recorder| recorder.start(ticket, place)));
        Ok(ticket)
    }

    async fn next(&mut self, timeout_ms: Option<u32>) -> wasmtime::Result<Option<Finished>> {
        if let Some(next) = self.0.run.tape.play(&self.0.run, |player| player.wait(timeout_ms)) {
            let finished = |(ticket, outcome)| Ok(Finished { ticket, outcome: one(Some(outcome))? });
            return self.played(|| next.map(finished).transpose());
        }
        let next = self.0.next(timeout_ms).await?;
        self.0.run.tape.record(|recorder| match &next {
            _ if !recorder.has_room() => None,
            Some(Finished { ticket, outcome }) => recorder.finish(*ticket, recorded(outcome, Outcome::Result)),
            None => recorder.add(Event::Idle),
        });
        Ok(next)
    }
}

impl catalog::Host for Taped<'_> {
    fn read(&mut self, section: Section) -> wasmtime::Result<String> {
        let name = match section {
            Section::Names => "names",
            Section::Operations => "operations",
            Section::Prompts => "prompts",
            Section::Resources => "resources",
        };
        self.look_up(|| format!("read {name}"), |script| script.read(section).map(Some)).map(Option::unwrap_or_default)
    }

    fn describe(&mut self, operation: String) -> wasmtime::Result<Option<String>> {
        self.look_up(|| format!("describe {operation}"), |script| script.describe(operation.clone()))
    }

    fn find(&mut self, text: String, limit: u32) -> wasmtime::Result<String> {
        let found =
            self.look_up(|| format!("find {limit} {text}"), |script| script.find(text.clone(), limit).map(Some));
        found.map(Option::unwrap_or_default)
    }
}

fn call_event(operation: &str, arguments: &str) -> Event {
    Event::Call { operation: operation.into(), arguments: arguments.into(), outcome: None }
}

fn recorded<T: Clone>(outcome: &Result<T, Failure>, wrap: fn(T) -> Outcome) -> Outcome {
    let fault = |Failure { code, message, operation, payload }| Fault { code, message, operation, payload };
    outcome.clone().map_or_else(|failure| Outcome::Failure(fault(failure)), wrap)
}

fn one(outcome: Option<Outcome>) -> wasmtime::Result<Result<String, Failure>> {
    match outcome {
        Some(Outcome::Result(json)) => Ok(Ok(json)),
        other => failure(other).map(Err),
    }
}

fn failure(outcome: Option<Outcome>) -> wasmtime::Result<Failure> {
    match outcome {
        Some(Outcome::Failure(Fault { code, message, operation, payload })) => {
            Ok(Failure { code, message, operation, payload })
        }
        _ => wasmtime::bail!("the recording is damaged"),
    }
}
