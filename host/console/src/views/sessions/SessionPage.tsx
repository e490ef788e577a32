import { ReactFlowProvider } from "@xyflow/react";
import { ChartColumn, ChevronsDownUp, ChevronsUpDown, Telescope } from "lucide-react";
import { lazy, Suspense, useEffect, useEffectEvent, useState } from "react";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { SearchBox } from "../../ui/Field";
import { useParameter, useSettled } from "../../ui/hooks";
import { Failure, Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Canvas } from "./Canvas";
import { Elsewhere } from "./Elsewhere";
import { useFolding } from "./folding";
import { STATUSES, titleOf } from "./looks";
import { Matches } from "./Matches";
import { concerns, type Session } from "./model";
import { Replay } from "./Replay";
import { SwitchButton } from "./Switcher";
import { view } from "./view";
import { useForks } from "./windows";

// The first view has no panel, and few bytes to spare.
const Analysis = lazy(async () => ({ default: (await import("./Analysis")).Analysis }));
const Detail = lazy(async () => ({ default: (await import("./Detail")).Detail }));

const t = words(
  {
    thoughts: (count: number) => counted(count, "thought"),
    branches: (count: number) => counted(count, "branch", "branches"),
    search: "Search this session",
    analysis: "Analysis",
    open: "Open all branches",
    fold: "Fold all branches",
    empty: "This session has no thoughts yet",
    how: "Its first thought appears here as soon as an agent records it.",
  },
  {
    thoughts: (count: number) => `${formatNumber(count)} 条思考`,
    branches: (count: number) => `${formatNumber(count)} 个分支`,
    search: "搜索本会话",
    analysis: "分析",
    open: "展开所有分支",
    fold: "折叠所有分支",
    empty: "这个会话还没有思考",
    how: "智能体一记录第一条思考，它就会出现在这里。",
  },
);

/** Browsers limit how often the address may change, so it follows the slider only once that rests. */
function useStep() {
  const [inAddress, setInAddress] = useParameter("step");
  const [step, setStep] = useState(/^[1-9]\d{0,8}$/.test(inAddress) ? Number(inAddress) : null);
  const settled = String(useSettled(step) ?? "");
  const keep = useEffectEvent(() => settled !== inAddress && setInAddress(settled));
  useEffect(() => void keep(), [settled]);
  return [step, setStep] as const;
}

export function SessionPage({ id: sessionId }: { id: string }) {
  const [thoughtId, select] = useParameter("thought");
  const [query, setQuery] = useParameter("q");
  const [analysis, setAnalysis] = useParameter("analysis");
  const [wantedStep, setStep] = useStep();

  const { locate } = tb.thought.graph;
  const follows = concerns(sessionId);
  const newest = useRead(locate, { sessionId }, { follows });
  const session = newest.data?.session;
  const step = wantedStep && wantedStep < (session?.thoughtCount ?? 0) ? wantedStep : null;
  const stepped = useRead(locate, step ? { sessionId, position: step } : null, { follows, keepsLast: true });
  const chosen = useRead(locate, thoughtId ? { sessionId, thoughtId } : null, { follows, keepsLast: true });
  const { forks, error } = useForks(sessionId);
  const folding = useFolding(forks);

  const replayed = step ? stepped.data?.found?.node : undefined;
  const front = replayed ?? newest.data?.found?.node;
  const chains = forks.map(({ branchId }) => branchId);
  const isAllOpen = chains.every((chain) => folding.open.has(chain));
  const failure = error ?? (step ? stepped.error : null);

  const actions = (
    <>
      <SearchBox
        label={t.search}
        value={query}
        onChange={(text) => {
          select("");
          setQuery(text);
        }}
      />
      {chains.length > 0 && (
        <IconButton
          icon={isAllOpen ? ChevronsDownUp : ChevronsUpDown}
          label={isAllOpen ? t.fold : t.open}
          onClick={() => (isAllOpen ? folding.fold : folding.unfold)(chains)}
        />
      )}
      <IconButton
        icon={ChartColumn}
        label={t.analysis}
        aria-pressed={analysis !== ""}
        onClick={() => {
          const isInSight = analysis && !thoughtId && !query;
          [select, setQuery].forEach((set) => set(""));
          setAnalysis(isInSight ? "" : "1");
        }}
      />
      <SwitchButton current={sessionId} />
    </>
  );
  const panel = thoughtId ? (
    <Detail read={chosen} onSelect={select} />
  ) : query ? (
    <Matches sessionId={sessionId} query={query} onSelect={select} onClose={() => setQuery("")} />
  ) : (
    analysis && <Analysis sessionId={sessionId} onSelect={select} onClose={() => setAnalysis("")} />
  );

  return (
    <Page
      title={session ? titleOf(session) : view.title}
      about={session ? <About session={session} /> : "\u00a0"}
      actions={actions}
      panel={session && <Suspense>{panel}</Suspense>}
      fills
    >
      <Loaded read={newest}>
        {({ session }) =>
          front ? (
            <ReactFlowProvider>
              {failure && <Failure error={failure} />}
              <Canvas
                {...{ session, forks, folding, front }}
                isReplaying={replayed !== undefined}
                selected={thoughtId ? chosen.data?.found?.node : undefined}
                onSelect={select}
                startsAtFront={!thoughtId || chosen.isError}
              />
              <Replay count={session.thoughtCount} step={step} shown={front.position} onStep={setStep} />
            </ReactFlowProvider>
          ) : (
            <Empty icon={Telescope} title={t.empty}>
              {t.how}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function About({ session }: { session: Session }) {
  const { name, tone } = STATUSES[session.status];
  return (
    <>
      <Badge tone={tone}>{name}</Badge>
      <span>
        {t.thoughts(session.thoughtCount)}
        {session.branchCount > 0 && ` · ${t.branches(session.branchCount)}`} · <Time at={session.updatedAt} />
      </span>
      {session.tags.slice(0, 3).map((tag) => (
        <Badge key={tag}>{tag}</Badge>
      ))}
      <Elsewhere session={session} />
    </>
  );
}
