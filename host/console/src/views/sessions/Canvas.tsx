// The graph of one session. Only what is in sight is loaded and rendered.

import { type CoordinateExtent, type OnMove, Panel as Corner } from "@xyflow/react";
import { ArrowDownToLine } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useMemo, useState } from "react";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Button } from "../../ui/Button";
import { Graph } from "../../ui/Graph";
import { Failure } from "../../ui/Loaded";
import { toast } from "../../ui/Toasts";
import { useCamera, useMiddleRow, useSight } from "./camera";
import { CardActions, type CardNode, nodeTypes, type StubNode } from "./Cards";
import type { Folding } from "./folding";
import { CARD, corner, cornerOf, extentOf, isInSight, layLanes, PITCH } from "./lanes";
import { moved } from "./keys";
import { Legend } from "./Legend";
import { Links } from "./Links";
import { chainOf, type Fork, MAIN, type Session, type Thought } from "./model";
import { useThoughtsInSight } from "./windows";

const t = words(
  { graph: "Thoughts. The arrow keys go from one to the next.", follow: "Follow the newest", scroll: "Scroll" },
  { graph: "思考图。用方向键逐条浏览。", follow: "跟随最新", scroll: "滚动" },
);

/** A graph of up to this many cells is rendered whole, so that it can be fitted to the window. */
const SMALL = 90;
const LONG_ROWS = 20;
const SLACK = 900;

interface Props {
  session: Session;
  forks: Fork[];
  folding: Folding;
  /** The newest thought, or the one that the replay has come to. */
  front: Thought;
  isReplaying: boolean;
  selected?: Thought;
  onSelect(id: string): void;
  startsAtFront: boolean;
}

