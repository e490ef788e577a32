import { Check, RotateCw, Square, X } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/action";
import { useFeed } from "../../api/feed";
import { path } from "../../api/http";
import { useWorkflowNames } from "../../api/names";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Button } from "../../ui/Button";
import { TextArea } from "../../ui/Field";
import { useParameter } from "../../ui/hooks";
import { Failure, Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Page, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Canvas } from "./Canvas";
import { type Drawing, nameOfStep, type Step, withPositions } from "./drawing";
import { type Archive, KINDS, StatusBadge } from "./looks";

const t = words(
  {
    stop: "Stop",
    resume: "Resume",
    kind: "Kind",
    status: "Status",
    attempts: "Attempts",
    began: "Began",
    ended: "Ended",
    meeting: "Open the meeting",
    handedOn: "Handed on",
    result: "Result",
    content: "What goes on",
    editHint: "Edit it before you approve, or say here why you reject it.",
    approve: "Approve",
    reject: "Reject",
  },
  {
    stop: "停止",
    resume: "继续",
    kind: "类型",
    status: "状态",
    attempts: "尝试次数",
    began: "开始",
    ended: "结束",
    meeting: "打开会议",
    handedOn: "传出的内容",
    result: "结果",
    content: "要传递的内容",
    editHint: "批准前可以修改；若要驳回，可在此写明原因。",
    approve: "批准",
    reject: "驳回",
  },
);

/** In the address, when the viewer has closed the panel. No step can have this id. */
const NONE = ".";

export default function Run({ workflow, runId }: { workflow: string; runId: string }) {
  const read = useRead(tb.workflow.run.get, { runId });
  return <Loaded read={read}>{(archive) => <Watched workflow={workflow} archive={archive} />}</Loaded>;
}

/** Until the viewer chooses one: the step that needs them, that failed, that is at work, or that has the result. */
function mostPressing({ run, nodes }: Archive, drawing: Drawing) {
  const pressing = ["waiting", "failed", "running"].flatMap((wanted) =>
    nodes.filter(({ status }) => status === wanted),
  );
  return (
    pressing[0]?.id ?? (run.status === "done" ? drawing.nodes.find(({ kind }) => kind === "output")?.id : undefined)
  );
}

function Watched({ workflow, archive }: { workflow: string; archive: Archive }) {
  const { runId, status, error, startedBy, createdAt } = archive.run;
  const drawing = useMemo(() => withPositions(archive.graph), [archive.graph]);
  const [chosen, choose] = useParameter("step");
  const step = drawing.nodes.find(({ id }) => id === (chosen || mostPressing(archive, drawing)));
  const stop = useAction(() => tb.workflow.run.stop({ runId }));
  const resume = useAction(() => tb.workflow.run.resume({ runId }));
  const about = (
    <>
      <StatusBadge status={status} /> <Who name={startedBy} /> <Time at={createdAt} />
    </>
  );
  const actions = (
    <>
      {(status === "running" || status === "waiting") && (
        <Button icon={Square} needs="change" busy={stop.isPending} onClick={() => stop.mutate()}>
          {t.stop}
        </Button>
      )}
      {(status === "failed" || status === "stopped") && (
        <Button icon={RotateCw} needs="change" busy={resume.isPending} onClick={() => resume.mutate()}>
          {t.resume}
        </Button>
      )}
    </>
  );
  return (
    <Page
      title={useWorkflowNames().nameOf(workflow)}
      about={about}
      back={path`/workflows/${workflow}?panel=runs`}
      actions={actions}
      panel={step && <StepOutcome key={step.id} step={step} archive={archive} onClose={() => choose(NONE)} />}
      fills
    >
      {error && error.node !== step?.id && <Failure error={error} />}
      <Canvas
        drawing={drawing}
        progress={archive.nodes}
        selected={step?.id ?? ""}
        onSelect={(id) => choose(id || NONE)}
        fitOn={Boolean(step)}
      />
    </Page>
  );
}

function StepOutcome({ step, archive, onClose }: { step: Step; archive: Archive; onClose(): void }) {
  const progress = archive.nodes.find(({ id }) => id === step.id);
  const content =
    step.kind === "output" ? archive.output : archive.envelopes.find(({ source }) => source === step.id)?.content;
  return (
    <Panel title={nameOfStep(step)} onClose={onClose}>
      <Facts
        facts={[
          [t.kind, KINDS[step.kind].name],
          [t.status, progress && <StatusBadge status={progress.status} />],
          [t.attempts, progress && progress.attempts > 1 && progress.attempts],
          [t.began, progress?.startedAt && <Time at={progress.startedAt} exact />],
          [t.ended, progress?.endedAt && <Time at={progress.endedAt} exact />],
        ]}
      />
      {step.text && <p className="plain-text">{step.text}</p>}
      {progress?.error && <Failure error={progress.error} />}
      {progress?.meeting && <Link href={path`/meetings/${progress.meeting}`}>{t.meeting}</Link>}
      {progress?.status === "running" && progress.runId && <Speaking runId={progress.runId} />}
      {progress?.status === "waiting" && <Gate runId={archive.run.runId} node={step.id} />}
      {content != null && (
        <Section title={step.kind === "output" ? t.result : t.handedOn}>
          <Markdown>{content}</Markdown>
        </Section>
      )}
    </Panel>
  );
}

const always = () => true;

function Speaking({ runId }: { runId: string }) {
  return <Markdown>{useFeed("agent", runId, always).draft.text}</Markdown>;
}

function Gate({ runId, node }: { runId: string; node: string }) {
  const report = useRead(tb.workflow.wait, { runId, timeoutMs: 0 });
  const [edited, setEdited] = useState<string>();
  const held = report.data?.gates.find((gate) => gate.node === node)?.content;
  const decide = useAction((decision: "approve" | "reject") =>
    tb.workflow.decide({ runId, node, decision, content: edited === held ? null : edited }),
  );
  const button = { needs: "change", disabled: decide.isPending } as const;
  return (
    <Loaded read={{ ...report, data: held }}>
      {(held) => (
        <>
          <TextArea label={t.content} hint={t.editHint} rows={10} value={edited ?? held} onChange={setEdited} />
          <div className="row end">
            <Button icon={X} {...button} onClick={() => decide.mutate("reject")}>
              {t.reject}
            </Button>
            <Button kind="primary" icon={Check} {...button} onClick={() => decide.mutate("approve")}>
              {t.approve}
            </Button>
          </div>
        </>
      )}
    </Loaded>
  );
}
