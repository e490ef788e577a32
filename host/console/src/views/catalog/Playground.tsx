import { useMutation } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import { useRef, useState } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { useMay } from "../../api/me";
import { execute, type Reply } from "../../api/tb";
import { formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Code, Json } from "../../ui/Code";
import { CodeEditor } from "../../ui/CodeEditor";
import { Failure } from "../../ui/Loaded";
import { Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { CatalogPage } from "./CatalogPage";
import { draft } from "./draft";

const t = words(
  {
    about: "Run a script in the sandbox, as an agent would",
    readOnly: "Run a script in the sandbox. Until you sign in, it can only read.",
    script: "Script",
    run: "Run",
    stop: "Stop",
    stopped: "Stopped. What the script had already written stays.",
    reply: "Reply",
    waiting: "Press Ctrl+Enter to run the script. It has `tb`, `catalog` and `console`.",
    logs: "Logs",
    cut: "Cut short",
    recording: "Step through it",
    session: "Its session",
  },
  {
    about: "像智能体一样在沙箱中运行脚本",
    readOnly: "在沙箱中运行脚本。登录之前，脚本只能读取。",
    script: "脚本",
    run: "运行",
    stop: "停止",
    stopped: "已停止。脚本此前写入的内容会保留。",
    reply: "结果",
    waiting: "按 Ctrl+Enter 运行脚本。脚本中可使用 `tb`、`catalog` 和 `console`。",
    logs: "日志",
    cut: "已截断",
    recording: "逐步查看",
    session: "查看会话",
  },
);

export default function Playground() {
  const [code, setCode] = useState(draft.code);
  const stop = useRef<AbortController>(null);
  const run = useMutation({
    mutationFn() {
      stop.current = new AbortController();
      return execute(draft.code, stop.current.signal);
    },
  });
  const button = run.isPending ? (
    <Button icon={Square} onClick={() => stop.current?.abort(new Error(t.stopped))}>
      {t.stop}
    </Button>
  ) : (
    <Button kind="primary" icon={Play} title="Ctrl+Enter" onClick={() => run.mutate()}>
      {t.run}
    </Button>
  );
  return (
    <CatalogPage tab="/playground" about={useMay("change") ? t.about : t.readOnly}>
      <div className="catalog-playground">
        <Section title={t.script} actions={button}>
          <CodeEditor
            label={t.script}
            value={code}
            onChange={(typed) => setCode((draft.code = typed))}
            onRun={() => run.isPending || run.mutate()}
          />
        </Section>
        <Section title={t.reply} actions={run.data && <Particulars reply={run.data} />}>
          <div className="stack" role="status">
            {run.isIdle && <Prose>{t.waiting}</Prose>}
            {run.error && <Failure error={run.error} />}
            {run.data?.error ? (
              <Failure error={{ message: run.data.error }} />
            ) : (
              run.data && <Json value={run.data.result} />
            )}
            {run.data?.logs[0] !== undefined && (
              <>
                <h3>{t.logs}</h3>
                <Code>{run.data.logs.join("\n")}</Code>
              </>
            )}
          </div>
        </Section>
      </div>
    </CatalogPage>
  );
}

function Particulars({ reply: { truncated, sessionId, runId, durationMs } }: { reply: Reply }) {
  return (
    <>
      {truncated && <Badge tone="warning">{t.cut}</Badge>}
      {sessionId && <Link href={path`/sessions/${sessionId}`}>{t.session}</Link>}
      {runId && <Link href={path`/runs/${runId}`}>{t.recording}</Link>}
      <Badge>{formatNumber(durationMs, { style: "unit", unit: "millisecond", maximumFractionDigits: 1 })}</Badge>
    </>
  );
}
