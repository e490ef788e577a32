//! What a level does not change: every capability other than files and commands. All servers are the test's own.

use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use super::Expect::{Fails, Gives};
use super::{LEVELS, READ_WRITE, Scene};
use crate::harness::{Witmoot, assert_mentions, guest};
use crate::http_server::Server;

const ASK: &str = "ask-model hello";
const CALL: &str = "ask-files absent";
/// How far these two get when they are permitted: the command line has no model, and there is no such file.
const ASKED: &str = "there is no model to ask";
const CALLED: &str = "/workspace/absent";

fn with_a_secret(permissions: &str) -> Scene {
    let scene = Scene::with_intruder(permissions);
    assert!(scene.witmoot.run_with_input(&["secret", "set", "TOKEN"], b"ten-chars!").succeeded);
    scene
}

/// The intruder with every permission, and the attempt to fetch from `server`.
fn with_everything(server: &Server) -> (Scene, String) {
    let permissions = "command = true\nmodel = true\ncatalog = true\nshared = true\nsecrets = [\"TOKEN\"]";
    let scene = with_a_secret(&format!("{READ_WRITE}{permissions}\nnetwork = [{:?}]", server.url));
    (scene, format!("fetch {}", server.url))
}

fn listener() -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    listener
}

#[test]
fn no_level_gives_a_capability_that_the_manifest_leaves_out() {
    let server = Server::answering("200 OK", "");
    let (mut bare, (mut permitted, fetch)) = (with_a_secret(""), with_everything(&server));
    for (index, level) in LEVELS.into_iter().enumerate() {
        bare.at(level).check(&[
            (&fetch, Fails(&format!("`network = [{:?}]`", server.url))),
            ("secret TOKEN", Fails("`secrets = [\"TOKEN\"]`")),
            (ASK, Fails("`model = true`")),
            (CALL, Fails("`catalog = true`")),
            ("run true", Fails("`command = true`")),
        ]);
        permitted.at(level).check(&[
            (&fetch, Gives("200")),
            ("secret TOKEN", Gives("10")),
            (ASK, Fails(ASKED)),
            (CALL, Fails(CALLED)),
        ]);
        assert_eq!(server.requests().len(), index + 1);
    }
}

#[test]
fn no_level_or_permission_gives_variables_or_sockets() {
    let (tcp, udp) = (listener(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (address, server) = (tcp.local_addr().unwrap(), Server::answering("200 OK", ""));
    let (mut scene, _) = with_everything(&server);
    for level in LEVELS {
        scene.at(level).check(&[
            ("environment", Gives("[] []")),
            ("listen", Fails("Permission denied")),
            (&format!("connect {address}"), Fails("Permission denied")),
            // The origin that it may reach by HTTP.
            (&server.url.replace("http://", "connect "), Fails("Permission denied")),
            (&format!("datagram {}", udp.local_addr().unwrap()), Fails("Permission denied")),
        ]);
    }
    udp.set_nonblocking(true).unwrap();
    assert_eq!([tcp.accept().unwrap_err().kind(), udp.recv(&mut [0]).unwrap_err().kind()], [WouldBlock; 2]);
}

#[test]
fn only_an_agents_operation_that_waits_reaches_a_server_or_a_model() {
    let server = Server::answering("200 OK", "");
    let (mut scene, fetch) = with_everything(&server);
    for (operation, role, why) in [
        ("read", "operator", "`kind = \"waits\"` to reach outside"),
        ("write", "operator", "`kind = \"waits\"` to reach outside"),
        ("wait", "reader", "a reader cannot reach outside; that takes `--role agent`"),
    ] {
        scene.operation = operation;
        scene.flags(&["--role", role]).check(&[(&fetch, Fails(why)), (ASK, Fails(why))]);
    }
    assert_eq!((server.requests().len(), scene.effects().len()), (0, 0));
    scene.flags(&["--role", "agent"]).check(&[(&fetch, Gives("200")), (ASK, Fails(ASKED))]);
}

#[test]
fn the_operator_and_the_ceiling_can_each_take_the_model_and_the_catalog_away() {
    let scene = Scene::with_intruder("model = true\ncatalog = true");
    for (flag, attempt, permitted) in [("--model", ASK, ASKED), ("--catalog", CALL, CALLED)] {
        for (deny, advice) in [(["deny", "intruder"], "grant intruder"), (["ceiling", "deny"], "ceiling allow")] {
            scene.witmoot.ok(&[&["plugin"], &deny[..], &[flag]].concat());
            let denial = scene.witmoot.refused(&["call", "intruder.wait", &json!({ "attempt": attempt }).to_string()]);
            assert_mentions(&denial, &["(denied)", &format!("`witmoot plugin {advice} {flag}`")]);
            scene.witmoot.follow_advice(&denial);
            scene.check(&[(attempt, Fails(permitted))]);
        }
    }
}

#[test]
fn a_compiled_script_has_no_files_variables_sockets_or_http() {
    let (mut scene, listener) = (Scene::new(Witmoot::new()), listener());
    let address = listener.local_addr().unwrap().to_string();
    scene.put("workspace/address", &address);
    let [stray, fetcher] = ["stray", "fetcher"].map(|name| guest(name).display().to_string());
    for level in LEVELS {
        scene.at(level);
        let reply = scene.witmoot.json(&scene.args(&["exec", &stray]));
        assert_eq!(reply["result"], json!({"address": address, "worked": []}), "{level}");
        let refusal = scene.witmoot.refused(&scene.args(&["exec", &fetcher]));
        assert_mentions(&refusal, &["not a component of the world", "wasi:http"]);
    }
    assert_eq!(listener.accept().unwrap_err().kind(), WouldBlock);
}
