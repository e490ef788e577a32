//! `chat`: a conversation with a resident agent, through its operations and its feed.

mod screen;

use std::io::{self, BufRead, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, Receiver};
use witmoot_runtime::{Caller, Duty, Feed, FeedEvent, FeedItem, FeedRequest, Host, Role};

use self::screen::Screen;
use crate::platform::{self, Interrupts};
use crate::site::{RunArgs, Site};
use crate::{input, terminal};

/// As a shell reports a command that SIGINT ended.
const INTERRUPTED: u8 = 130;
/// How long piped input has to begin. Programs often leave a pipe open that they never write to.
const PIPE_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub(crate) struct ChatArgs {
    /// An agent's name or id
    agent: String,
    /// One message, to which piped input is added, or - for standard input [default: converse on a terminal, else read standard input]
    message: Option<String>,
    /// Continue this conversation [default: a new one]
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Print only the final reply, once it is whole
    #[arg(long)]
    no_stream: bool,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Clone)]
struct Line {
    host: Host,
    caller: Caller,
}

struct Chat {
    line: Line,
    agent: String,
    conversation: Option<String>,
    screen: Screen,
    interrupts: Interrupts,
    /// Standard input, which is not touched until something is asked.
    typed: Option<Receiver<String>>,
}

pub(crate) fn run(site: &Site, args: ChatArgs) -> Result<ExitCode> {
    let ChatArgs { agent, message, conversation, no_stream, run } = args;
    let host = site.start(&run)?;
    let message = match message.as_deref() {
        None if io::stdin().is_terminal() => None,
        None | Some("-") => Some(input::read_text(Path::new("-"))?.trim_end().to_owned()),
        Some(message) => Some(with_piped_input(message)?),
    };
    let line = Line { host: host.0.clone(), caller: site.runner(&run, Role::Agent)? };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let profile = line.call("get", json!({ "agent": agent })).await?;
        let (screen, interrupts) = (Screen::new(!no_stream), platform::interrupts()?);
        let mut chat = Chat { line, agent, conversation, screen, interrupts, typed: None };
        let outcome = match message {
            Some(message) => chat.exchange(&message).await,
            None => chat.converse(&profile).await,
        };
        if let Some(conversation) = chat.conversation.filter(|_| io::stderr().is_terminal()) {
            terminal::note(&format!("To go on with this, add --conversation {conversation}"));
        }
        outcome
    })
}

fn with_piped_input(message: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        return Ok(message.to_owned());
    }
    // It only peeks, so what comes late is still there to answer a question.
    let (tell, told) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let has_input = io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty());
        tell.send(has_input).ok();
    });
    let piped = match told.recv_timeout(PIPE_PATIENCE) {
        Ok(true) => input::read_text(Path::new("-"))?,
        Ok(false) => String::new(),
        Err(_) => {
            let seconds = PIPE_PATIENCE.as_secs();
            terminal::note(&format!(
                "No input came in {seconds} s, so the message goes alone. To wait for input, give - as the message."
            ));
            String::new()
        }
    };
    Ok(if piped.trim().is_empty() { message.to_owned() } else { format!("{message}\n\n{}", piped.trim_end()) })
}

impl Line {
    async fn call(&self, operation: &str, arguments: Value) -> Result<Value> {
        let called = self.host.call(self.caller.clone(), format!("agent.{operation}"), arguments.to_string()).await;
        Ok(serde_json::from_str(&called.outcome?)?)
    }

    async fn follow(&self, run_id: &str) -> Result<Feed> {
        let (caller, plugin, id) = (self.caller.clone(), "agent".into(), run_id.into());
        Ok(self.host.follow(FeedRequest { project: None, caller, plugin, id, after: 0 }).await?)
    }

    /// What a queued run is waiting for, and what to do about it.
    async fn hold_up(&self, run_id: &str) -> Result<Option<String>> {
        let own = self.call("run.get", json!({ "runId": run_id })).await?;
        if own["status"] != "queued" {
            return Ok(None);
        }
        let filter = json!({ "conversation": own["conversation"], "open": true, "limit": 1000 });
        let page = self.call("run.list", filter).await?;
        let oldest = page["runs"].as_array().and_then(|runs| runs.last());
        let Some(ahead) = oldest.filter(|run| run["runId"] != run_id) else {
            return Ok(Some("Queued until the agent has finished its other work.".into()));
        };
        let (id, question) = (text(&ahead["runId"]), &ahead["question"]);
        let stop = format!("`witmoot call agent.stop '{}'`", json!({ "runId": id }));
        if question.is_null() {
            return Ok(Some(format!("Queued behind the run {id} of this conversation. To stop that, use {stop}.")));
        }
        let (asked, answer) = (text(&question["text"]), json!({ "runId": question["runId"], "answer": "..." }));
        Ok(Some(format!(
            "Queued behind the run {id}, which asks {asked:?}. Answer with `witmoot call agent.answer '{answer}'`, or stop it with {stop}."
        )))
    }

