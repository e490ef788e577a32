//! A model provider on loopback. It speaks Chat Completions as OpenAI does, and says what a test tells it to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::Witmoot;

/// Ample for a loaded machine that has plugins to compile first.
const PATIENCE: Duration = Duration::from_secs(180);

pub(crate) struct ModelServer {
    /// For `--base-url`.
    pub(crate) url: String,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    requests: Vec<Request>,
    open: usize,
    most_open: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// From 1, in order of arrival.
    pub(crate) number: usize,
    pub(crate) arrived: Instant,
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: Value,
}

#[derive(Clone, Default)]
pub(crate) struct Reply {
    reasoning: String,
    text: String,
    /// Each a name, and its arguments as text.
    calls: Vec<(String, String)>,
    ending: Option<&'static str>,
    usage: Option<(u32, u32)>,
    /// A status, a content type and the body's pieces, in place of all the above.
    verbatim: Option<(u16, &'static str, Vec<Vec<u8>>)>,
    headers: String,
    delay: Duration,
    held: Option<Gate>,
    paused: Option<Gate>,
    is_cut: bool,
}

/// Holds replies back until it is opened.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl ModelServer {
    /// `answer` is called for each completion, on its connection's thread. `/models` lists `scripted`.
    pub(crate) fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, answer) = (server.seen.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, answer) = (seen.clone(), answer.clone());
                // A client may hang up, or be killed, at any point.
                std::thread::spawn(move || serve(&stream, &seen, &*answer).ok());
            }
        });
        server
    }

    /// Gives the replies in turn, and the last from then on.
    pub(crate) fn replying(replies: impl Into<Vec<Reply>>) -> Self {
        let replies = replies.into();
        Self::start(move |request| replies[request.number.min(replies.len()) - 1].clone())
    }

    /// Each request for a completion so far.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().requests.clone()
    }

    #[track_caller]
    pub(crate) fn wait_for_requests(&self, count: usize) {
        eventually(&format!("request {count} to the model"), || self.seen.lock().unwrap().requests.len() >= count);
    }

    /// The most requests that have been open at the same time.
    pub(crate) fn most_at_once(&self) -> usize {
        self.seen.lock().unwrap().most_open
    }
}

impl Witmoot {
    /// Its models are then `NAME:anything`.
    #[track_caller]
    pub(crate) fn with_provider(self, name: &str, server: &ModelServer) -> Self {
        self.ok(&["provider", "add", name, "--base-url", &server.url]);
        self
    }
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub(crate) fn model(&self) -> &str {
        self.body["model"].as_str().unwrap()
    }

    pub(crate) fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    /// The contents of the messages of one role: `system`, `user`, `assistant` or `tool`.
    pub(crate) fn said_by(&self, role: &str) -> Vec<&str> {
        let own = self.messages().iter().filter(|message| message["role"] == role);
        own.map(|message| message["content"].as_str().unwrap_or_default()).collect()
    }

    /// The last message's role and content.
    pub(crate) fn last(&self) -> (&str, &str) {
        let last = self.messages().last().unwrap();
        (last["role"].as_str().unwrap(), last["content"].as_str().unwrap_or_default())
    }

    pub(crate) fn tool_names(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }
}

impl Reply {
    /// It is streamed a word at a time.
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// `arguments` is JSON, or any text that a model might write.
    pub(crate) fn call(tool: &str, arguments: impl ToString) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// An error, in OpenAI's shape.
    pub(crate) fn error(status: u16, message: &str) -> Self {
        let body = json!({"error": {"message": message, "type": "scripted", "param": null, "code": null}});
        Self::verbatim(status, "application/json", [body.to_string()])
    }

    /// Each piece is written by itself.
    pub(crate) fn verbatim(
        status: u16,
        content_type: &'static str,
        pieces: impl IntoIterator<Item = impl Into<Vec<u8>>>,
    ) -> Self {
        Self { verbatim: Some((status, content_type, pieces.into_iter().map(Into::into).collect())), ..Self::default() }
    }

    pub(crate) fn and_call(mut self, tool: &str, arguments: impl ToString) -> Self {
        self.calls.push((tool.to_owned(), arguments.to_string()));
        self
    }

    pub(crate) fn reasoning(self, reasoning: &str) -> Self {
        Self { reasoning: reasoning.to_owned(), ..self }
    }

    /// A `finish_reason`, such as `length`.
    pub(crate) fn ending(self, ending: &'static str) -> Self {
        Self { ending: Some(ending), ..self }
    }

    /// Without this, a token is four bytes.
    pub(crate) fn usage(self, prompt: u32, completion: u32) -> Self {
        Self { usage: Some((prompt, completion)), ..self }
    }