export function Canvas({ session, forks, folding, front, isReplaying, selected, onSelect, startsAtFront }: Props) {
  const [isFollowing, setFollowing] = useState(startsAtFront);
  const lanes = useMemo(
    () => layLanes(session.mainThoughtCount, forks, (chain) => folding.open.has(chain)),
    [session.mainThoughtCount, forks, folding.open],
  );
  const extent = useMemo(() => extentOf(lanes), [lanes]);
  const camera = useCamera(extent.bottom);
  const inWindow = useSight();
  const sight = (extent.bottom + 1) * (extent.right - extent.left + 1) <= SMALL ? extent : inWindow;
  const [frontAt, selectedAt] = [cornerOf(lanes, front.spot), cornerOf(lanes, selected?.spot)];

  const reveal = useEffectEvent(
    (thought?: Thought) => thought?.spot.branchId && folding.unfold([thought.spot.branchId]),
  );
  const onStep = useEffectEvent(() => {
    if (isReplaying) setFollowing(true);
    if (isFollowing || isReplaying) reveal(front);
  });
  const onSelection = useEffectEvent(() => {
    if (selected || startsAtFront) setFollowing(!selected && (isFollowing || (!!frontAt && camera.sees(frontAt))));
    reveal(selected);
  });
  useEffect(() => onStep(), [front.spot.id, isReplaying]);
  useEffect(() => onSelection(), [selected?.spot.id, startsAtFront]);

  const show = useEffectEvent((isWanted: boolean, x?: number, y?: number) => {
    if (isWanted && x !== undefined && y !== undefined && camera.width > 0) camera.show({ x, y });
  });
  const { width, height } = camera;
  useEffect(() => show(isFollowing, frontAt?.x, frontAt?.y), [isFollowing, frontAt?.x, frontAt?.y, width, height]);
  useEffect(() => show(true, selectedAt?.x, selectedAt?.y), [selectedAt?.x, selectedAt?.y, width, height]);

  const step = isReplaying ? front.position : Infinity;
  const loaded = useThoughtsInSight(session.id, lanes, camera.isPlaced || sight === extent ? sight : null);
  // The front is known a request sooner than the window that holds it.
  const known = new Map([front, ...loaded.thoughts].map((thought) => [thought.spot.id, thought]));
  const cards = [...known.values()].flatMap((thought): CardNode[] => {
    const position = cornerOf(lanes, thought.spot);
    const row = (position?.y ?? 0) / PITCH.y;
    if (!position || thought.position > step || row < sight.top || row > sight.bottom) return [];
    const { id } = thought.spot;
    const isRevised = thought.responses.some(({ kind, position }) => kind === "revision" && position <= step);
    const data = {
      thought,
      isSelected: id === selected?.spot.id,
      isFront: id === front.spot.id,
      isRevised,
      isLeft: position.x < -CARD.width,
    };
    return [{ id: `card ${id}`, type: "card", position, ...CARD, measured: CARD, data }];
  });
  const branches = [...lanes.values()].filter(
    ({ fork, top }) => fork && fork.position <= step && top >= sight.top && top <= sight.bottom,
  );
  const stubs = branches.flatMap((lane): StubNode[] => {
    const { fork, chain } = lane;
    if (!fork || lane.isOpen || !isInSight(lane, sight)) return [];
    return [{ id: `stub ${chain}`, type: "stub", position: corner(lane, 0), ...CARD, measured: CARD, data: { fork } }];
  });

  const actions = useMemo(
    () => ({
      select: onSelect,
      fold: (chain: string) => folding.fold([chain]),
      unfold: (chain: string) => folding.unfold([chain]),
    }),
    [onSelect, folding],
  );
  const bounds = useMemo<CoordinateExtent>(
    () => [
      [extent.left * PITCH.x - SLACK, -SLACK],
      [extent.right * PITCH.x + SLACK, extent.bottom * PITCH.y + SLACK],
    ],
    [extent],
  );

  // A turn of the wheel by one notch is only a start.
  const onMove: OnMove = (byViewer, now) => {
    if (byViewer) setFollowing(!selected && !!frontAt && camera.sees(frontAt, now));
  };

  function follow() {
    setFollowing(true);
    folding.unfold([chainOf(front.spot)]);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") return onSelect("");
    if ((event.target as Element).matches("input") || event.altKey || event.ctrlKey || event.metaKey) return;
    const { spot } = selected ?? front;
    const lane = lanes.get(chainOf(spot)) ?? lanes.get(MAIN);
    const to = lane && moved(event.key, lanes, lane, spot.row);
    if (!to) return;
    event.preventDefault();
    const asked = { sessionId: session.id, branchId: to.chain, row: to.row };
    tb.thought.graph.locate(asked).then(
      ({ found }) => found && onSelect(found.node.spot.id),
      (error: Error) => toast(error.message, "danger"),
    );
  }

  return (
    <div
      className="sessions-canvas"
      data-placed={camera.isPlaced}
      role="group"
      aria-label={t.graph}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {loaded.error && <Failure error={loaded.error} />}
      <CardActions value={actions}>
        <Graph
          nodes={[...cards, ...stubs]}
          nodeTypes={nodeTypes}
          nodesDraggable={false}
          nodesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          panActivationKeyCode={null}
          panOnScroll
          panOnScrollSpeed={1}
          zoomOnDoubleClick={false}
          minZoom={0.35}
          maxZoom={1.5}
          translateExtent={bounds}
          onMoveStart={onMove}
          onMove={onMove}
        >
          <Links lanes={lanes} branches={branches} thoughts={cards.map(({ data }) => data.thought)} step={step} />
          <Corner position="top-left">
            <Legend />
          </Corner>
          {!isFollowing && (
            <Corner position="top-right">
              <Button className="button sessions-follow" icon={ArrowDownToLine} onClick={follow}>
                {t.follow}
              </Button>
            </Corner>
          )}
        </Graph>
      </CardActions>
      {extent.bottom > LONG_ROWS && (
        <Scrollbar
          last={extent.bottom}
          onScroll={(row) => {
            setFollowing(false);
            camera.scrollTo(row);
          }}
        />
      )}
    </div>
  );
}

function Scrollbar({ last, onScroll }: { last: number; onScroll(row: number): void }) {
  return (
    <input
      className="sessions-scrollbar"
      type="range"
      aria-label={t.scroll}
      max={last}
      value={useMiddleRow()}
      onChange={({ target }) => onScroll(target.valueAsNumber)}
    />
  );
}
