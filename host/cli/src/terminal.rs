//! Printing and asking. Guests' text is printed too, so none of it may steer the terminal.

use std::io::{self, BufRead, IsTerminal, Write};

use anyhow::{Result, bail, ensure};

pub(crate) fn say(text: &str) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", harmless(text))
}

/// To standard error. If even that is closed, there is nobody to tell.
pub(crate) fn note(text: &str) {
    if !witmoot_telemetry::note_as_json(text) {
        writeln!(io::stderr().lock(), "{}", harmless(text)).ok();
    }
}

/// Indented for a person, and on one line, byte for byte, for a program.
pub(crate) fn say_json(json: &str) -> io::Result<()> {
    match io::stdout().is_terminal().then(|| serde_json::from_str::<serde_json::Value>(json)) {
        Some(Ok(value)) => say(&format!("{value:#}")),
        _ => writeln!(io::stdout().lock(), "{json}"),
    }
}

/// Columns as wide as their widest cell.
pub(crate) fn say_table(rows: &[Vec<String>]) -> io::Result<()> {
    let columns = rows.first().map_or(0, Vec::len);
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..columns).map(width).collect();
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}  ", cell.replace('\n', " ⏎ ")));
        say(cells.collect::<String>().trim_end())
    })
}

/// A question that there was no terminal to ask on.
#[derive(Debug)]
pub(crate) struct Unconfirmed(String);

impl std::fmt::Display for Unconfirmed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} Pass --yes to confirm; nothing was changed", self.0)
    }
}

pub(crate) fn confirm(question: &str, already_agreed: bool) -> Result<()> {
    if already_agreed {
        return Ok(());
    } else if !io::stdin().is_terminal() {
        bail!(Unconfirmed(question.to_owned()));
    }
    write!(io::stderr(), "{} [y/N] ", harmless(question))?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was changed");
    Ok(())
}

pub(crate) fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Spells out control characters, and the marks that reverse the direction of text.
pub(crate) fn harmless(text: &str) -> String {
    let steers = |c| char::is_control(c) && c != '\n' || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) { shown.push_str(&format!("\\u{:04x}", c as u32)) } else { shown.push(c) }
    }
    shown
}
