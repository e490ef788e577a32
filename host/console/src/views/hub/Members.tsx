import { Users } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Facts } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { ProblemLink } from "./parts";

const t = words(
  {
    coordinator: "Coordinator",
    profile: "Profile",
    work: "Works on",
    seen: "Last wrote",
    none: "Nobody has joined yet",
    how: "An agent joins with `tb.hub.workspace.join`.",
  },
  {
    coordinator: "协调者",
    profile: "角色",
    work: "正在处理",
    seen: "最近写入",
    none: "还没有成员",
    how: "智能体用 `tb.hub.workspace.join` 加入。",
  },
);

const PROFILES: Record<string, string> = {
  MANAGER: words("Manager", "经理"),
  ARCHITECT: words("Architect", "架构师"),
  DEBUGGER: words("Debugger", "调试员"),
  SECURITY: words("Security analyst", "安全分析师"),
  RESEARCHER: words("Researcher", "研究员"),
  REVIEWER: words("Reviewer", "评审员"),
};

export function Members({ workspaceId }: { workspaceId: string }) {
  const read = usePages(tb.hub.workspace.members, { workspaceId, limit: 60 }, nextPage);
  return (
    <Loaded read={read}>
      {({ pages }) =>
        pages[0]?.members.length ? (
          <>
            <div className="grid">
              {pages
                .flatMap(({ members }) => members)
                .map(({ agentId, name, role, profile, currentProblemId, lastSeenAt }) => (
                  <article key={agentId} className="card">
                    <h2 className="row">
                      <Who name={name} />
                      {role === "coordinator" && <Badge tone="accent">{t.coordinator}</Badge>}
                    </h2>
                    <Facts
                      facts={[
                        [t.profile, profile && (PROFILES[profile] ?? profile)],
                        [t.work, currentProblemId && <ProblemLink id={currentProblemId} />],
                        [t.seen, <Time at={lastSeenAt} />],
                      ]}
                    />
                  </article>
                ))}
            </div>
            <More pages={read} />
          </>
        ) : (
          <Empty icon={Users} title={t.none}>
            {t.how}
          </Empty>
        )
      }
    </Loaded>
  );
}
