// Four resident agents, a talk with each kind of step in it, a meeting and a studio. The provider `demo` is model.mjs.

await tb.agent.skill.add({
  name: "profiling",
  description: "Use it when something is slow, before proposing a change.",
  text: "# Profiling\n\n1. Measure on data of a real size.\n2. Rank the steps by their share of the time.\n3. Change only the first, and measure again.",
});
await tb.agent.skill.add({
  name: "code-review",
  description: "Use it to review a change before it ships.",
  text: "# Code review\n\nRead the tests first. Then go through `checklist.md`, and say what would change your mind.",
  files: [
    {
      path: "checklist.md",
      text: "- Is the output the same as before?\n- What if data changes meanwhile?\n- How is it turned off?\n",
    },
  ],
});

const team = [
  ["planner", "Finds the cause, splits the work and keeps it small.", ["profiling"]],
  ["builder", "Writes the change, and the tests that prove it.", ["profiling"]],
  ["reviewer", "Looks for the case that everyone else has missed.", ["code-review"]],
  ["scout", "Reads the code base, and reports what a change would touch.", []],
];
for (const [name, description, skills] of team) {
  const prompt = `You are ${name}, on the team that makes a web shop's slow order export fast. ${description}`;
  await tb.agent.create({ name, description, skills, prompt, model: "demo:scripted", memoryTokens: 0 });
}

const path = "export-profile.csv";
const content = "step,calls,ms\nload line items,50000,39400\nbuild the CSV,1,5700\nload orders,1,2900\n";
await tb.agent.workspace.write({ agent: "planner", path, content });

async function reply(started) {
  const { error } = await tb.agent.wait(await started);
  if (error) throw new Error(error.message);
}

async function heard(meeting, begun) {
  await begun;
  const { turns, error } = await tb.meeting.wait({ meeting });
  const fault = error ?? turns.find((turn) => turn.error)?.error;
  if (fault) throw new Error(fault.message);
}

async function holdMeeting() {
  const participants = ["scout", "builder", "reviewer"];
  const { id: meeting } = await tb.meeting.create({
    title: "How do we fix the order export?",
    participants,
    chair: "planner",
  });
  await tb.meeting.inWorkspace({ meeting, operation: "files.write", arguments: { path, content } });
  await heard(
    meeting,
    tb.meeting.say({ meeting, message: "The export times out for our largest shops. What do we change first?" }),
  );
  await heard(meeting, tb.meeting.writeMinutes({ meeting }));
  await reply(tb.meeting.consult({ meeting, message: "What is still open?" }));
}

async function openStudio() {
  const { id: studio } = await tb.studio.create({ name: "Shop performance", chair: "planner" });
  await tb.studio.seat.add({
    studio,
    title: "Backend",
    agent: "builder",
    duty: "Changes queries and the export's writer",
  });
  await tb.studio.seat.add({
    studio,
    title: "Quality",
    agent: "reviewer",
    duty: "Reviews every change before it ships",
  });
  await tb.studio.seat.add({
    studio,
    title: "Research",
    agent: "scout",
    duty: "Finds callers, and the same fault elsewhere",
  });
  await tb.studio.inWorkspace({ studio, operation: "files.write", arguments: { path, content } });
  await tb.studio.room.create({ studio, topic: "The invoice list", seats: ["Research", "Backend"] });
  const { id: room } = await tb.studio.room.create({
    studio,
    topic: "Streaming the export",
    seats: ["Backend", "Quality"],
    mode: "plan",
  });
  await heard(room, tb.studio.room.say({ room, message: "How do we keep memory flat?" }));
}

await holdMeeting();
await openStudio();
// This one is left with a question for whoever opens the console.
await reply(tb.agent.chat({ agent: "planner", message: "Plan the rollout of the new export." }));
await reply(tb.agent.chat({ agent: "planner", message: "Why is the order export so slow, and what should we do?" }));
