//! `witmoot chat`.

use std::io::Read;
use std::process::Command;

use serde_json::json;

use crate::harness::{Witmoot, assert_mentions};
use crate::model_server::{Gate, ModelServer, Reply};

fn with_agent(model: &ModelServer) -> Witmoot {
    let witmoot = Witmoot::new().with_provider("fake", model);
    let agent = json!({"name": "ada", "model": "fake:m", "prompt": "Help.", "memoryTokens": 0});
    witmoot.ok(&["call", "agent.create", &agent.to_string()]);
    witmoot
}

#[test]
fn a_reply_is_streamed_and_ctrl_c_stops_its_run() {
    let model = ModelServer::replying([Reply::text("one two").paused(&Gate::default())]);
    let witmoot = with_agent(&model);
    let (mut chat, mut first) = (witmoot.command(&["chat", "ada", "Count."]).spawn().unwrap(), [0; 4]);
    chat.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    assert_eq!(&first, b"one ");
    assert!(Command::new("kill").args(["-INT", &chat.id().to_string()]).status().unwrap().success());
    assert_eq!(chat.wait().unwrap().code(), Some(130));
    assert_eq!(witmoot.json(&["call", "agent.run.list"])["runs"][0]["status"], "stopped");
}

#[test]
fn only_the_agents_words_go_to_standard_output() {
    let model = ModelServer::replying([
        Reply::text("Let me see.").and_call("execute", json!({"code": "6 * 7"})),
        Reply::call("ask", json!({"question": "Which base?", "options": ["ten", "two"]})),
        Reply::text("It is\t\u{1b}[2J101010."),
    ]);
    let ran = with_agent(&model).run_with_input(&["chat", "ada", "Multiply."], b"\n2\n");
    assert_eq!((ran.succeeded, &*ran.stdout), (true, "Let me see.\nIt is\t\\u001b[2J101010.\n"), "{ran:?}");
    assert_mentions(&ran.stderr, &["· execute", "6 * 7", "42", "? Which base?", "2. two"]);
    assert_mentions(model.requests()[2].last().1, &["two"]);
}

#[test]
fn a_piped_message_continues_a_conversation() {
    let model = ModelServer::replying([Reply::text("First."), Reply::text("lost").cut(), Reply::text("Second.")]);
    let witmoot = with_agent(&model);
    assert_eq!(witmoot.ok(&["chat", "ada", "One.", "--conversation", "c1"]), "First.\n");
    let ran = witmoot.run_with_input(&["chat", "ada", "--conversation", "c1", "--no-stream"], b"Two,\nin lines.\n");
    assert_eq!(ran.stdout, "Second.\n");
    assert_mentions(&ran.stderr, &["starting again", "cut its reply short"]);
    assert_eq!(model.requests()[2].said_by("user"), ["One.", "Two,\nin lines."]);
}

#[test]
fn a_chat_that_cannot_go_on_says_why() {
    let model = ModelServer::replying([Reply::error(401, "no"), Reply::call("ask", json!({"question": "Sure?"}))]);
    let witmoot = with_agent(&model);
    assert_mentions(&witmoot.refused(&["chat", "bob", "Hi."]), &["bob"]);
    assert_mentions(&witmoot.refused(&["chat", "ada"]), &["the message is empty"]);
    assert_mentions(&witmoot.refused(&["chat", "ada", "Hi."]), &["the run failed (model-failed)", "401"]);
    assert_mentions(&witmoot.refused(&["chat", "ada", "Hi."]), &["? Sure?", "witmoot call agent.answer"]);
}
