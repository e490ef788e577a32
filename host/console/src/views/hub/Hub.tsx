import { Users } from "lucide-react";
import { lazy, Suspense } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Empty } from "../../ui/Empty";
import { Select } from "../../ui/Field";
import { Loaded, More } from "../../ui/Loaded";
import { Page, Tabs } from "../../ui/Page";
import { Channels } from "./Channels";
import { Consensus } from "./Consensus";
import { Members } from "./Members";
import { type Workspace } from "./model";
import { useSelection, WithNames } from "./parts";
import { ProblemPanel } from "./ProblemPanel";
import { Problems } from "./Problems";
import { ProposalPanel, Proposals } from "./Proposals";
import { view } from "./view";
import "./hub.css";

const Dependencies = lazy(() => import("./Dependencies"));

const t = words(
  {
    workspace: "Workspace",
    tabs: {
      problems: "Problems",
      dependencies: "Dependencies",
      proposals: "Proposals",
      consensus: "Consensus",
      channels: "Channels",
      members: "Members",
    },
    none: "No problems yet",
    how: "Agents split their work into problems, then propose, review and agree. State one, and it appears here.",
    command: `witmoot exec -e 'tb.hub.problem.create({ title: "The order export is slow" })'`,
  },
  {
    workspace: "工作区",
    tabs: {
      problems: "问题",
      dependencies: "依赖关系",
      proposals: "提案",
      consensus: "共识",
      channels: "频道",
      members: "成员",
    },
    none: "还没有问题",
    how: "智能体把工作拆成问题，再提案、评审并达成共识。提出一个问题，它就会出现在这里。",
    command: `witmoot exec -e 'tb.hub.problem.create({ title: "订单导出太慢" })'`,
  },
);

type TabName = keyof typeof t.tabs;

const TABS = Object.keys(t.tabs) as TabName[];

export default function Hub({ parts: [named, tabName] }: PageProps) {
  const [, navigate] = useLocation();
  const listed = usePages(tb.hub.workspace.list, { limit: 200 }, nextPage);
  const all = listed.data?.pages.flatMap(({ workspaces }) => workspaces) ?? [];
  const workspaceId = named ?? (all.findLast(({ problems }) => problems.total > 0) ?? all.at(-1))?.id;
  const read = useRead(tb.hub.workspace.get, named || !listed.isPending ? { workspaceId } : null);
  const workspace = read.data;
  const { problem, proposal } = useSelection();

  const tab = TABS.find((name) => name === tabName) ?? "problems";
  const hrefOf = (tab: TabName) => path`/hub/${workspace?.id ?? ""}/${tab}`;
  const counts: Partial<Record<TabName, number>> = {
    problems: workspace?.problems.total,
    proposals: workspace?.pendingProposalCount,
    members: workspace?.memberCount,
  };
  const tabs = TABS.map((name) => ({ href: hrefOf(name), title: t.tabs[name], count: counts[name] }));
  const choices = new Map([...all, ...(workspace ? [workspace] : [])].map(({ id, name }) => [id, name]));
  const actions = choices.size > 1 && (
    <>
      <Select
        label={t.workspace}
        value={workspace?.id ?? ""}
        options={[...choices]}
        onChange={(id) => navigate(path`/hub/${id}/${tab}`)}
      />
      <More pages={listed} />
    </>
  );
  return (
    <WithNames>
      <Page
        title={workspace?.memberCount ? workspace.name : view.title}
        about={workspace?.description && <span className="truncate">{workspace.description}</span>}
        actions={actions}
        bar={workspace && <Tabs label={view.title} tabs={tabs} current={hrefOf(tab)} />}
        panel={problem ? <ProblemPanel key={problem} id={problem} /> : proposal && <ProposalPanel id={proposal} />}
        fills={tab === "dependencies"}
      >
        <Loaded read={read}>{(workspace) => <Body key={workspace.id} tab={tab} workspace={workspace} />}</Loaded>
      </Page>
    </WithNames>
  );
}

function Body({ tab, workspace }: { tab: TabName; workspace: Workspace }) {
  if (tab === "proposals") return <Proposals workspaceId={workspace.id} />;
  if (tab === "consensus") return <Consensus workspaceId={workspace.id} />;
  if (tab === "members") return <Members workspaceId={workspace.id} />;
  if (workspace.problems.total === 0) {
    return (
      <Empty icon={Users} title={t.none} command={t.command}>
        {t.how}
      </Empty>
    );
  }
  if (tab === "channels") return <Channels workspaceId={workspace.id} />;
  if (tab === "problems") return <Problems workspace={workspace} />;
  return (
    <Suspense>
      <Dependencies workspaceId={workspace.id} />
    </Suspense>
  );
}
