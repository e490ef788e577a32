// Thoughtbox's `tb.hub`.

/** @type {import("./native.js").Table} */
export const hub = {};
