// Depends on all that a recording has to hold: the seed, both clocks, a timer, a failure and overlapping calls.
/* global crypto, performance, setTimeout */
async () => {
  const began = performance.now();
  await new Promise((resolve) => setTimeout(resolve, 5));
  const value = { at: Date.now(), roll: Math.random(), id: crypto.randomUUID(), waited: performance.now() - began };
  console.log("keeping", value.id);
  const [, refused] = await Promise.all([
    tb.vars.set({ name: "chance", value }),
    tb.probe.wait({ actions: [{ tag: "fail" }] }).catch((error) => error.code),
  ]);
  return { refused, kept: await tb.vars.get({ name: "chance" }) };
};
