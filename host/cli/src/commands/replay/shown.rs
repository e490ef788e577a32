//! A recording's events as lines of text.

use witmoot_runtime::replay::{Clock, Event, Fault, Outcome};

/// `--json` gives all of it.
const LINE_CHARS: usize = 200;
/// What is shown before the first character that differs.
const LEAD_CHARS: usize = 60;

pub(super) fn brief(event: &Event) -> String {
    window(&whole(event), 0)
}

/// Two long lines are cut so that the place where they part shows.
pub(super) fn contrast(a: &Event, b: &Event) -> [String; 2] {
    let (a, b) = (whole(a), whole(b));
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    [a, b].map(|line| window(&line, same.saturating_sub(LEAD_CHARS)))
}

/// What the script was answered, if the event is a question.
pub(super) fn answer(event: &Event) -> Option<String> {
    let text = match event {
        Event::Call { outcome, .. } | Event::Batch { outcome, .. } => match outcome {
            Some(Outcome::Result(json)) => json.clone(),
            Some(Outcome::Results(all)) => format!("[{}]", all.join(",")),
            Some(Outcome::Failure(Fault { code, message, .. })) => format!("failed ({code}): {message}"),
            None => "no outcome".into(),
        },
        Event::Catalog { answer, .. } => answer.as_deref().unwrap_or("null").into(),
        _ => return None,
    };
    Some(window(&text, 0))
}

fn whole(event: &Event) -> String {
    match event {
        Event::Call { operation, arguments, .. } => format!("call {operation} {arguments}"),
        Event::Batch { calls, .. } => {
            let calls: Vec<_> = calls.iter().map(|call| format!("{} {}", call.operation, call.arguments)).collect();
            format!("batch {}", calls.join(", "))
        }
        Event::Finished { step } => format!("the call of step {step} finished"),
        Event::Idle => "waited, and no call finished".into(),
        Event::Catalog { question, .. } => format!("catalog {question}"),
        Event::Clock { clock, micros, times } => {
            let date = || jiff::Timestamp::from_microsecond(*micros as i64).ok().filter(|_| *clock == Clock::Wall);
            let timer = || format!("timer {} ms", *micros as f64 / 1e3);
            let reading = date().map_or_else(timer, |date| format!("clock {date:.3}"));
            format!("{reading}{}", if *times > 1 { format!(", {times} times") } else { String::new() })
        }
        Event::Log { level, text, .. } if level == "info" => format!("log {text}"),
        Event::Log { level, text, .. } => format!("log [{level}] {text}"),
        Event::Result { json } => format!("result {json}"),
        Event::Error { message } => format!("error {message}"),
        Event::Stopped { message } => format!("stopped: {message}"),
        Event::Cut => "the recording reached its size limit here".into(),
    }
}

/// One line's worth, from about `start`. It keeps the beginning, which says what kind of event it is.
fn window(text: &str, start: usize) -> String {
    let mut chars = text.chars().map(|c| if c == '\n' { '⏎' } else { c });
    let mut line = String::new();
    if start > LEAD_CHARS {
        line.extend(chars.by_ref().take(LEAD_CHARS).chain(['…']));
        chars.nth(start - LEAD_CHARS - 1);
    }
    line.extend(chars.by_ref().take(LINE_CHARS));
    line.extend(chars.next().map(|_| '…'));
    line
}
