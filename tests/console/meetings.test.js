import assert from "node:assert/strict";
import { Console, MARKUP, test } from "./support/console.js";
import { HeldModel } from "./support/model.js";

async function office(t, path) {
  const app = new Console(t);
  const model = await HeldModel.provide(app.home);
  await app.exec(
    `for (const name of ["ann", "bo", "cy"]) await tb.agent.create({ name, model: "held:small", prompt: "I am " + name })`,
  );
  const page = await app.open(path);
  const click = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
  async function send(label, text) {
    await page.getByLabel(label).fill(text);
    await click("Send", page.locator(".chat-box", { has: page.getByLabel(label) }));
  }
  return { app, model, page, dialog: page.getByRole("dialog"), click, send };
}

test("a meeting streams each speaker in order, while the chair is asked in private", async (t) => {
  const { app, model, page, dialog, click, send } = await office(t, "/meetings");
  await page.getByText("No meetings yet").waitFor();
  await click("New meeting");
  await dialog.getByLabel("Title").fill(MARKUP);
  for (const name of ["bo", "ann"]) await dialog.getByRole("checkbox", { name }).check();
  await dialog.getByLabel("Chair").selectOption({ label: "cy" });
  await app.looksRight("meetings-form");
  await click("Create");
  await send("Speak to the meeting", `Ship? ${MARKUP}`);
  const bo = await model.next();
  assert.match(bo.messages[0].content, /I am bo/);
  bo.say("Yes, on");
  await page.getByText("Yes, on").waitFor();

  await click("Chair");
  await send("Ask the chair", "Between us?");
  const chair = await model.next();
  chair.say("Wait for");
  await page.getByText("Wait for").waitFor();
  await page.reload();
  bo.say(" Friday");
  chair.say(" Ann");
  await page.getByText("Yes, on Friday", { exact: true }).waitFor();
  await page.getByRole("region", { name: "Chair" }).getByText("Wait for Ann", { exact: true }).waitFor();
  await app.looksRight("meetings-chair");
  chair.end(".");
  bo.end(".");

  const ann = await model.next();
  assert.doesNotMatch(JSON.stringify(ann.messages), /Between us|Wait for/);
  ann.end(`No ${MARKUP}`);
  await click("Write the minutes");
  (await model.next()).end(`Split ${MARKUP}`);
  await app.showsMarkupAsText(page.getByRole("region", { name: "Minutes" }));
  assert.deepEqual(await page.locator(".meetings-turn bdi").allInnerTexts(), ["bo", "ann"]);
  assert.equal(await page.getByText("Yes, on Friday.").count(), 1);
  await click("Show the steps of bo");
  await page.locator(".meetings-turn").getByRole("link", { name: "Thoughts" }).waitFor();

  await send("Speak to the meeting", "Once more");
  (await model.next()).say("Well");
  await page.getByText("Well", { exact: true }).waitFor();
  await click("Stop");
  await page.getByText("Stopped by the host").waitFor();

  const said = (await app.home.timeline("--limit", "1000")).findLast(({ summary }) =>
    summary?.startsWith("Began round 2"),
  );
  await app.home.run("redact", String(said.seq));
  await page.getByText("Once more").waitFor({ state: "detached" });

  await click("Delete the meeting");
  await click("Delete the meeting", dialog);
  await page.getByText("No meetings yet").waitFor();
});

test("a studio has seats that contact each other, rooms and one workspace", async (t) => {
  const { app, model, page, dialog, click, send } = await office(t, "/studios");
  await page.getByText("No studios yet").waitFor();
  await click("New studio");
  await dialog.getByLabel("Name").fill(MARKUP);
  await click("Create");
  for (const [title, label] of [
    ["Writer", "ann"],
    ["<marquee>m</marquee>", "bo"],
  ]) {
    await click("New seat");
    await dialog.getByLabel("Title").fill(title);
    await dialog.getByLabel("Agent").selectOption({ label });
    for (const field of ["Duty", "Role"]) await dialog.getByLabel(field).fill(MARKUP);
    await click("Create");
    await dialog.waitFor({ state: "detached" });
  }
  await page.getByRole("heading", { name: "<marquee>m</marquee>", exact: true }).waitFor();
  await click("New room");
  await dialog.getByLabel("Topic").fill(`Next issue ${MARKUP}`);
  await dialog.getByRole("checkbox", { name: "marquee" }).uncheck();
  await dialog.getByLabel("Mode").selectOption("plan");
  await click("Create");
  await app.showsMarkupAsText(page.getByRole("link", { name: /Next issue/ }));
  await app.looksRight("studios");

  await page.getByRole("heading", { name: "Writer" }).click();
  await page.getByLabel("Message Writer").waitFor();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "brief.txt", mimeType: "text/plain", buffer: Buffer.from("Lead with owls") });
  await page.waitForFunction(() => document.querySelector(".chat-box textarea").value.includes("/workspace/brief.txt"));
  await send("Message Writer", "Draft it");
  (await model.next()).call("contact", { name: "<marquee>m</marquee>", message: "How long?" });
  const colleague = await model.next();
  colleague.say("Two pages");
  await page.locator(".chat-fold").getByText("Two pages").waitFor();
  colleague.end();
  (await model.next()).end("Drafted.");
  await page.getByText("Drafted.").waitFor();

  // The list of meetings has rooms too, and leads to their studio.
  await page.getByRole("link", { name: "Meetings" }).click();
  await page.getByRole("link", { name: /Next issue/ }).click();
  await page.waitForURL(/\/studios\/.*\/rooms\//);
  await send("Speak to the meeting", "What leads?");
  const writer = await model.next();
  assert.match(writer.messages[0].content, /This room is for planning/);
  writer.call("execute", { code: `return (await tb.files.read({ path: "brief.txt" })).content` });
  const informed = await model.next();
  informed.end(`I read: ${informed.messages.at(-1).content}`);
  await page
    .locator(".meetings-turn")
    .getByText(/I read: .*Lead with owls/)
    .waitFor();
  await click("Chair");
  await page.getByText("There is no chair").waitFor();
  await click("Delete the room");
  await click("Delete the room", dialog);
  await page.getByText("A room is a standing meeting").waitFor();
});
