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
import { place, type Places, shapeOf } from "./forces";
import { type Picture, type Thing, typeOf } from "./picture";

type Dot = Node<{ thing: Thing; tone: Tone; isSelected: boolean; hasMore: boolean }>;

const SIZE = 30;
/** With more relations than this, only those of the selected node are named, if they are as few. */
const MOST_NAMED = 16;
/** The padding is for the labels, which lie outside their nodes. */
const FIT = { padding: { x: "64px", top: "20px", bottom: "52px" }, maxZoom: 1.1 } as const;
const LABEL_HEIGHT = 30;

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

/** From the rim of one dot to the rim of the other, or to the label that hangs in the way. */
function Spoke({ sourceX, sourceY, targetX, targetY, label, markerEnd }: EdgeProps) {
  const length = Math.hypot(targetX - sourceX, targetY - sourceY) || 1;
  const [right, down] = [(targetX - sourceX) / length, (targetY - sourceY) / length];
  const gap = (down: number) => SIZE / 2 + 3 + (down > 0.55 ? LABEL_HEIGHT : 0);
  const [from, to] = [gap(down), length - gap(-down)];
  const at = (distance: number) => [sourceX + right * distance, sourceY + down * distance];
  const [labelX, labelY] = at((from + to) / 2);
  return <BaseEdge path={`M ${at(from)} L ${at(to)}`} {...{ label, labelX, labelY, markerEnd }} interactionWidth={0} />;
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
  const [layout, setLayout] = useState({ shape: "", places: new Map() as Places });
  const [steeredAt, setSteeredAt] = useState<number>();
  const shape = shapeOf(picture);
  const places = shape === layout.shape ? layout.places : place(picture, layout.places);
  if (shape !== layout.shape) setLayout({ shape, places });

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
  const near = relations.filter(({ source, target }) => source === selected || target === selected);
  // Relations between the same two lie on one line, which has one label.
  const pairs = Map.groupBy(relations, ({ source, target }) => JSON.stringify([source, target].sort()));
  const edges = [...pairs.values()].flatMap((pair) =>
    pair.map(({ id, source, target }, index): Edge => {
      const isNear = [source, target].includes(selected);
      const isNamed = index === 0 && (isNear ? near.length : relations.length) <= MOST_NAMED;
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
      onNodeClick={(_, { id }) => (id === selected ? onExpand(id) : onSelect(id))}
      onNodesChange={(changes) => {
        const moved = changes.applyTo(nodes).filter(({ id, position }) => position !== places.get(id));
        const pinned = moved.map(({ id, position }) => [id, { ...position, isPinned: true }] as const);
        if (pinned.length > 0) setLayout({ shape, places: new Map([...places, ...pinned]) });
      }}
    >
      <Fitting drawn={shape + hidden} isSteered={steeredAt === picture.isWhole.size} />
    </Graph>
  );
}
