import { useMutation } from "@tanstack/react-query";
import { EyeOff, Play, Undo2 } from "lucide-react";
import { useState } from "react";
import { ApiError, path, post } from "../../api/http";
import { useRoute } from "../../api/reads";
import { formatNumber, words } from "../../language";
import { Button } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { CodeEditor } from "../../ui/CodeEditor";
import { Empty } from "../../ui/Empty";
import { useParameter } from "../../ui/hooks";
import { Failure, Loaded } from "../../ui/Loaded";
import { Facts, Page, Section, Tabs } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Marks } from "./Marks";
import type { Detail, Recording, Replayed } from "./recording";
import { Stepper } from "./Stepper";
import { Verdict } from "./Verdict";

const t = words(
  {
    title: (id: string) => `Run ${id}`,
    took: (ms: string) => `${ms} ms`,
    scripts: "The run's scripts",
    own: "Its own script",
    inner: (number: string) => `Script ${number}`,
    code: "Code",
    hint: "Edit it to try a change against the same recording. A replay calls nothing and writes nothing.",
    replay: "Replay",
    replayEdited: "Replay edited code",
    revert: "Undo edits",
    compiled: "Compiled script",
    used: "What it ran on",
    seed: "Random seed",
    masked: "A secret was taken out of this recording, and shows as [secret].",
    gone: "There is nothing to step through",
    erased: "The recording was erased, by the operator or because it could have held text that was erased.",
    private: "The run used its caller's shared store, whose records are never copied into a project.",
    missing: "This run has no recording",
    whyMissing:
      "Only scripts are recorded, once they have ended, and recordings expire. Single calls and commands leave just their ledger entries.",
    tooLarge: "The code alone was over the size limit of a recording.",
  },
  {
    title: (id: string) => `运行 ${id}`,
    took: (ms: string) => `${ms} 毫秒`,
    scripts: "本次运行的脚本",
    own: "主脚本",
    inner: (number: string) => `脚本 ${number}`,
    code: "代码",
    hint: "可以修改代码，再对照同一份记录试运行。重放不会发起调用，也不会写入任何内容。",
    replay: "重放",
    replayEdited: "重放修改后的代码",
    revert: "撤销修改",
    compiled: "已编译的脚本",
    used: "运行环境",
    seed: "随机种子",
    masked: "记录中的密钥已被隐去，显示为 [secret]。",
    gone: "没有可查看的步骤",
    erased: "记录已清除：可能是管理员清除的，也可能是它或许含有已被清除的文本。",
    private: "这次运行用到了调用者的共享存储，其中的内容不会复制到项目里。",
    missing: "这次运行没有记录",
    whyMissing: "只有脚本会在结束后留下记录，且记录会过期。单次调用和命令只会留下账本条目。",
    tooLarge: "仅代码就已超出单份记录的大小上限。",
  },
);

export function Run({ id }: { id: string }) {
  // An erasure may take the recording, and a run that is under way may add scripts.
  const read = useRoute<Detail>(path`/api/runs/${id}`, {
    follows: ({ run, operations, extensions }) =>
      Boolean(extensions?.erasure ?? operations.some(({ component }) => !component)) || Boolean(run?.startsWith(id)),
  });
  const run = read.error ? undefined : read.data;
  const tabs = (run?.scripts ?? []).map((script) => {
    const [, number] = script.split(".");
    return { href: path`/runs/${script}`, title: number ? t.inner(number) : t.own };
  });
  return (
    <Page
      title={t.title(run?.id ?? id)}
      back="/runs"
      about={
        run && (
          <>
            <strong>{[run.caller.identity, run.persona].filter(Boolean).join(" · ")}</strong>
            <Time at={run.time} exact />
            <span>{t.took(formatNumber(run.durationMs, { maximumFractionDigits: 1 }))}</span>
            <Marks run={run} />
          </>
        )
      }
      bar={run && tabs.length > 1 && <Tabs label={t.scripts} tabs={tabs} current={path`/runs/${run.id}`} />}
    >
      {read.error instanceof ApiError && read.error.status === 404 ? (
        <Empty icon={EyeOff} title={t.missing}>
          {t.whyMissing}
        </Empty>
      ) : (
        <Loaded read={read}>
          {({ id, recording, state }) =>
            recording ? (
              <Recorded key={id} id={id} recording={recording} />
            ) : (
              <Empty icon={EyeOff} title={t.gone}>
                {state === "private" ? t.private : t.erased}
              </Empty>
            )
          }
        </Loaded>
      )}
    </Page>
  );
}

function Recorded({ id, recording }: { id: string; recording: Recording }) {
  const { code, events, plugins, seed, isMasked } = recording;
  const [first, ...imported] = code?.modules ?? [];
  const source = code?.source ?? first?.[1];
  const [edited, setEdited] = useState<string>();
  const isEdited = edited !== undefined && edited !== source;
  const [step, setStep] = useParameter("step");
  const replay = useMutation({
    mutationFn: () => post<Replayed>(path`/api/runs/${id}/replay`, isEdited ? { code: edited } : {}),
    onSuccess: ({ difference }) => difference && setStep(String(difference.step)),
  });
  const actions = code && (
    <>
      {isEdited && (
        <Button kind="quiet" icon={Undo2} onClick={() => (setEdited(undefined), replay.reset())}>
          {t.revert}
        </Button>
      )}
      <Button kind="primary" icon={Play} needs="operate" busy={replay.isPending} onClick={() => replay.mutate()}>
        {isEdited ? t.replayEdited : t.replay}
      </Button>
    </>
  );
  return (
    <div className="runs-columns">
      <div className="stack">
        <Section title={first?.[0] ?? t.code} actions={actions}>
          {source === undefined ? (
            <p className="runs-digest">{code ? `${t.compiled} ${code.component}` : t.tooLarge}</p>
          ) : (
            <>
              <CodeEditor label={t.code} value={edited ?? source} onChange={setEdited} onRun={() => replay.mutate()} />
              <small className="muted">{t.hint}</small>
            </>
          )}
          {isMasked && <small className="muted">{t.masked}</small>}
        </Section>
        {replay.error && <Failure error={replay.error} />}
        {replay.data && <Verdict replayed={replay.data} />}
        {imported.map(([name, text]) => (
          <details key={name}>
            <summary className="mono">{name}</summary>
            <Code>{text}</Code>
          </details>
        ))}
        <Section title={t.used}>
          <Facts
            facts={[
              ...plugins.map(({ name, version, digest }) => [`${name} ${version}`, digest] as const),
              [t.seed, seed] as const,
            ].map(([name, value]) => [
              name,
              <span key={name} className="mono" title={value}>
                {value.slice(0, 16)}…
              </span>,
            ])}
          />
        </Section>
      </div>
      <Stepper
        events={events}
        step={Number(step)}
        differing={replay.data?.difference?.step}
        onStep={(to) => setStep(String(to))}
      />
    </div>
  );
}
