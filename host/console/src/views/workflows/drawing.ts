// A workflow's graph, and the edits that the canvas makes to it. Whether it can run is the plugin's to say.

import type { Result, tb } from "../../api/tb";
import { layOut } from "../../ui/layout";

export type Workflow = Result<typeof tb.workflow.get>;
export type Step = Workflow["nodes"][number];
export type Arrow = Workflow["edges"][number];
export type Kind = Step["kind"];
export type Branch = NonNullable<Arrow["when"]>;
export type Drawing = Pick<Workflow, "nodes" | "edges">;

export const STEP_SIZE = { width: 220, height: 60 };
const PITCH = { x: STEP_SIZE.width + 30, y: STEP_SIZE.height + 50 };

export const BRANCHES: Partial<Record<Kind, Branch[]>> = {
  condition: ["true", "false"],
  gate: ["approved", "rejected"],
};

const UNSET = {
  label: null,
  text: null,
  agent: null,
  participants: null,
  chair: null,
  rounds: null,
  retries: null,
  retryDelayMs: null,
};
const FIRST_CODE: Partial<Record<Kind, string>> = { script: "return input;", condition: "return input.length > 0;" };

export function arranged({ nodes, edges }: Drawing): Drawing {
  const placed = layOut(
    nodes.map(({ id }) => ({ id, data: {}, position: { x: 0, y: 0 }, ...STEP_SIZE })),
    edges.map(({ from, to }) => ({ id: "", source: from, target: to })),
    "TB",
  );
  return { edges, nodes: nodes.map((step, index) => ({ ...step, position: placed[index]?.position ?? null })) };
}

/** A graph that a script made has no positions. */
export const withPositions = ({ nodes, edges }: Drawing): Drawing =>
  nodes.every(({ position }) => position) ? { nodes, edges } : arranged({ nodes, edges });

export function connect(drawing: Drawing, from: string, to: string): Drawing {
  const leaving = drawing.edges.filter((arrow) => arrow.from === from);
  if (from === to || leaving.some((arrow) => arrow.to === to)) return drawing;
  const kind = drawing.nodes.find(({ id }) => id === from)?.kind;
  const branches = (kind && BRANCHES[kind]) ?? [];
  const when =
    branches.find((branch) => leaving.every((arrow) => (arrow.when ?? "approved") !== branch)) ?? branches[0];
  return { ...drawing, edges: [...drawing.edges, { from, to, when: when ?? null }] };
}

/** The new step comes last. If the one that it follows leads to an output, it goes between the two. */
export function addStep(drawing: Drawing, kind: Kind, selected?: Step): Drawing {
  let id: string = kind;
  for (let number = 2; drawing.nodes.some((step) => step.id === id); number++) id = `${kind}-${number}`;
  const stepOf = (id?: string) => drawing.nodes.find((step) => step.id === id);
  const passesOn = hasInput(kind) && kind !== "output";
  const isLast = ({ from, to }: Arrow) =>
    stepOf(to)?.kind === "output" && (!selected || selected.id === from || selected.id === to);
  const last = passesOn ? drawing.edges.find(isLast) : undefined;
  const after = stepOf(last?.from) ?? selected;

  const above = (after ?? drawing.nodes[0])?.position ?? { x: 0, y: 0 };
  const position = { x: above.x, y: above.y + PITCH.y };
  const end = stepOf(last?.to)?.position;
  const { nodes, edges } =
    last && end
      ? changeStep(drawing, last.to, { position: { x: end.x, y: Math.max(end.y, position.y + PITCH.y) } })
      : drawing;
  const isTaken = ({ position: other }: Step) =>
    other && Math.abs(other.x - position.x) < STEP_SIZE.width && Math.abs(other.y - position.y) < STEP_SIZE.height;
  while (nodes.some(isTaken)) position.x += PITCH.x;
  const added = {
    nodes: [...nodes, { ...UNSET, id, kind, code: FIRST_CODE[kind] ?? null, position }],
    edges: edges.map((arrow) => (arrow === last ? { ...arrow, to: id } : arrow)),
  };
  if (last) return connect(added, id, last.to);
  return after && after.kind !== "output" && hasInput(kind) ? connect(added, after.id, id) : added;
}

export const hasInput = (kind: Kind) => kind !== "entry" && kind !== "note";

export const changeStep = (drawing: Drawing, id: string, change: Partial<Step>): Drawing => ({
  ...drawing,
  nodes: drawing.nodes.map((step) => (step.id === id ? { ...step, ...change } : step)),
});

export const removeStep = ({ nodes, edges }: Drawing, id: string): Drawing => ({
  nodes: nodes.filter((step) => step.id !== id),
  edges: edges.filter(({ from, to }) => from !== id && to !== id),
});

export const arrowId = ({ from, to, when }: Arrow) => `${from} ${to} ${when ?? ""}`;

export const removeArrow = (drawing: Drawing, id: string): Drawing => ({
  ...drawing,
  edges: drawing.edges.filter((arrow) => arrowId(arrow) !== id),
});

export const nameOfStep = ({ label, id }: Step) => label || id;
