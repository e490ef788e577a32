//! Whatever three personas do, the hub agrees with a model of the rules in `docs/hub.md`.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::for_any;
use crate::harness::Witmoot;

type Word = &'static str;

const PERSONAS: [Word; 3] = ["ann", "bo", "cy"];
const PRIORITIES: [Word; 4] = ["critical", "high", "medium", "low"];
const STATUSES: [Word; 4] = ["open", "in_progress", "resolved", "closed"];
const VERDICTS: [Word; 6] =
    ["approved", "approved", "approved_with_suggestions", "commented", "changes_requested", "rejected"];

/// `P` and `Q` hold the ids of the problems and the proposals. `look` gives what `Hub::view` predicts.
const PRELUDE: &str = "
    const { agent, workspace, problem, proposal } = tb.hub;
    const [P, Q] = [[], []];
    for (const agentId of ['ann', 'bo', 'cy']) await agent.register({ agentId, workspaceId: 'default' });
    const places = ({ problems }) => problems.map(({ id }) => P.indexOf(id));
    const look = async (call) => ({
        outcome: await call.then(() => 'accepted', ({ code }) => code),
        problems: (await problem.list()).problems.map((it) => [it.status, it.assignedTo]),
        ready: places(await problem.ready()),
        blocked: places(await problem.blocked()),
        mergeable: (await proposal.list()).proposals.map((it) => it.mergeable),
    });";

#[derive(Clone, Debug)]
enum Step {
    Create(usize),
    Claim,
    Release,
    Move(Word),
    Depend(Index),
    Undepend(Index),
    Propose,
    Review(Word),
    Merge,
    Withdraw,
    Transfer(Word),
}

struct Hub {
    coordinator: Word,
    problems: Vec<Problem>,
    proposals: Vec<Proposal>,
}

struct Problem {
    urgency: usize,
    status: Word,
    assignee: Option<Word>,
    needs: BTreeSet<usize>,
}

struct Proposal {
    author: Word,
    problem: usize,
    is_pending: bool,
    approves: BTreeMap<Word, bool>,
}

impl Problem {
    fn is_finished(&self) -> bool {
        matches!(self.status, "resolved" | "closed")
    }
}

impl Proposal {
    fn is_mergeable(&self) -> bool {
        self.is_pending && !self.approves.is_empty() && self.approves.values().all(|approves| *approves)
    }
}

fn refuse(is_refused: bool, code: Word) -> Result<(), Word> {
    if is_refused { Err(code) } else { Ok(()) }
}

impl Hub {
    /// The step as a call. `p` and `q` are the places of the problem and the proposal that it concerns.
    fn call(&self, step: &Step, who: Word, p: usize, q: usize) -> String {
        let (me, other) = (format!("agentId: '{who}'"), |index: &Index| index.index(self.problems.len()));
        let (it, that) = (format!("{me}, problemId: P[{p}]"), format!("{me}, proposalId: Q[{q}]"));
        match step {
            Step::Create(urgency) => {
                format!(
                    "problem.create({{ {me}, title: 'T', priority: '{}' }}).then((it) => P.push(it.id))",
                    PRIORITIES[*urgency]
                )
            }
            Step::Claim => format!("problem.claim({{ {it} }})"),
            Step::Release => format!("problem.release({{ {it} }})"),
            Step::Move(status) => format!("problem.update({{ {it}, status: '{status}' }})"),
            Step::Depend(on) => format!("problem.addDependency({{ {it}, dependsOnProblemId: P[{}] }})", other(on)),
            Step::Undepend(on) => format!("problem.removeDependency({{ {it}, dependsOnProblemId: P[{}] }})", other(on)),
            Step::Propose => format!("proposal.create({{ {it}, summary: 'S' }}).then((it) => Q.push(it.id))"),
            Step::Review(verdict) => format!("proposal.review({{ {that}, status: '{verdict}' }})"),
            Step::Merge => format!("proposal.merge({{ {that} }})"),
            Step::Withdraw => format!("proposal.close({{ {that} }})"),
            Step::Transfer(to) => format!("workspace.transfer({{ {me}, toAgentId: '{to}' }})"),
        }
    }

