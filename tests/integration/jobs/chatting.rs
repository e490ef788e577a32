//! `witmoot chat`.

use std::io::{BufRead, BufReader, Read, Write};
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

/// The lines up to the first that has `wanted`.
fn read_until(source: &mut impl BufRead, wanted: &str) -> String {
    let mut read = String::new();
    while !read.contains(wanted) {
        assert!(source.read_line(&mut read).unwrap() > 0, "no {wanted:?} in {read:?}");
    }
    read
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
    let witmoot = with_agent(&model);
    let mut chat = witmoot.command(&["chat", "ada", "Multiply."]).spawn().unwrap();
    let mut stderr = BufReader::new(chat.stderr.take().unwrap());
    let notes = read_until(&mut stderr, "2. two");
    chat.stdin.take().unwrap().write_all(b"\n2\n").unwrap();
    let output = chat.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.success(), &*stdout), (true, "Let me see.\nIt is\t\\u001b[2J101010.\n"), "{notes}");
    assert_mentions(&notes, &["the message goes alone", "· execute", "6 * 7", "42", "? Which base?"]);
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

#[test]
fn piped_input_follows_the_message() {
    let model = ModelServer::replying([Reply::text("Fine.")]);
    let ran = with_agent(&model).run_with_input(&["chat", "ada", "Review this"], b"-old\n+new\n");
    assert!(ran.succeeded, "{ran:?}");
    assert_eq!(model.requests()[0].said_by("user"), ["Review this\n\n-old\n+new"]);
}

#[test]
fn a_chat_says_which_question_it_is_queued_behind() {
    let model = ModelServer::replying([Reply::call("ask", json!({"question": "Sure?"}))]);
    let witmoot = with_agent(&model);
    witmoot.refused(&["chat", "ada", "One.", "--conversation", "c1"]);
    let mut chat = witmoot.command(&["chat", "ada", "Two.", "--conversation", "c1"]).spawn().unwrap();
    drop(chat.stdin.take());
    let notes = read_until(&mut BufReader::new(chat.stderr.take().unwrap()), "Queued");
    chat.kill().unwrap();
    chat.wait().unwrap();
    assert_mentions(&notes, &["Sure?", "agent.answer", "agent.stop"]);
}

#[test]
fn a_leading_think_block_is_not_printed() {
    let model = ModelServer::replying([Reply::text("<think>Let me see.</think>\n\nIt is so.")]);
    assert_eq!(with_agent(&model).ok(&["chat", "ada", "Is it?"]), "It is so.\n");
}
