// The graph's nodes: thoughts, and the stubs of folded branches.

import type { Node, NodeProps } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, GitBranch } from "lucide-react";
import { createContext, memo, useContext } from "react";
import { counted, formatNumber, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { LINKS, LOOKS } from "./looks";
import type { Fork, Thought, ThoughtType } from "./model";

const t = words(
  {
    thoughts: (count: number) => counted(count, "thought"),
    open: (name: string) => `Open the branch ${name}`,
    fold: (name: string) => `Fold the branch ${name}`,
  },
  {
    thoughts: (count: number) => `${formatNumber(count)} 条思考`,
    open: (name: string) => `展开分支 ${name}`,
    fold: (name: string) => `折叠分支 ${name}`,
  },
);

export type CardNode = Node<
  { thought: Thought; isSelected: boolean; isFront: boolean; isRevised: boolean; isLeft: boolean },
  "card"
>;
export type StubNode = Node<{ fork: Fork }, "stub">;

export const CardActions = createContext<{
  select(id: string): void;
  fold(chain: string): void;
  unfold(chain: string): void;
} | null>(null);

export function Glyph({ type }: { type: ThoughtType }) {
  const { icon: Icon, tone, shape } = LOOKS[type];
  return (
    <span className="sessions-glyph" data-tone={tone} data-shape={shape}>
      <Icon aria-hidden />
    </span>
  );
}

function Card({ data: { thought, isSelected, isFront, isRevised, isLeft } }: NodeProps<CardNode>) {
  const actions = useContext(CardActions);
  const { spot, target, thoughtType } = thought;
  const [{ name, tone, shape }, link, branch] = [LOOKS[thoughtType], LINKS[thought.kind], spot.branchId];
  return (
    <>
      {branch !== null && spot.row === 0 && (
        <button
          className="sessions-fold"
          data-left={isLeft}
          aria-label={t.fold(branch)}
          onClick={() => actions?.fold(branch)}
        >
          <bdi className="truncate">{branch}</bdi>
          <ChevronsDownUp aria-hidden />
        </button>
      )}
      <button
        className="sessions-card"
        data-tone={tone}
        data-shape={shape}
        data-position={thought.position}
        data-front={isFront || undefined}
        data-revised={isRevised || undefined}
        aria-current={isSelected}
        tabIndex={-1}
        onClick={() => actions?.select(spot.id)}
      >
        <Glyph type={thoughtType} />
        <span className="sessions-card-head">
          <strong>{name}</strong>
          <span>#{spot.number}</span>
          {link && target && (
            <em data-tone={link.tone}>
              {link.does} #{target.number}
            </em>
          )}
          <Who name={thought.speaker ?? thought.author} />
        </span>
        <span className="sessions-card-text clamp" dir="auto">
          {thought.excerpt}
        </span>
      </button>
    </>
  );
}

function Stub({ data: { fork } }: NodeProps<StubNode>) {
  const actions = useContext(CardActions);
  return (
    <button className="sessions-stub" title={t.open(fork.branchId)} onClick={() => actions?.unfold(fork.branchId)}>
      <span className="row">
        <GitBranch aria-hidden />
        <strong className="truncate">{fork.branchId}</strong>
        <small className="grow">{t.thoughts(fork.thoughtCount)}</small>
        <ChevronsUpDown aria-hidden />
      </span>
      <small className="truncate">{fork.excerpt}</small>
    </button>
  );
}

/** The canvas makes each node's `data` anew whenever the sight moves. */
const isSame = (before: { data: object }, after: { data: object }) =>
  Object.values(before.data).every((value, index) => value === Object.values(after.data)[index]);

export const nodeTypes = { card: memo(Card, isSame), stub: memo(Stub, isSame) };
