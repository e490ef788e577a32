// A notebook that has been run, with a cell that imports another and one that reads the board.
const { cell, document } = tb.notebook;

const { id: notebookId } = await document.create({ title: "Choosing a batch size", language: "typescript" });
const text = (content) => cell.add({ notebookId, kind: "markdown", content });
const code = (filename, content) => cell.add({ notebookId, kind: "code", filename, content });

await text(
  "Each query costs a round trip, and each row in a batch costs memory. **Where does a larger batch stop paying?**",
);
await code(
  "model.ts",
  `export const ORDERS = 200_000;
export const seconds = (batch: number) => 5 + (ORDERS / batch) * 0.000215;
export const megabytes = (batch: number) => 60 + batch * 0.0067;`,
);
await code(
  "compare.ts",
  `import { megabytes, seconds } from "./model";

for (const batch of [1, 100, 1000, 200_000]) {
  console.log(String(batch).padStart(7), seconds(batch).toFixed(1).padStart(6), "s", megabytes(batch).toFixed().padStart(6), "MB");
}`,
);
await text("Past 1,000 orders a batch, only the memory grows. What is left to do is on the board:");
await code(
  "left.ts",
  `const { cards } = await tb.board.task.list({ status: "in-progress" });
export default cards.map(({ task }) => \`\${task.title}: \${task.progress}%\`);`,
);
await document.run({ notebookId });

await document.create({ title: "How keyset pagination works", template: "sequential-feynman" });
