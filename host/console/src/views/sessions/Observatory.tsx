import { Telescope } from "lucide-react";
import { Redirect } from "wouter";
import { path } from "../../api/http";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Empty } from "../../ui/Empty";
import { Loaded, Spinner } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { SessionPage } from "./SessionPage";
import { SwitchButton } from "./Switcher";
import { view } from "./view";
import "./sessions.css";

const t = words(
  {
    none: "No thoughts yet",
    how: "Ask a connected agent to think a question through, or record a thought yourself. It appears here at once.",
    command: `witmoot exec -e 'tb.thought.forward({ content: "Why is the export slow?" })'`,
  },
  {
    none: "还没有思考",
    how: "让已连接的智能体想清楚一个问题，或者自己记录一条思考，它会立刻出现在这里。",
    command: `witmoot exec -e 'tb.thought.forward({ content: "导出为什么这么慢？" })'`,
  },
);

export default function Observatory({ parts: [id] }: PageProps) {
  return id === undefined ? <Latest /> : <SessionPage key={id} id={id} />;
}

function Latest() {
  const read = useRead(tb.thought.session.list, { limit: 20 });
  const sessions = (read.isFetchedAfterMount && read.data?.sessions) || [];
  // A hub workspace starts a session that stays empty until its first merge.
  const latest = sessions.find(({ thoughtCount }) => thoughtCount > 0);
  if (latest) return <Redirect to={path`/sessions/${latest.id}`} replace />;
  if (!read.isFetchedAfterMount) return <Spinner />;
  return (
    <Page title={view.title} actions={<SwitchButton />}>
      <Loaded read={read}>
        {() => (
          <Empty icon={Telescope} title={t.none} command={t.command}>
            {t.how}
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}
