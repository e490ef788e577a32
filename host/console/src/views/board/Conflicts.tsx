import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Loaded, More } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Risks } from "./Risks";
import { LAPSES, TaskLink } from "./terms";

const t = words(
  {
    conflicts: "Where agents collide",
    calm: "Nothing collides. Two agents on one task or file would show here.",
    about:
      "The board warns each agent and blocks none. Claims stand until they are released, or those on files expire.",
    truncated: "There may be more than these.",
    task: "Same task",
    claim: "Overlapping claims",
    file: "Same file, now",
    risks: "Open risks",
    noRisks: "No agent has flagged a risk that is still open.",
    claims: "Claimed files",
    noClaims: "No files are claimed.",
    expires: "Expires",
  },
  {
    conflicts: "智能体之间的冲突",
    calm: "目前没有冲突。两个智能体处理同一任务或文件时，会显示在这里。",
    about: "看板只会提醒各方，不会阻止任何一方。认领在释放前一直有效，文件认领也会到期。",
    truncated: "可能还有更多冲突未列出。",
    task: "同一任务",
    claim: "认领范围重叠",
    file: "正在改同一文件",
    risks: "未解决的风险",
    noRisks: "没有未解决的风险。",
    claims: "已认领的文件",
    noClaims: "没有文件被认领。",
    expires: "到期",
  },
);

function Collision({ kind, agents, children }: { kind: string; agents: string[]; children: ReactNode }) {
  return (
    <li className="row wrap">
      <span className="board-kind">
        <Badge tone="danger">{kind}</Badge>
      </span>
      <span className="board-subject">{children}</span>
      {agents.map((name) => (
        <Who key={name} name={name} />
      ))}
    </li>
  );
}

export function Conflicts() {
  const conflicts = useRead(tb.board.conflicts, {}, LAPSES);
  const risks = usePages(tb.board.risk.list, { limit: 25 }, nextPage);
  const claims = usePages(tb.board.file.claims, { limit: 200 }, nextPage, LAPSES);
  return (
    <>
      <Section title={t.conflicts}>
        <Loaded read={conflicts}>
          {({ tasks, claims, files, truncated }) =>
            tasks.length + claims.length + files.length === 0 && !truncated ? (
              <div className="notice" data-tone="success">
                <CircleCheck aria-hidden />
                {t.calm}
              </div>
            ) : (
              <>
                <p className="muted">
                  {t.about} {truncated && t.truncated}
                </p>
                <ul className="list">
                  {tasks.map((task) => (
                    <Collision key={task.id} kind={t.task} agents={task.claims.map(({ agent }) => agent)}>
                      <TaskLink task={task} />
                    </Collision>
                  ))}
                  {claims.map(({ first, second }) => (
                    <Collision key={first.id + second.id} kind={t.claim} agents={[first.agent, second.agent]}>
                      <code>{first.glob}</code> · <code>{second.glob}</code>
                    </Collision>
                  ))}
                  {files.map(({ path, agents }) => (
                    <Collision key={path} kind={t.file} agents={agents}>
                      <code>{path}</code>
                    </Collision>
                  ))}
                </ul>
              </>
            )
          }
        </Loaded>
      </Section>
      <Section title={t.risks}>
        <Loaded read={risks}>
          {({ pages }) =>
            pages[0]?.risks.length ? (
              <Risks risks={pages.flatMap((page) => page.risks)} />
            ) : (
              <p className="muted">{t.noRisks}</p>
            )
          }
        </Loaded>
        <More pages={risks} />
      </Section>
      <Section title={t.claims}>
        <Loaded read={claims}>
          {({ pages }) =>
            pages[0]?.claims.length ? (
              <ul className="list">
                {pages
                  .flatMap((page) => page.claims)
                  .map((claim) => (
                    <li key={claim.id} className="row wrap">
                      <span className="board-subject">
                        <code>{claim.glob}</code> <span className="muted">{claim.reason}</span>
                      </span>
                      <Who name={claim.agent} />
                      <small>
                        {t.expires} <Time at={claim.expiresAt} />
                      </small>
                    </li>
                  ))}
              </ul>
            ) : (
              <p className="muted">{t.noClaims}</p>
            )
          }
        </Loaded>
        <More pages={claims} />
      </Section>
    </>
  );
}
