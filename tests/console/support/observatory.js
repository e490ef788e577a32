// What the Observatory's tests and benchmarks share.

/** A script that adds thoughts to a session, or starts one. Of each hundred, four are on a branch and two are links. */
export const longSession = (count, sessionId) => `
  const sessionId = ${JSON.stringify(sessionId)} ?? (await tb.thought.session.start({ title: "A long session" })).id;
  const types = ["reasoning", "finding", "reasoning", "question", "synthesis"];
  const branches = (await tb.thought.graph.locate({ sessionId })).session.branchCount;
  for (let i = 0; i < ${count}; i++) {
    const step = { sessionId, thoughtType: types[i % 5], content: "The hit rate fell after the deploy, so the cache probably starts cold. " + i };
    const branchId = "idea-" + (branches + Math.floor(i / 100));
    if (i % 100 >= 90 && i % 100 < 94) await tb.thought.branch({ ...step, branchId });
    else await tb.thought[{ 40: "critique", 60: "revision" }[i % 100] ?? "forward"](step);
  }
  return sessionId;`;

export const cardAt = (page, position) => page.locator(`.sessions-card[data-position="${position}"]`);

/** Waits for the frame in which a thought's card is wholly in the graph's window, and gives its time since 1970. */
export async function onScreen(page, position) {
  const seen = await page.waitForFunction((position) => {
    const card = document.querySelector(`.sessions-card[data-position="${position}"]`);
    if (!card?.checkVisibility({ visibilityProperty: true })) return false;
    const [inner, outer] = [card, card.closest(".graph")].map((element) => element.getBoundingClientRect());
    const isInside =
      inner.top >= outer.top && inner.bottom <= outer.bottom && inner.left >= outer.left && inner.right <= outer.right;
    return isInside && performance.timeOrigin + performance.now();
  }, position);
  return seen.jsonValue();
}

/** All that a new tab has fetched, as it was sent: the page, its code, its font and its data. */
export const bytesOfFirstView = (page) =>
  page.evaluate(async () => {
    await document.fonts.ready;
    const fetched = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
    return fetched.reduce((sum, { transferSize }) => sum + transferSize, 0);
  });
