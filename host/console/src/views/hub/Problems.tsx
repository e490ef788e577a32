import { Link2, Lock } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Loaded, More } from "../../ui/Loaded";
import { PRIORITIES, type Problem, STATES, type Workspace } from "./model";
import { Labelled, Persona, useSelection } from "./parts";

const t = words(
  { waits: (count: number) => `Waits for ${count}`, follows: (count: number) => `Follows ${count}` },
  { waits: (count: number) => `等待 ${count} 项`, follows: (count: number) => `依赖 ${count} 项` },
);

export function Problems({ workspace: { id, problems } }: { workspace: Workspace }) {
  const counts = { ...problems, in_progress: problems.inProgress };
  return (
    <div className="hub-columns">
      {(Object.keys(STATES) as Problem["status"][]).map((status) => (
        <Column key={status} workspaceId={id} status={status} count={counts[status]} />
      ))}
    </div>
  );
}

function Column({ workspaceId, status, count }: { workspaceId: string; status: Problem["status"]; count: number }) {
  const read = usePages(tb.hub.problem.list, { workspaceId, status, limit: 30 }, nextPage);
  const { name, tone } = STATES[status];
  return (
    <section className="hub-column" aria-label={name}>
      <h2 className="row" data-tone={tone}>
        {name} <span className="count">{formatNumber(count)}</span>
      </h2>
      <Loaded read={read}>
        {({ pages }) => pages.flatMap(({ problems }) => problems).map((it) => <ProblemCard key={it.id} problem={it} />)}
      </Loaded>
      <More pages={read} />
    </section>
  );
}

export function ProblemCard({ problem, showsState }: { problem: Problem; showsState?: boolean }) {
  const selection = useSelection();
  const { id, title, priority, status, blockedBy, dependsOn, assignedTo } = problem;
  return (
    <button
      className="card hub-problem"
      aria-current={selection.problem === id}
      onClick={() => selection.select({ problem: id })}
    >
      <strong className="clamp">{title}</strong>
      <span className="row wrap">
        <Labelled label={showsState ? STATES[status] : PRIORITIES[priority]} />
        {blockedBy.length > 0 ? (
          <Badge tone="danger" icon={Lock}>
            {t.waits(blockedBy.length)}
          </Badge>
        ) : (
          dependsOn.length > 0 && !showsState && <Badge icon={Link2}>{t.follows(dependsOn.length)}</Badge>
        )}
        {assignedTo && <Persona id={assignedTo} />}
      </span>
    </button>
  );
}
