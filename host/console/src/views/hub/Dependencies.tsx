import { type Edge, Handle, MarkerType, type Node, type NodeProps, Position } from "@xyflow/react";
import { Link2 } from "lucide-react";
import { useMemo } from "react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Empty } from "../../ui/Empty";
import { Graph } from "../../ui/Graph";
import { layOut } from "../../ui/layout";
import { Loaded, More } from "../../ui/Loaded";
import { type Problem } from "./model";
import { ProblemCard } from "./Problems";

const t = words(
  {
    none: "No problem waits for another",
    how: "Give `dependsOn` to `tb.hub.problem.create`, and the order of the work is drawn here.",
    before: (first: string, then: string) => `${first} comes before ${then}`,
  },
  {
    none: "没有互相依赖的问题",
    how: "调用 `tb.hub.problem.create` 时给出 `dependsOn`，工作的先后顺序就会画在这里。",
    before: (first: string, then: string) => `${first} 先于 ${then}`,
  },
);

const SIZE = { width: 240, height: 96 };

type ProblemNode = Node<{ problem: Problem }>;

const nodeTypes = {
  problem: ({ data }: NodeProps<ProblemNode>) => (
    <>
      <Handle type="target" position={Position.Left} />
      <ProblemCard problem={data.problem} showsState />
      <Handle type="source" position={Position.Right} />
    </>
  ),
};

function draw(problems: Problem[]) {
  const titles = new Map(problems.map(({ id, title }) => [id, title]));
  const edges = problems.flatMap(({ id, title, dependsOn, blockedBy }) =>
    dependsOn
      .filter((first) => titles.has(first))
      .map((first): Edge => ({
        id: `${first} ${id}`,
        source: first,
        target: id,
        ariaLabel: t.before(titles.get(first) ?? "", title),
        className: blockedBy.includes(first) ? "hub-blocks" : undefined,
        markerEnd: { type: MarkerType.ArrowClosed },
      })),
  );
  const linked = new Set(edges.flatMap(({ source, target }) => [source, target]));
  const nodes = problems
    .filter(({ id }) => linked.has(id))
    .map((problem): ProblemNode => ({
      id: problem.id,
      type: "problem",
      position: { x: 0, y: 0 },
      ...SIZE,
      measured: SIZE,
      data: { problem },
    }));
  return { nodes: layOut(nodes, edges), edges };
}

export default function Dependencies({ workspaceId }: { workspaceId: string }) {
  const read = usePages(tb.hub.problem.list, { workspaceId, limit: 300 }, nextPage);
  const graph = useMemo(() => draw(read.data?.pages.flatMap(({ problems }) => problems) ?? []), [read.data]);
  return (
    <Loaded read={read}>
      {() => (
        <>
          {graph.edges.length === 0 ? (
            <Empty icon={Link2} title={t.none}>
              {t.how}
            </Empty>
          ) : (
            <Graph
              {...graph}
              nodeTypes={nodeTypes}
              nodesDraggable={false}
              nodesFocusable={false}
              edgesFocusable={false}
              fitView
              fitViewOptions={{ maxZoom: 1 }}
            />
          )}
          <More pages={read} />
        </>
      )}
    </Loaded>
  );
}
