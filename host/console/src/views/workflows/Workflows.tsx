import { Plus } from "lucide-react";
import { lazy, useState } from "react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Who } from "../../ui/Avatar";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { view } from "./view";

const Editor = lazy(() => import("./Editor"));
const Run = lazy(() => import("./Run"));

const t = words(
  {
    about: "Graphs of agents, scripts and people",
    add: "New workflow",
    none: "No workflows yet",
    next: "Draw one: a task goes in at the top, passes through agents, scripts and people, and comes out as a result.",
    name: "Name",
    create: "Create",
  },
  {
    about: "由智能体、脚本和人组成的流程图",
    add: "新建工作流",
    none: "还没有工作流",
    next: "画一个吧：任务从顶部进入，经过智能体、脚本和人，最后产出结果。",
    name: "名称",
    create: "创建",
  },
);

export default function Workflows({ parts: [id, , runId] }: PageProps) {
  if (id && runId) return <Run key={runId} workflow={id} runId={runId} />;
  return id ? <Editor key={id} id={id} /> : <Listing />;
}

function Listing() {
  const pages = usePages(tb.workflow.list, {}, nextPage);
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button kind="primary" icon={Plus} needs="change" onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  return (
    <Page title={view.title} about={t.about} actions={add}>
      <Loaded read={pages}>
        {(listing) => {
          const workflows = listing.pages.flatMap((page) => page.workflows);
          return workflows.length === 0 ? (
            <Empty icon={view.icon} title={t.none}>
              {t.next}
            </Empty>
          ) : (
            <div className="grid">
              {workflows.map(({ id, name, createdBy, updatedAt }) => (
                <Link key={id} href={path`/workflows/${id}`} className="card">
                  <h2 className="clamp">{name}</h2>
                  <div className="row muted">
                    <Who name={createdBy} />
                    <span className="grow" />
                    <Time at={updatedAt} />
                  </div>
                </Link>
              ))}
            </div>
          );
        }}
      </Loaded>
      <More pages={pages} />
      {isAdding && <NewWorkflow onClose={() => setAdding(false)} />}
    </Page>
  );
}

function NewWorkflow({ onClose }: { onClose(): void }) {
  const [[name, setName], [, navigate]] = [useState(""), useLocation()];
  async function create() {
    const nodes = [
      { id: "entry", kind: "entry", position: { x: 0, y: 0 } },
      { id: "output", kind: "output", position: { x: 0, y: 220 } },
    ] as const;
    const { id } = await tb.workflow.create({ name, nodes, edges: [{ from: "entry", to: "output" }] });
    navigate(path`/workflows/${id}`);
  }
  return (
    <FormDialog title={t.add} submit={t.create} onSubmit={create} onClose={onClose}>
      <TextField label={t.name} value={name} onChange={setName} required />
    </FormDialog>
  );
}