    /// Passes on what a sub-agent's run records.
    async fn relay(self, number: usize, run_id: String, to: mpsc::Sender<(usize, FeedEvent)>) -> Result<()> {
        let mut feed = self.follow(&run_id).await?;
        while let Some(item) = feed.next().await {
            if let FeedItem::Recorded(event) = item? {
                to.send((number, event)).await?;
            }
        }
        Ok(())
    }
}

impl Chat {
    async fn converse(&mut self, profile: &Value) -> Result<ExitCode> {
        let (name, model) = (text(&profile["name"]), text(&profile["model"]));
        terminal::note(&format!("Talking to {name} ({model}). Ctrl-C stops a reply, and Ctrl-D leaves."));
        loop {
            self.screen.prompt("\n> ");
            let typed = tokio::select! {
                typed = next_line(&mut self.typed) => typed,
                _ = self.interrupts.recv() => None,
            };
            let Some(message) = typed else {
                terminal::note("");
                return Ok(ExitCode::SUCCESS);
            };
            if !message.trim().is_empty()
                && let Err(error) = self.exchange(&message).await
            {
                terminal::note(&format!("error: {error:#}"));
            }
        }
    }

    async fn exchange(&mut self, message: &str) -> Result<ExitCode> {
        ensure!(!message.trim().is_empty(), "the message is empty; give one as an argument or on standard input");
        self.line.host.run_jobs(Duty::OwnProject);
        let request = json!({ "agent": self.agent, "message": message, "conversation": self.conversation });
        let started = self.line.call("chat", request).await?;
        self.conversation = Some(text(&started["conversation"]).to_owned());
        let run_id = text(&started["runId"]);
        if let Some(hold_up) = self.line.hold_up(run_id).await? {
            terminal::note(&hold_up);
        }
        let watched = self.watch(run_id).await;
        self.screen.end_line()?;
        watched?;

        let report = self.line.call("run.get", json!({ "runId": run_id })).await?;
        match text(&report["status"]) {
            "done" => self.screen.conclude(text(&report["reply"]), report["truncated"] == true)?,
            "failed" => {
                bail!("the run failed ({}): {}", text(&report["error"]["code"]), text(&report["error"]["message"]))
            }
            _ => {
                terminal::note("Stopped.");
                return Ok(ExitCode::from(INTERRUPTED));
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Shows a run until it ends.
    async fn watch(&mut self, run_id: &str) -> Result<()> {
        let (mut feed, (relayed, mut from_helpers)) = (self.line.follow(run_id).await?, mpsc::channel(64));
        let (mut helpers, mut options) = (tokio::task::JoinSet::new(), None::<Value>);
        loop {
            tokio::select! {
                item = feed.next() => match item.transpose()? {
                    None => return Ok(()),
                    Some(FeedItem::Live(piece)) => self.screen.show_piece(piece)?,
                    Some(FeedItem::Recorded(event)) => {
                        self.screen.show_event(&event)?;
                        match &*event.kind {
                            "question" => options = Some(event.data["options"].clone()),
                            // Someone else has answered.
                            "tool-result" => options = None,
                            "sub-agent" | "contact" => {
                                let helper = text(&event.data["runId"]).to_owned();
                                helpers.spawn(self.line.clone().relay(helpers.len() + 1, helper, relayed.clone()));
                            }
                            _ => {}
                        }
                    }
                },
                Some((number, event)) = from_helpers.recv() => self.screen.show_helper(number, &event)?,
                typed = next_line(&mut self.typed), if options.is_some() => {
                    if self.answer(run_id, typed, options.as_ref().unwrap_or_default()).await? {
                        options = None;
                    }
                }
                _ = self.interrupts.recv() => {
                    self.line.call("stop", json!({ "runId": run_id })).await?;
                    return Ok(());
                }
            }
        }
    }

    /// A number stands for that option. Returns false for an empty line.
    async fn answer(&self, run_id: &str, typed: Option<String>, options: &Value) -> Result<bool> {
        let Some(typed) = typed.as_deref().map(str::trim) else {
            let arguments = json!({ "runId": run_id, "answer": "..." });
            bail!(
                "there is no input left for the answer, so the run waits; see to it with `witmoot call agent.answer '{arguments}'`"
            );
        };
        if typed.is_empty() {
            self.screen.prompt("> ");
            return Ok(false);
        }
        let is_an_option = options.as_array().is_some_and(|options| options.iter().any(|option| option == typed));
        let numbered = typed.parse::<usize>().ok().and_then(|number| options[number.checked_sub(1)?].as_str());
        let answer = numbered.filter(|_| !is_an_option).unwrap_or(typed);
        self.line.call("answer", json!({ "runId": run_id, "answer": answer })).await.map(|_| true)
    }
}

/// A read from a terminal cannot be cancelled, so it has a thread of its own.
async fn next_line(typed: &mut Option<Receiver<String>>) -> Option<String> {
    let start = || {
        let (lines, typed) = mpsc::channel(1);
        std::thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).try_for_each(|line| lines.blocking_send(line))
        });
        typed
    };
    typed.get_or_insert_with(start).recv().await
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
