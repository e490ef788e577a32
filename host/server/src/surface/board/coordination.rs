//! The tools with which agents tell each other what they are doing.

use super::Effect::{Erases, Reads, ReadsAsAgent, Writes};
use super::parameter::Kind::{Flag, Number, OneOf, Reference, Text, Texts, Whole};
use super::parameter::{AFTER, Kind, Parameter, optional, required};
use super::{BoardOptions, BoardTool, Draft, Shape, full_page, tool};

const LEVEL: Kind = OneOf(&["low", "medium", "high"]);
const KEY: Parameter = required("key", Text, "The task's short name, such as auth-parser.");
const TITLE: Parameter = optional("title", Text, "What the task is.");
const REF: Parameter = required("ref", Reference, "The task's key or number.");
const TASK: Parameter = optional("task", Reference, "The task that it belongs to, by key or number.");
const TO: Parameter = required("to", Text, "The agent's name.");

pub(super) const TOOLS: &[BoardTool] = &[
    tool(
        "board_status",
        ReadsAsAgent,
        "status",
        "Shows who is on the board, the open tasks and risks, the claimed files, your unread messages and the latest \
         events. Read it before you start work.",
    )
    .adjusted(point_out_unimported),
    tool("board_timeline", Reads, "timeline", "Lists the latest events, oldest first.")
        .taking(&[optional("limit", Whole, "How many, up to 1000. The default is 30."), AFTER])
        .giving(Shape::Page("events")),
    tool(
        "board_since",
        Reads,
        "since",
        "Lists up to 1000 events after one that you have seen. Pass the result's cursor as the next afterSeq.",
    )
    .taking(&[
        required("afterSeq", Whole, "The last event that you have seen, or 0."),
        optional("forAgent", Text, "Only the messages, handoffs and conflicts that others addressed to this agent."),
    ]),
    tool("board_note", Writes, "note", "Leaves a note on the timeline, for every agent to read.").taking(&[required(
        "text",
        Text,
        "What to say.",
    )]),
    tool(
        "board_claim",
        Writes,
        "task.claim",
        "Claims a task, and adds it if it is new. If another agent holds it, both claims stand and you are warned.",
    )
    .taking(&[KEY, TITLE])
    .giving(Shape::Omitting(&["warning"])),
    tool("board_task_define", Writes, "task.define", "Adds a task, or changes the given fields of one.").taking(&[
        KEY,
        TITLE,
        optional("description", Text, "A longer description."),
        optional("project", Text, "The part of the work that it belongs to."),
        optional("impact", Text, "What it will touch."),
        optional("riskLevel", LEVEL, "How risky it is."),
    ]),
    tool("board_task", Reads, "task.get", "Shows a task with its assignees, active agents, files and open risks.")
        .taking(&[REF]),
    tool("board_tasks", Reads, "task.list", "Lists the tasks by number, each as board_task shows it.")
        .taking(&[AFTER])
        .giving(Shape::Page("cards"))
        .adjusted(full_page),
    tool("board_assign", Writes, "task.assign", "Assigns a task to an agent, and leaves a message in its inbox.")
        .taking(&[REF, TO]),
    tool("board_progress", Writes, "task.progress", "Says how far a task has come. At 100 it is done.")
        .taking(&[REF, required("percent", Number, "From 0 to 100.")]),
    tool("board_message", Writes, "message.send", "Leaves a message for one agent, or for all.")
        .taking(&[required("to", Text, "An agent's name, or all."), required("body", Text, "What to say.")]),
    tool(
        "board_inbox",
        ReadsAsAgent,
        "message.inbox",
        "Shows your unread messages and waiting handoffs, newest first.",
    )
    .taking(&[optional("includeRead", Flag, "Also those that you have read or accepted."), AFTER])
    .giving(Shape::Omitting(&["next"]))
    .adjusted(full_page),
    tool("board_handoffs", ReadsAsAgent, "handoff.list", "Lists the handoffs that were left for you, newest first.")
        .taking(&[AFTER])
        .giving(Shape::Page("handoffs"))
        .adjusted(full_page),
    tool("board_handoff", Writes, "handoff.send", "Hands work over to another agent, with what it needs to carry on.")
        .taking(&[
            TO,
            required("summary", Text, "Where the work stands."),
            optional("context", Text, "What else the agent should know."),
            optional("relatedFiles", Texts, "The files that it concerns."),
            optional("openQuestions", Texts, "What is still open."),
            TASK,
        ]),
    tool("board_decision", Writes, "decision.add", "Records a decision, for later agents and reviewers.").taking(&[
        required("title", Text, "What was decided."),
        optional("rationale", Text, "Why."),
        optional("evidence", Text, "A path, a URL or a log that supports it."),
        optional("relatedCommits", Texts, "The commits that it concerns."),
        optional("relatedTasks", Texts, "The tasks that it concerns, by key or number."),
    ]),
    tool("board_evidence", Writes, "evidence.attach", "Attaches evidence. A file is hashed, so a later change shows.")
        .taking(&[
            required("ref", Text, "A URL, or a path from the repository's root."),
            optional("note", Text, "What it shows."),
            optional("target", Text, "What it supports, such as task:parser."),
        ]),
    tool(
        "board_file_changed",
        Writes,
        "file.changed",
        "Records that you changed a file. You are warned if another agent is at work on it, or on the same task.",
    )
    .taking(&[
        required("path", Text, "Absolute, or from the repository's root."),
        optional("change", OneOf(&["added", "modified", "deleted"]), "The default is modified."),
        TASK,
    ])
    .giving(Shape::Omitting(&["warning", "warnings", "others", "liveAgents", "claims"])),
    tool("board_risk", Writes, "risk.flag", "Flags a risk, which board_status shows until it is closed.").taking(&[
        required("title", Text, "What could go wrong."),
        optional("severity", LEVEL, "The default is medium."),
        TASK,
    ]),
    tool("session_start", Writes, "session.start", "Starts a session, which your later work is attributed to.")
        .taking(&[optional("label", Text, "What it is for.")])
        .adjusted(add_place),
    tool("session_stop", Writes, "session.stop", "Stops a session, which signs the timeline.")
        .taking(&[optional("session", Text, "Its id. By default, your current session.")])
        .adjusted(session_as_id),
    tool("board_heartbeat", Writes, "session.heartbeat", "Keeps your session live for two more minutes."),
    tool("board_sign", Writes, "sign", "Signs the timeline as it stands with your session's key."),
    tool("board_trust", Reads, "trust", "Verifies the ledger and the sessions' signatures.")
        .taking(&[AFTER])
        .giving(Shape::Omitting(&["next"]))
        .adjusted(full_page),
    tool(
        "board_prune",
        Erases,
        "prune",
        "Erases old messages, evidence and file changes for good. It needs the operator role. Call it again while \
         the result's `more` is true.",
    )
    .taking(&[required("before", Text, "A date, or a time such as 2026-01-31T12:00:00Z.")]),
    tool("board_redact", Erases, "redact", "Erases an event's text for good. It needs the operator role.")
        .taking(&[required("seq", Whole, "The event's number."), optional("reason", Text, "Shown in its place.")])
        .giving(Shape::Text(|event| format!("The text of #{} is erased.", event["payload"]["seq"]))),
];

fn point_out_unimported(draft: &mut Draft, options: &BoardOptions) -> Result<(), String> {
    draft.presentation.remark = options.unimported();
    Ok(())
}

fn add_place(draft: &mut Draft, options: &BoardOptions) -> Result<(), String> {
    draft.arguments.extend(options.place.as_object().cloned().unwrap_or_default());
    Ok(())
}

fn session_as_id(draft: &mut Draft, _: &BoardOptions) -> Result<(), String> {
    let id = draft.arguments.remove("session");
    draft.arguments.insert("id".to_owned(), id.unwrap_or_default());
    Ok(())
}
