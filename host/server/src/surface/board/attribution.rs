//! The tools that say who produced a commit and who reviewed it, and that move those records in and out.

use serde_json::Value;

use super::Effect::{Reads, ReadsAsAgent, Writes};
use super::parameter::Kind::{Document, Flag, OneOf, Text, Whole};
use super::parameter::{AFTER, Kind, Parameter, optional, required};
use super::{BoardOptions, BoardTool, Draft, Shape, full_page, tool};

const AI_OR_HUMAN: Kind = OneOf(&["ai", "human"]);
const REV: Parameter = required("rev", Text, "The commit, by any name that git has for it.");
const REV_OR_HEAD: Parameter =
    optional("rev", Text, "The commit, by any name that git has for it. The default is HEAD.");
const ACTOR_TYPE: Parameter = optional("actorType", AI_OR_HUMAN, "What produced it. The default is ai.");
const PRODUCER: Parameter = optional("name", Text, "Who produced it. By default, you.");
const FILE: Parameter = required("file", Text, "Absolute, or from the repository's root.");
const RANGE: Parameter = optional("range", Text, "Such as origin/main..HEAD. By default, the attributed commits.");

pub(super) const TOOLS: &[BoardTool] = &[
    tool("board_link", Writes, "git.link", "Attributes each file of a commit to you. Call it after you commit.")
        .taking(&[REV_OR_HEAD, ACTOR_TYPE, PRODUCER, optional("writeNote", Flag, "Also say so in a git note.")])
        .adjusted(with_note),
    tool("board_attribute", Writes, "git.attribute", "Attributes a commit, or one file of it, to an AI or a person.")
        .taking(&[REV, optional("file", Text, "By default, the whole commit."), ACTOR_TYPE, PRODUCER]),
    tool(
        "board_review",
        Writes,
        "gate.review",
        "Reviews a commit. An agent's review is recorded as an AI's, and does not open the gate.",
    )
    .taking(&[
        REV,
        optional("reviewerType", AI_OR_HUMAN, "human needs the role reviewer, and is the default only for that role."),
        optional("name", Text, "Who reviewed it. By default, you."),
        optional(
            "outcome",
            OneOf(&["approved", "changes-requested", "rejected", "commented"]),
            "The default is approved.",
        ),
        optional("note", Text, "The reviewer's remarks."),
    ]),
    tool("board_who", Reads, "git.who", "Shows who has worked on a file: its git authors, attributions and sessions.")
        .taking(&[FILE, optional("line", Whole, "Only who last changed this line.")])
        .adjusted(of_line),
    tool("board_blame", Reads, "git.blame", "Traces a line to its commit, its agent, and what that session decided.")
        .taking(&[FILE, required("line", Whole, "Counted from 1.")]),
    tool("board_explain", Reads, "git.explain", "Shows who produced a commit, who reviewed it, and its decisions.")
        .taking(&[REV_OR_HEAD]),
    tool("board_unreviewed", Reads, "gate.unreviewed", "Lists the AI-produced commits that no person has approved.")
        .taking(&[AFTER])
        .giving(Shape::Page("commits"))
        .adjusted(full_page),
    tool(
        "board_check",
        Reads,
        "gate.check",
        "Checks commits against the review policy. With no requirement named, AI work needs a person's approval.",
    )
    .taking(&[
        RANGE,
        optional("requireHumanReview", Flag, "AI work needs a person's approval."),
        optional("requireAttribution", Flag, "Every commit in the range needs an attribution."),
        optional("verifyChain", Flag, "The ledger is always verified, so by itself this checks nothing else."),
    ])
    .adjusted(refuse_if_unimported),
    tool("board_report", Reads, "gate.report", "Shows review coverage, and what each agent produced."),
    tool("board_trailers", Reads, "git.trailers", "Gives a commit's attribution as trailers for a commit message.")
        .taking(&[REV_OR_HEAD])
        .giving(Shape::Text(trailers)),
    tool(
        "board_export",
        ReadsAsAgent,
        "bundle.export",
        "Gives attributions and reviews as a bundle, signed by your session.",
    )
    .taking(&[RANGE]),
    tool("board_import", Writes, "bundle.import", "Adds the records of a bundle. A bad signature imports nothing.")
        .taking(&[required("bundle", Document, "What board_export gave, as JSON.")]),
    tool("board_ingest", Writes, "ingest.content", "Records the file changes, decisions and notes in a transcript.")
        .taking(&[
            required("content", Text, "The transcript's text."),
            optional(
                "format",
                OneOf(&["generic", "claude-code", "codex", "gemini", "grok"]),
                "The default is generic.",
            ),
        ]),
];

fn with_note(draft: &mut Draft, _: &BoardOptions) -> Result<(), String> {
    if draft.arguments.remove("writeNote") == Some(Value::Bool(true)) {
        draft.operation = "git.linkWithNote";
    }
    Ok(())
}

fn of_line(draft: &mut Draft, _: &BoardOptions) -> Result<(), String> {
    if draft.arguments.contains_key("line") {
        draft.operation = "git.blame";
        draft.presentation.shape = Shape::Fields(&["sha", "gitAuthor", "attributions"]);
    }
    Ok(())
}

/// The check would pass for want of the records.
fn refuse_if_unimported(_: &mut Draft, options: &BoardOptions) -> Result<(), String> {
    options.unimported().map_or(Ok(()), Err)
}

fn trailers(lines: &Value) -> String {
    let lines: Vec<&str> = lines.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    if lines.is_empty() { "That commit is attributed to nobody.".to_owned() } else { lines.join("\n") }
}