    pub(crate) fn header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    pub(crate) fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sends nothing until the gate opens.
    pub(crate) fn held(self, gate: &Gate) -> Self {
        Self { held: Some(gate.clone()), ..self }
    }

    /// Sends its first word, and the rest when the gate opens.
    pub(crate) fn paused(self, gate: &Gate) -> Self {
        Self { paused: Some(gate.clone()), ..self }
    }

    /// Hangs up where it should have said that it had finished.
    pub(crate) fn cut(self) -> Self {
        Self { is_cut: true, ..self }
    }

    fn events(&self, request: &Request) -> Vec<Vec<u8>> {
        let event = |choices: Value, usage: Value| {
            let (id, model) = (format!("chatcmpl-{}", request.number), request.model());
            let chunk = json!({"id": id, "object": "chat.completion.chunk", "created": 1, "model": model, "choices": choices, "usage": usage});
            format!("data: {chunk}\n\n").into_bytes()
        };
        let delta = |delta: Value| event(json!([{"index": 0, "delta": delta, "finish_reason": null}]), Value::Null);
        let mut events = vec![delta(json!({"role": "assistant", "content": ""}))];
        events.extend(self.reasoning.split_inclusive(' ').map(|word| delta(json!({"reasoning_content": word}))));
        events.extend(self.text.split_inclusive(' ').map(|word| delta(json!({"content": word}))));
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let (id, function) = (format!("call_{}_{index}", request.number), json!({"name": name, "arguments": ""}));
            let opening = json!({"index": index, "id": id, "type": "function", "function": function});
            let halves = <[_; 2]>::from(arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2)));
            let pieces = halves.map(|half| json!({"index": index, "function": {"arguments": half}}));
            events.extend([opening].into_iter().chain(pieces).map(|call| delta(json!({"tool_calls": [call]}))));
        }
        if !self.is_cut {
            let ending = self.ending.unwrap_or(if self.calls.is_empty() { "stop" } else { "tool_calls" });
            let counted = (request.body["messages"].to_string().len() as u32 / 4, self.text.len() as u32 / 4 + 1);
            let (prompt, completion) = self.usage.unwrap_or(counted);
            let usage =
                json!({"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion});
            events.push(event(json!([{"index": 0, "delta": {}, "finish_reason": ending}]), Value::Null));
            events.extend([event(json!([]), usage), b"data: [DONE]\n\n".to_vec()]);
        }
        events
    }

    /// `answered` is called just before the last piece, after which the client may ask again at once.
    fn send(&self, request: &Request, mut stream: &TcpStream, mut answered: impl FnMut()) -> io::Result<()> {
        std::thread::sleep(self.delay);
        self.held.iter().for_each(Gate::wait);
        let (status, content_type, pieces) =
            self.verbatim.clone().unwrap_or_else(|| (200, "text/event-stream", self.events(request)));
        let head = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n{}\r\n",
            self.headers
        );
        stream.write_all(head.as_bytes())?;
        for (index, piece) in pieces.iter().enumerate() {
            if index + 1 == pieces.len() {
                answered();
            }
            stream.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat())?;
            self.paused.iter().filter(|_| index == 1).for_each(Gate::wait);
        }
        if self.is_cut { Err(io::ErrorKind::ConnectionAborted.into()) } else { stream.write_all(b"0\r\n\r\n") }
    }
}

impl Gate {
    pub(crate) fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    fn wait(&self) {
        drop(self.0.1.wait_while(self.0.0.lock().unwrap(), |is_open| !*is_open));
    }
}

fn serve(stream: &TcpStream, seen: &Mutex<Seen>, answer: &dyn Fn(&Request) -> Reply) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = Request { number: 0, arrived: Instant::now(), head: String::new(), body: Value::Null };
        while reader.read_line(&mut request.head)? > "\r\n".len() {}
        if request.head.starts_with("GET /v1/models ") {
            let models = json!({"object": "list", "data": [{"id": "scripted", "object": "model"}]});
            Reply::verbatim(200, "application/json", [models.to_string()]).send(&request, stream, || ())?;
            continue;
        }
        let mut body = vec![0; request.header("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        if !request.head.starts_with("POST /v1/chat/completions ") {
            return Reply::error(404, "no such path").header("connection", "close").send(&request, stream, || ());
        }
        (request.body, request.arrived) = (serde_json::from_slice(&body)?, Instant::now());
        {
            let mut seen = seen.lock().unwrap();
            request.number = seen.requests.len() + 1;
            seen.requests.push(request.clone());
            seen.open += 1;
            seen.most_open = seen.most_open.max(seen.open);
        }
        let mut open = 1;
        let mut answered = || seen.lock().unwrap().open -= std::mem::take(&mut open);
        let sent = answer(&request).send(&request, stream, &mut answered);
        answered();
        sent?;
    }
}
