import { History as HistoryIcon, Lock, Plus, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMe } from "../../api/me";
import { useRoute } from "../../api/reads";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Page, Tabs } from "../../ui/Page";
import "./approvals.css";
import { RequestCard } from "./RequestCard";
import { LIVE, type Request } from "./requests";
import { ADD_RULE, NewRule, Rules } from "./Rules";
import { view } from "./view";

const t = words(
  {
    about: "Calls that need a person, in every project",
    tabs: { pending: "Pending", history: "History", rules: "Rules" },
    closed: "Only the operator sees and decides requests",
    signIn: "Open the sign-in link that `witmoot serve` printed, or use the command line.",
    nonePending: "Nothing is waiting for you",
    advice: "A call that matches a rule appears here at once, and does nothing until you approve it.",
    seeRules: "See the rules",
    noHistory: "Nothing has been decided yet",
  },
  {
    about: "所有项目中需要人工审批的调用",
    tabs: { pending: "待审批", history: "历史", rules: "规则" },
    closed: "只有管理员可以查看和审批申请",
    signIn: "请打开 `witmoot serve` 输出的登录链接，或使用命令行。",
    nonePending: "没有等待你审批的调用",
    advice: "匹配规则的调用会立即出现在这里，在你批准之前不会执行。",
    seeRules: "查看规则",
    noHistory: "还没有审批记录",
  },
);

const PAGE = 50;
const ADDRESSES = { pending: "/approvals", history: "/approvals/history", rules: "/approvals/rules" };

export default function Approvals({ parts: [part] }: PageProps) {
  const { isOperator } = useMe();
  const pending = useRoute<Request[]>(isOperator ? "/api/approvals" : null, LIVE);
  const [isAdding, setAdding] = useState(false);
  if (!isOperator) {
    return (
      <Page title={view.title}>
        <Empty icon={Lock} title={t.closed} command="witmoot approvals list">
          {t.signIn}
        </Empty>
      </Page>
    );
  }
  const tab = part === "history" || part === "rules" ? part : "pending";
  const tabs = [
    { href: ADDRESSES.pending, title: t.tabs.pending, count: pending.data?.length },
    { href: ADDRESSES.history, title: t.tabs.history },
    { href: ADDRESSES.rules, title: t.tabs.rules },
  ];
  const addRule = (
    <Button kind="primary" icon={Plus} needs="operate" onClick={() => setAdding(true)}>
      {ADD_RULE}
    </Button>
  );
  return (
    <Page
      title={view.title}
      about={t.about}
      actions={tab === "rules" && addRule}
      bar={<Tabs label={view.title} tabs={tabs} current={ADDRESSES[tab]} />}
    >
      {tab === "pending" && <Loaded read={pending}>{(requests) => <Pending requests={requests} />}</Loaded>}
      {tab === "history" && <History />}
      {tab === "rules" && <Rules />}
      {isAdding && <NewRule onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Pending({ requests }: { requests: Request[] }) {
  const [limit, setLimit] = useState(PAGE);
  if (requests.length === 0) {
    return (
      <Empty icon={ShieldCheck} title={t.nonePending} action={<Link href={ADDRESSES.rules}>{t.seeRules}</Link>}>
        {t.advice}
      </Empty>
    );
  }
  return <Cards requests={requests} limit={limit} onMore={() => setLimit(limit + PAGE)} />;
}

function History() {
  const [limit, setLimit] = useState(PAGE);
  // One more than is shown tells whether there are more.
  const history = useRoute<Request[]>(`/api/approvals/history?limit=${limit + 1}`, { ...LIVE, keepsLast: true });
  return (
    <Loaded read={history}>
      {(requests) =>
        requests.length === 0 ? (
          <Empty icon={HistoryIcon} title={t.noHistory} />
        ) : (
          <Cards requests={requests} limit={limit} onMore={() => setLimit(limit + PAGE)} />
        )
      }
    </Loaded>
  );
}

function Cards({ requests, limit, onMore }: { requests: Request[]; limit: number; onMore(): void }) {
  return (
    <div className="stack approvals-list">
      {requests.slice(0, limit).map((request) => (
        <RequestCard key={request.id} request={request} />
      ))}
      <More pages={{ hasNextPage: requests.length > limit, isFetchingNextPage: false, fetchNextPage: onMore }} />
    </div>
  );
}
