// Thoughtbox's `tb.knowledge`.

/** @type {import("./native.js").Table} */
export const knowledge = {};
