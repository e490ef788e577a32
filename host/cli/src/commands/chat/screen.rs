//! What a chat shows. The agent's words go to standard output, and all else to standard error.

use std::io::{self, IsTerminal, Write};

use witmoot_runtime::{FeedEvent, Piece};

use super::text;
use crate::terminal::{self, harmless};

const MAX_ASIDE_CHARS: usize = 160;

pub(super) struct Screen {
    streams: bool,
    /// What has come of the reply under way. Its [`spoken`] part has been shown.
    shown: String,
    is_mid_line: bool,
    is_thinking: bool,
}

impl Screen {
    pub(super) fn new(streams: bool) -> Self {
        Self { streams, shown: String::new(), is_mid_line: false, is_thinking: false }
    }

    pub(super) fn show_piece(&mut self, piece: Piece) -> io::Result<()> {
        match piece {
            Piece::Token(token) if self.streams => {
                let before = spoken(&self.shown).len();
                self.shown.push_str(&token);
                let more = spoken(&self.shown).get(before..).unwrap_or_default().to_owned();
                self.write(&more)
            }
            Piece::Reasoning(_) if !std::mem::replace(&mut self.is_thinking, true) => self.aside("thinking"),
            Piece::Retry(cause) => {
                self.shown.clear();
                self.aside(&format!("starting again, as {cause}"))
            }
            Piece::Token(_) | Piece::Reasoning(_) => Ok(()),
        }
    }

    pub(super) fn show_event(&mut self, FeedEvent { kind, data, .. }: &FeedEvent) -> io::Result<()> {
        let said = text(&data["text"]);
        self.is_thinking = false;
        match &**kind {
            // Another process may have run the step, and then no tokens came here.
            "message" if data["speaker"] == "assistant" && self.streams => {
                let shown = spoken(&std::mem::take(&mut self.shown)).to_owned();
                if !said.starts_with(&shown) && !shown.starts_with(said) {
                    self.end_line()?;
                }
                self.write(if shown.starts_with(said) { "" } else { said.strip_prefix(&shown).unwrap_or(said) })
            }
            "tool-call" if data["tool"] != "ask" => self.aside(&format!("{} {said}", text(&data["tool"]))),
            "tool-result" if data["tool"] != "ask" => self.aside(&format!("  {}: {said}", text(&data["outcome"]))),
            "summary" => self.aside("compacted the history"),
            "question" => {
                self.end_line()?;
                terminal::note(&format!("? {said}"));
                for (number, option) in (1..).zip(data["options"].as_array().into_iter().flatten()) {
                    terminal::note(&format!("  {number}. {}", text(option)));
                }
                self.prompt("> ");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn show_helper(&mut self, number: usize, FeedEvent { kind, data, .. }: &FeedEvent) -> io::Result<()> {
        let what = match (&**kind, text(&data["status"])) {
            ("message", _) if data["speaker"] == "user" => text(&data["text"]).to_owned(),
            ("tool-call", _) => format!("{} {}", text(&data["tool"]), text(&data["text"])),
            ("status", status @ ("done" | "failed" | "stopped")) => format!("{status} {}", text(&data["text"])),
            _ => return Ok(()),
        };
        self.aside(&format!("  sub-agent {number}: {what}"))
    }

    pub(super) fn conclude(&mut self, reply: &str, is_truncated: bool) -> io::Result<()> {
        if !self.streams {
            self.write(reply)?;
        }
        if is_truncated {
            self.aside("the reply is cut short, at the model's limit of tokens")
        } else {
            self.end_line()
        }
    }

    pub(super) fn prompt(&self, prompt: &str) {
        if io::stdin().is_terminal() {
            write!(io::stderr(), "{prompt}").ok();
        }
    }

    pub(super) fn end_line(&mut self) -> io::Result<()> {
        self.shown.clear();
        if self.is_mid_line { self.write("\n") } else { Ok(()) }
    }

    /// Tabs stay, as replies hold code.
    fn write(&mut self, words: &str) -> io::Result<()> {
        let words = words.replace('\r', "").split('\t').map(harmless).collect::<Vec<_>>().join("\t");
        self.is_mid_line = words.chars().last().map_or(self.is_mid_line, |last| last != '\n');
        let mut out = io::stdout().lock();
        out.write_all(words.as_bytes()).and_then(|()| out.flush())
    }

    fn aside(&mut self, what: &str) -> io::Result<()> {
        if self.is_mid_line {
            self.write("\n")?;
        }
        let mut line: String = what.trim_end().replace(['\n', '\r', '\t'], " ");
        if let Some((end, _)) = line.char_indices().nth(MAX_ASIDE_CHARS) {
            line.replace_range(end.., "…");
        }
        terminal::note(&format!("· {line}"));
        Ok(())
    }
}

/// The start of a reply without a leading `<think>` block, or what may yet become one.
fn spoken(content: &str) -> &str {
    match content.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").map_or("", |(_, said)| said.trim_start()),
        None if "<think>".starts_with(content.trim_start()) => "",
        None => content,
    }
}
