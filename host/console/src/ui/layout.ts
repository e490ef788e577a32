import dagre from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";

/** Places nodes, which have a `width` and a `height`, so that edges run one way. */
export function layOut<N extends Node>(nodes: N[], edges: Edge[], direction: "LR" | "TB" = "LR"): N[] {
  const graph = new dagre.graphlib.Graph().setDefaultEdgeLabel(() => ({}));
  graph.setGraph({ rankdir: direction, nodesep: 28, ranksep: 64 });
  // By number, as an id may be anyone's text and the library keeps them as an object's keys.
  const numbers = new Map(nodes.map(({ id }, index) => [id, String(index)]));
  nodes.forEach(({ width, height }, index) => graph.setNode(String(index), { width, height }));
  for (const { source, target } of edges) {
    const [from, to] = [numbers.get(source), numbers.get(target)];
    if (from && to) graph.setEdge(from, to);
  }
  dagre.layout(graph);
  return nodes.map((node, index) => {
    const { x, y, width, height } = graph.node(String(index));
    return { ...node, position: { x: x - width / 2, y: y - height / 2 } };
  });
}
