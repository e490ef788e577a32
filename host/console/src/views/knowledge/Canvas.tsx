import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useState } from "react";
import { Graph } from "../../ui/Graph";
import type { Tone } from "../../ui/tone";
import { place, type Places } from "./forces";
import { type Picture, type Thing, typeOf } from "./picture";

type Dot = Node<{ thing: Thing; tone: Tone; isSelected: boolean; hasMore: boolean }>;

const SIZE = 30;
/** With more relations than this, only those of the selected node are named. */
const MOST_NAMED = 14;
const FIT = { padding: 0.16, maxZoom: 1.15 };

function DotNode({ data: { thing, tone, isSelected, hasMore } }: NodeProps<Dot>) {
  return (
    <button
      type="button"
      className="knowledge-node"
      data-tone={tone}
      data-superseded={thing.superseded}
      aria-current={isSelected}
      aria-label={`${thing.title} (${typeOf(thing)})`}
      title={thing.title}
    >
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <Handle type="source" position={Position.Top} isConnectable={false} />
      {hasMore ? "+" : [...typeOf(thing)][0]?.toUpperCase()}
      <span className="knowledge-label clamp">{thing.title}</span>
    </button>
  );
}

/** From the rim of one dot to the rim of the other. */
function Spoke({ sourceX, sourceY, targetX, targetY, label, markerEnd }: EdgeProps) {
  const share = (SIZE / 2 + 3) / (Math.hypot(targetX - sourceX, targetY - sourceY) || 1);
  const [x, y] = [(targetX - sourceX) * share, (targetY - sourceY) * share];
  const path = `M ${sourceX + x} ${sourceY + y} L ${targetX - x} ${targetY - y}`;
  const middle = { labelX: (sourceX + targetX) / 2, labelY: (sourceY + targetY) / 2 };
  return <BaseEdge path={path} label={label} markerEnd={markerEnd} interactionWidth={0} {...middle} />;
}

const [nodeTypes, edgeTypes] = [{ dot: DotNode }, { spoke: Spoke }];

/** Keeps all in sight as the picture grows or its frame changes, until the viewer pans or zooms. */
function Fitting({ drawn, isSteered }: { drawn: string; isSteered: boolean }) {
  const [flow, frame] = [useReactFlow(), useViewportStore(({ width, height }) => `${width} ${height}`)];
  const fit = useEffectEvent(() => isSteered || flow.fitView(FIT));
  useEffect(() => void fit(), [drawn, frame, isSteered]);
  return null;
}

interface Props {
  picture: Picture;
  hidden: string[];
  selected: string;
  toneOf(type: string): Tone;
  onSelect(ref: string): void;
  onExpand(ref: string): void;
}

export function Canvas({ picture, hidden, selected, toneOf, onSelect, onExpand }: Props) {
  const [known, setKnown] = useState<Places>(new Map());
  const [steeredAt, setSteeredAt] = useState<number>();
  const places = place(picture, known);
  if (places !== known) setKnown(places);

  const things = picture.things.filter((thing) => !hidden.includes(typeOf(thing)));
  const nodes = things.map((thing): Dot => ({
    id: thing.ref,
    type: "dot",
    position: places.get(thing.ref) ?? { x: 0, y: 0 },
    width: SIZE,
    height: SIZE,
    measured: { width: SIZE, height: SIZE },
    data: {
      thing,
      tone: toneOf(typeOf(thing)),
      isSelected: thing.ref === selected,
      hasMore: picture.isWhole.get(thing.ref) === false,
    },
  }));
  const shown = new Set(things.map(({ ref }) => ref));
  const relations = picture.relations.filter(
    ({ source, target }) => source !== target && shown.has(source) && shown.has(target),
  );
  // Relations between the same two lie on one line, which has one label.
  const pairs = Map.groupBy(relations, ({ source, target }) => JSON.stringify([source, target].sort()));
  const edges = [...pairs.values()].flatMap((pair) =>
    pair.map(({ id, source, target }, index): Edge => {
      const isNear = source === selected || target === selected;
      const isNamed = index === 0 && (isNear || relations.length <= MOST_NAMED);
      return {
        id,
        source,
        target,
        type: "spoke",
        label: isNamed ? [...new Set(pair.map(({ type }) => type))].join(", ") : undefined,
        className: isNear ? "knowledge-near" : undefined,
        markerEnd: { type: MarkerType.ArrowClosed, color: isNear ? "var(--accent)" : "var(--faint)" },
        domAttributes: { "aria-hidden": true },
      };
    }),
  );

  return (
    <Graph<Dot, Edge>
      {...{ nodes, edges, nodeTypes, edgeTypes }}
      minZoom={0.1}
      nodeOrigin={[0.5, 0.5]}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      fitView
      fitViewOptions={FIT}
      onMoveEnd={(event) => event && setSteeredAt(picture.isWhole.size)}
      onNodeClick={(_, { id }) => onSelect(id)}
      onNodeDoubleClick={(_, { id }) => onExpand(id)}
      onNodesChange={(changes) => {
        const moved = changes.applyTo(nodes).filter(({ id, position }) => position !== places.get(id));
        if (moved.length > 0)
          setKnown(new Map([...places, ...moved.map(({ id, position }) => [id, position] as const)]));
      }}
    >
      <Fitting drawn={[...shown].join("\n")} isSteered={steeredAt === picture.isWhole.size} />
    </Graph>
  );
}
