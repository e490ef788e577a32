use serde_json::json;

use super::*;
use crate::Error;
use crate::stream::Chunks;

impl Listener for Vec<Piece> {
    fn hear(&mut self, piece: Piece) {
        self.push(piece);
    }

    fn count(&mut self, _: Usage) {}
}

/// It comes to the same whether the body arrives whole or a byte at a time.
fn read(body: &str) -> Result<Reply, Setback> {
    let in_parts_of = |size| {
        let (mut chunks, mut assembly, mut heard) = (Chunks::default(), Assembly::default(), Vec::new());
        for part in body.as_bytes().chunks(size) {
            chunks.push(part)?.iter().try_for_each(|chunk| assembly.take(chunk, &mut heard))?;
        }
        chunks.finish().iter().try_for_each(|chunk| assembly.take(chunk, &mut heard))?;
        assembly.finish(chunks.is_done, 40)
    };
    let (whole, trickled) = (in_parts_of(body.len()), in_parts_of(1));
    let gist = |read: &Result<Reply, Setback>| read.as_ref().map(|it| (it.content.clone(), it.usage)).ok();
    assert_eq!(gist(&whole), gist(&trickled));
    trickled
}

fn stream(deltas: &[Value], ending: &str) -> String {
    let event = |delta: &Value| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}));
    let last = json!({"choices": [{"delta": {}, "finish_reason": ending}]});
    format!("{}data: {last}\n\ndata: [DONE]\n\n", deltas.iter().map(event).collect::<String>())
}

#[test]
fn text_survives_any_framing() {
    let body = stream(&[json!({"reasoning": "想"}), json!({"content": "记住 "}), json!({"content": "🦀"})], "stop");
    for body in [
        body.clone(),
        body.replace('\n', "\r\n"),
        body.replace("\n\n", "\n").replace("data: ", "data:"),
        format!("\u{feff}: keep-alive\n\nevent: message\nid: 1\n{}", body.replace("[{", "\ndata: [{")),
        body.replace("\n\ndata: [DONE]\n\n", ""),
        body.replace("data: ", "\u{feff}data: "),
    ] {
        let reply = read(&body).unwrap();
        assert_eq!((&*reply.reasoning, &*reply.content), ("想", "记住 🦀"), "{body}");
        assert_eq!(reply.usage, Usage { prompt: 10, completion: 4 });
    }
}

#[test]
fn a_stream_cut_at_any_byte_is_no_answer() {
    let body = stream(&[json!({"content": "one "}), json!({"content": "two"})], "stop");
    for end in 1..body.find("\n\ndata: [DONE]").unwrap() {
        assert!(matches!(read(&body[..end]), Err(Setback::Passing(..))), "{}", &body[..end]);
    }
}

#[test]
fn tool_calls_are_told_apart_however_they_come() {
    let call = |index: Value, id: &str, name: &str, arguments: Value| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (zero, one, none, x, y) = (|| json!(0), || json!(1), || Value::Null, || json!(r#"{"x":1}"#), || json!("{}"));
    for deltas in [
        vec![
            call(zero(), "a", "get", json!("")),
            call(one(), "b", "put", json!("{")),
            call(zero(), "", "", x()),
            call(one(), "", "", json!("}")),
        ],
        vec![call(zero(), "a", "get", x()), call(zero(), "b", "put", y())],
        vec![call(none(), "", "get", x()), call(none(), "", "put", y())],
        vec![call(zero(), "a", "get", json!({"x": 1})), call(one(), "a", "put", json!({}))],
        vec![
            call(zero(), "a", "get", json!("{\"x\"")),
            call(zero(), "a", "get", json!(":1}")),
            call(one(), "b", "put", y()),
        ],
    ] {
        let reply = read(&stream(&deltas, "stop")).unwrap();
        let calls: Vec<_> = reply.tool_calls.iter().map(|call| (&*call.name, &*call.arguments)).collect();
        assert_eq!(
            (calls, reply.ending),
            (vec![("get", r#"{"x":1}"#), ("put", "{}")], Ending::ToolCalls),
            "{deltas:?}"
        );
        assert!(!reply.tool_calls[0].id.is_empty() && reply.tool_calls[0].id != reply.tool_calls[1].id);
    }
}

#[test]
fn a_reply_need_not_be_streamed() {
    let choice = json!({"message": {"content": [{"type": "text", "text": "hi"}]}, "finish_reason": "length"});
    let body = json!({"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 2}});
    let reply = read(&format!("{body:#}")).unwrap();
    assert_eq!((&*reply.content, reply.ending, reply.usage.total()), ("hi", Ending::Length, 9));
    assert!(matches!(read(r#"{"status": "ok"}"#), Err(Setback::Final(_))));
}

#[test]
fn an_error_in_the_stream_is_never_text() {
    let start = format!("data: {}\n\n", json!({"choices": [{"delta": {"content": "half"}}]}));
    let ending_in = |error: &str| read(&format!("{start}{error}\n\ndata: [DONE]\n\n"));
    for error in [
        r#"data: {"error": {"message": "overloaded"}}"#,
        r#"error: {"code": 500, "message": "overloaded"}"#,
        r#"{"error": "overloaded"}"#,
        r#"data: {"object": "error", "message": "overloaded", "code": 503}"#,
    ] {
        assert!(
            matches!(ending_in(error), Err(Setback::Passing(cause, _)) if cause.ends_with(": overloaded")),
            "{error}"
        );
    }
    let too_long = r#"data: {"error": {"code": 400, "message": "the request exceeds the available context size"}}"#;
    assert!(matches!(ending_in(too_long), Err(Setback::Final(Error::TooLong(_)))));
    assert!(read(&stream(&[json!({"content": "half"})], "abort")).is_err());
}
