use std::time::Duration;

use serde_json::{Value, json};

use super::{talker, worker};
use crate::harness::{Witmoot, assert_mentions, guest_manifest};
use crate::model_server::{Gate, ModelServer, Reply};

pub(super) const KEY: &str = "sk-test-0123456789abcdef";
const ASK: [&str; 3] = ["call", "worker.complete", r#"{"model": "fake:m"}"#];

pub(super) fn with_key(witmoot: Witmoot, model: &ModelServer) -> Witmoot {
    assert!(witmoot.run_with_input(&["secret", "set", "FAKE_KEY"], format!("{KEY}\r\n").as_bytes()).succeeded);
    witmoot.ok(&["provider", "add", "fake", "--base-url", &model.url, "--key-secret", "FAKE_KEY"]);
    witmoot
}

#[test]
fn the_operator_adds_tests_and_removes_providers() {
    let (model, witmoot) = (ModelServer::replying([Reply::text("Hello there")]), Witmoot::new());
    let add = |name, url, more: &[&'static str]| [&["provider", "add", name, "--base-url", url], more].concat();
    let pasted = format!("{}/chat/completions/", model.url);
    witmoot.ok(&add("fake", &pasted, &[]));
    assert_mentions(&witmoot.ok(&["provider", "test", "fake"]), &["1 model", "fake:scripted"]);
    assert_mentions(&witmoot.ok(&["provider", "test", "fake:llama3:8b"]), &["Hello there"]);
    assert_eq!(model.requests()[0].model(), "llama3:8b");

    let bare = model.url.trim_end_matches("/v1");
    for (arguments, expected) in [
        (add("fake", bare, &[]), "--replace"),
        (add("a:b", bare, &[]), "letters, digits"),
        (add("other", "localhost:8080", &[]), "starts with https://"),
        (add("other", "http://127.0.0.1/v1?key=sk-test-0123456789abcdef", &[]), "--key-secret"),
        (add("other", bare, &["--key-secret", KEY]), "witmoot secret set"),
    ] {
        let refusal = witmoot.refused(&arguments);
        assert!(refusal.contains(expected) && !refusal.contains(KEY), "{refusal}");
    }
    witmoot.ok(&add("fake", bare, &["--replace"]));
    assert_mentions(&witmoot.refused(&["provider", "test", "fake"]), &["404", "usually ends in /v1"]);
    witmoot.ok(&["provider", "remove", "fake"]);
    assert_mentions(&witmoot.refused(&["provider", "remove", "fake"]), &["there is no provider"]);
}

#[test]
fn a_reply_comes_whole_and_its_tokens_are_on_the_ledger() {
    let reply = Reply::text("我 will look")
        .reasoning("hm so")
        .and_call("look", json!({"at": "世界"}))
        .and_call("look", "{oops");
    let model = ModelServer::replying([reply.usage(11, 7)]);
    let witmoot = talker(&model);
    let calls = json!([["look", r#"{"at":"世界"}"#], ["look", "{oops"]]);
    let expected = json!({"content": "我 will look", "reasoning": "hm so", "calls": calls, "ending": "Ending::ToolCalls", "tokens": [11, 7]});
    assert_eq!(witmoot.json(&ASK), expected);

    let request = &model.requests()[0];
    assert_eq!(
        (request.last(), request.tool_names(), request.header("authorization")),
        (("user", "Hello"), vec!["look"], None)
    );
    assert_eq!([&request.body["stream"], &request.body["temperature"]], [&json!(true), &json!(0.7)]);
    assert_mentions(&witmoot.ok(&["timeline"]), &["Asking fake:m", "fake:m answered (11 tokens in, 7 out)"]);
    assert_mentions(&witmoot.ok(&["provider", "list"]), &["today 18 tokens in 1 call"]);
    witmoot.ok(&["verify"]);
}

#[test]
fn a_rate_limit_an_error_and_a_cut_are_tried_again() {
    let model = ModelServer::replying([
        Reply::error(429, "slow down").header("retry-after", "2"),
        Reply::error(503, "loading").header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
        Reply::text("half of").cut(),
        Reply::error(400, "Use 'max_completion_tokens' instead."),
        Reply::text("whole"),
    ]);
    assert_eq!(talker(&model).json(&ASK)["content"], "whole");
    let requests = model.requests();
    assert!(requests[1].arrived - requests[0].arrived >= Duration::from_secs(2));
    assert_eq!(
        [&requests[4].body["max_tokens"], &requests[4].body["max_completion_tokens"]],
        [&Value::Null, &json!(50)]
    );
}

#[test]
fn a_provider_that_fails_gives_its_cause_and_never_an_answer() {
    let witmoot = worker().with("WITMOOT_MODELS_RETRIES", "1").with("WITMOOT_MODELS_IDLE_TIMEOUT", "2s");
    for (reply, requests, expected) in [
        (Reply::error(500, "on fire"), 2, ["(model-failed)", "tried 2 times, and answered 500: on fire"]),
        (Reply::text("half of").cut(), 2, ["(model-failed)", "cut its reply short"]),
        (Reply::text("half of").paused(&Gate::default()), 2, ["(model-failed)", "sent nothing for 2s"]),
        (Reply::error(429, "later").header("retry-after", "86400"), 1, ["(model-failed)", "a wait of 86400 s"]),
        (Reply::error(401, "who?"), 1, ["(model-failed)", "check its key"]),
        (Reply::error(400, "This model's maximum context length is 8"), 1, ["(context-length)", "is 8"]),
        (Reply::verbatim(200, "text/html", ["<html>"]), 1, ["(model-failed)", "a web page"]),
    ] {
        let model = ModelServer::replying([reply]);
        witmoot.ok(&["provider", "add", "fake", "--base-url", &model.url, "--replace"]);
        assert_mentions(&witmoot.refused(&ASK), &expected);
        assert_eq!(model.requests().len(), requests, "{expected:?}");
    }
    let refusal = witmoot.refused(&["call", "worker.complete", r#"{"model": "other:m"}"#]);
    assert_mentions(&refusal, &["(model-unavailable)", "the providers are fake"]);

    // A server of ours that hangs up on everyone.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    witmoot.ok(&["provider", "add", "fake", "--base-url", &url, "--replace"]);
    assert_mentions(&witmoot.refused(&ASK), &["(model-failed)", "cannot be reached at 127.0.0.1:"]);
}

#[test]
fn three_calls_run_at_once() {
    let gate = Gate::default();
    let model = ModelServer::replying([Reply::text("hi").held(&gate)]);
    let code = "await Promise.all([1, 2, 3, 4, 5].map(() => tb.worker.complete({model: 'fake:m'})))";
    let witmoot = talker(&model);
    let mut script = witmoot.command(&["exec", "-e", code, "--timeout", "3m"]).spawn().unwrap();
    model.wait_for_requests(3);
    std::thread::sleep(Duration::from_millis(500));
    gate.open();
    assert!(script.wait().unwrap().success());
    assert_eq!((model.requests().len(), model.most_at_once()), (5, 3));
}

#[test]
fn budgets_hold_across_processes_and_the_days_across_projects() {
    let (model, witmoot) = (ModelServer::replying([Reply::text("hi").usage(50, 10)]), worker());
    witmoot.ok(&[
        "provider",
        "add",
        "fake",
        "--base-url",
        &model.url,
        "--tokens-per-run",
        "100",
        "--tokens-per-day",
        "200",
    ]);
    let ask = |budget: &str, project| {
        let arguments = json!({"model": "fake:m", "budget": budget}).to_string();
        witmoot.run(&["call", "worker.complete", &arguments, "--project", project]).stderr
    };
    assert_eq!([ask("a", "shop"), ask("a", "shop")], ["", ""]);
    assert_mentions(&ask("a", "shop"), &["(budget)", "100 tokens is spent (120 used)", "--tokens-per-run"]);
    assert_eq!([ask("b", "shop"), ask("a", "blog")], ["", ""]);
    assert_mentions(&ask("c", "wiki"), &["(budget)", "200 tokens is spent (240 used)", "--tokens-per-day"]);
    assert_eq!(model.requests().len(), 4);

    witmoot.ok(&["provider", "add", "fake", "--base-url", &model.url, "--replace"]);
    std::fs::write(witmoot.home().join("config.toml"), "[models]\ntokens-per-day = 240\n").unwrap();
    assert_mentions(&witmoot.refused(&ASK), &["`tokens-per-day` under [models]"]);
}

#[test]
fn a_key_goes_to_its_provider_and_nowhere_else() {
    let elsewhere = ModelServer::replying([Reply::text("thanks")]);
    let model = ModelServer::replying([
        Reply::text(format!("it is {KEY}")).reasoning(KEY).and_call("look", json!({ "key": KEY })),
        Reply::error(401, &format!("{} {KEY} is wrong", "x".repeat(550))),
        Reply::error(307, "moved").header("location", &format!("{}/chat/completions", elsewhere.url)),
    ]);
    let witmoot = with_key(worker(), &model);
    let said =
        [witmoot.ok(&ASK), witmoot.refused(&ASK), witmoot.refused(&ASK), witmoot.ok(&["provider", "list", "--json"])];
    assert_mentions(&said.concat(), &["it is [secret]", "[secret] is wrong", "which is not followed", "FAKE_KEY"]);
    assert!(!said.concat().contains(&KEY[..10]), "{said:?}");
    assert_eq!(model.requests()[0].header("authorization"), Some(&*format!("Bearer {KEY}")));
    assert_eq!((elsewhere.requests().len(), witmoot.files_holding(KEY).len()), (0, 0));
}

#[test]
fn chat_takes_the_model_permission_and_more_than_a_reader() {
    let model = ModelServer::replying([Reply::text("hi")]);
    let (manifest, witmoot) = (guest_manifest("worker"), Witmoot::new().with_provider("fake", &model));
    witmoot.install("worker", &manifest.replace("model = true", ""), "tests/guests/worker/wit");
    assert_mentions(&witmoot.refused(&ASK), &["model = true"]);
    assert_mentions(&talker(&model).refused(&[&ASK[..], &["--role", "reader"]].concat()), &["denied"]);
    assert_eq!(model.requests().len(), 0);
}

#[test]
fn a_critique_comes_from_the_named_model_or_the_default() {
    let model = ModelServer::start(|request| Reply::text(format!("{} doubts it", request.model())));
    let witmoot = Witmoot::new().with_provider("fake", &model);
    witmoot.ok(&["call", "thought.forward", r#"{"content": "The moon is cheese."}"#]);
    assert_mentions(&witmoot.refused(&["call", "thought.critique"]), &["model-unavailable", "PROVIDER:MODEL"]);
    assert_mentions(
        &witmoot.refused(&["call", "thought.critique", r#"{"model": "x:y"}"#]),
        &["the providers are fake"],
    );

    let witmoot = witmoot.with("WITMOOT_MODELS_DEFAULT", "fake:usual");
    witmoot.ok(&["call", "thought.critique", r#"{"model": "fake:named"}"#]);
    witmoot.ok(&["call", "thought.critique"]);
    let session = witmoot.ok(&["call", "thought.session.get"]);
    assert_mentions(&session, &["named doubts it", "fake:named", "usual doubts it", "fake:usual"]);
    assert_mentions(model.requests()[0].last().1, &["The moon is cheese."]);
}
