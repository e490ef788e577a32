// Thoughtbox's `tb.notebook`.

/** @type {import("./native.js").Table} */
export const notebook = {};