    /// Fails with the code that the hub must refuse the step with.
    fn apply(&mut self, step: &Step, who: Word, p: usize, q: usize) -> Result<(), Word> {
        let leads = who == self.coordinator;
        let is_anothers = |problem: &Problem| !leads && problem.assignee.is_some_and(|assignee| assignee != who);
        if matches!(step, Step::Review(_) | Step::Merge | Step::Withdraw) {
            refuse(!self.proposals[q].is_pending, "conflict")?;
        }
        match *step {
            Step::Create(urgency) => {
                self.problems.push(Problem { urgency, status: "open", assignee: None, needs: BTreeSet::new() });
            }
            Step::Claim => {
                let problem = &mut self.problems[p];
                refuse(problem.is_finished() || problem.assignee.is_some(), "conflict")?;
                (problem.status, problem.assignee) = ("in_progress", Some(who));
            }
            Step::Release => {
                refuse(self.problems[p].is_finished() || self.problems[p].assignee.is_none(), "conflict")?;
                self.apply(&Step::Move("open"), who, p, q)?;
            }
            Step::Move(status) => {
                let problem = &mut self.problems[p];
                refuse(status == "open" && !problem.is_finished() && is_anothers(problem), "denied")?;
                (problem.status, problem.assignee) = (status, problem.assignee.filter(|_| status != "open"));
            }
            Step::Depend(on) => {
                let needed = on.index(self.problems.len());
                refuse(needed == p, "invalid-argument")?;
                refuse(self.rests_on(needed, p) || !self.problems[p].needs.insert(needed), "conflict")?;
            }
            Step::Undepend(on) => {
                let needed = on.index(self.problems.len());
                refuse(!self.problems[p].needs.remove(&needed), "not-found")?;
            }
            Step::Propose => {
                self.proposals.push(Proposal { author: who, problem: p, is_pending: true, approves: BTreeMap::new() });
            }
            Step::Review(verdict) => {
                refuse(self.proposals[q].author == who, "denied")?;
                if verdict != "commented" {
                    self.proposals[q].approves.insert(who, verdict.starts_with("approved"));
                }
            }
            Step::Merge => {
                let proposal = &mut self.proposals[q];
                refuse(!leads, "denied")?;
                refuse(!proposal.is_mergeable() || self.problems[proposal.problem].status == "closed", "conflict")?;
                (proposal.is_pending, self.problems[proposal.problem].status) = (false, "resolved");
            }
            Step::Withdraw => {
                refuse(!leads && self.proposals[q].author != who, "denied")?;
                self.proposals[q].is_pending = false;
            }
            Step::Transfer(to) => {
                refuse(!leads, "denied")?;
                self.coordinator = to;
            }
        }
        Ok(())
    }

    fn rests_on(&self, problem: usize, other: usize) -> bool {
        problem == other || self.problems[problem].needs.iter().any(|needed| self.rests_on(*needed, other))
    }

    fn view(&self, outcome: Word) -> Value {
        let is_waiting = |it: &Problem| it.needs.iter().any(|needed| !self.problems[*needed].is_finished());
        let queue = |belongs: &dyn Fn(&Problem) -> bool| {
            let mut places: Vec<_> = (0..self.problems.len()).filter(|place| belongs(&self.problems[*place])).collect();
            places.sort_by_key(|place| self.problems[*place].urgency);
            places
        };
        json!({
            "outcome": outcome,
            "problems": self.problems.iter().map(|it| (it.status, it.assignee)).collect::<Vec<_>>(),
            "ready": queue(&|it| it.status == "open" && !is_waiting(it)),
            "blocked": queue(&|it| !it.is_finished() && is_waiting(it)),
            "mergeable": self.proposals.iter().map(Proposal::is_mergeable).collect::<Vec<_>>(),
        })
    }
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (0..PRIORITIES.len()).prop_map(Step::Create),
        6 => select(vec![Step::Claim, Step::Claim, Step::Release, Step::Propose]),
        4 => select(&STATUSES[..]).prop_map(Step::Move),
        4 => any::<Index>().prop_map(Step::Depend),
        2 => any::<Index>().prop_map(Step::Undepend),
        6 => select(&VERDICTS[..]).prop_map(Step::Review),
        5 => Just(Step::Merge),
        1 => Just(Step::Withdraw),
        1 => select(&PERSONAS[..]).prop_map(Step::Transfer),
    ]
}

#[test]
fn any_steps_lead_where_the_rules_say() {
    for_any(24, vec((step(), select(&PERSONAS[..]), any::<Index>()), 1..90), |steps| {
        let mut hub = Hub { coordinator: PERSONAS[0], problems: Vec::new(), proposals: Vec::new() };
        let (mut calls, mut expected) = (Vec::new(), Vec::new());
        for (step, who, which) in steps {
            let step = match step {
                _ if hub.problems.is_empty() => Step::Create(0),
                Step::Review(_) | Step::Merge | Step::Withdraw if hub.proposals.is_empty() => Step::Propose,
                step => step,
            };
            let [p, q] = [hub.problems.len(), hub.proposals.len()].map(|count| which.index(count.max(1)));
            calls.push(format!("await look({})", hub.call(&step, who, p, q)));
            let outcome = hub.apply(&step, who, p, q).err().unwrap_or("accepted");
            expected.push(hub.view(outcome));
        }
        let witmoot = Witmoot::new().with("WITMOOT_LIMIT_RESULT", "1000000").with("WITMOOT_LIMIT_TIME", "5m");
        let seen = witmoot.result(&format!("{PRELUDE} return [{}];", calls.join(",\n")));
        for (place, expected) in expected.iter().enumerate() {
            assert_eq!(&seen[place], expected, "after {}", calls[..=place].join("\n"));
        }
        witmoot.ok(&["verify"]);
    });
}
