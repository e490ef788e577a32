import { useState } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { SelectField, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Choices } from "./Choices";
import { ModelField } from "./ModelField";
import { type Agent, changing } from "./reads";

const t = words(
  {
    fresh: "New agent",
    settings: "Settings",
    create: "Create",
    save: "Save",
    name: "Name",
    description: "Description",
    prompt: "Prompt",
    promptHint: "Who it is, and how it works.",
    skills: "Skills",
    more: "Rights and limits",
    allow: "Allowed operations",
    allowHint: "Names or patterns, such as files.* memory.recall. A lone * allows all, and nothing allows none.",
    sandbox: "Sandbox",
    strict: "Its workspace only",
    relaxed: "Its workspace and the project",
    unrestricted: "The whole machine",
    toolStyle: "Tools",
    code: "Scripts: search and execute",
    flat: "One tool for each operation",
    usual: "Default",
    temperature: "Temperature",
    maxTokens: "Tokens for a reply",
    maxTurns: "Replies in a run",
    contextTokens: "Tokens of history",
    memoryTokens: "Tokens recalled from memory",
  },
  {
    fresh: "新建智能体",
    settings: "设置",
    create: "创建",
    save: "保存",
    name: "名称",
    description: "简介",
    prompt: "提示词",
    promptHint: "它是谁，如何工作。",
    skills: "技能",
    more: "权限与限额",
    allow: "允许的操作",
    allowHint: "名称或模式，如 files.* memory.recall。单独的 * 表示全部允许，留空表示全部禁止。",
    sandbox: "沙箱",
    strict: "仅限其工作区",
    relaxed: "其工作区和项目",
    unrestricted: "整台机器",
    toolStyle: "工具",
    code: "脚本：search 与 execute",
    flat: "每个操作一个工具",
    usual: "默认",
    temperature: "温度",
    maxTokens: "单次回复词元上限",
    maxTurns: "单次运行回复上限",
    contextTokens: "历史词元上限",
    memoryTokens: "记忆召回词元上限",
  },
);

const NUMBERS = ["temperature", "maxTokens", "maxTurns", "contextTokens", "memoryTokens"] as const;

const typedOf = (agent?: Agent) => ({
  name: agent?.name ?? "",
  description: agent?.description ?? "",
  model: agent?.model ?? "",
  prompt: agent?.prompt ?? "",
  skills: agent?.skills ?? [],
  allow: agent?.allow?.join(" ") ?? "*",
  sandbox: agent?.sandbox ?? "relaxed",
  toolStyle: agent?.toolStyle ?? "code",
  ...(Object.fromEntries(NUMBERS.map((name) => [name, String(agent?.[name] ?? "")])) as Record<
    (typeof NUMBERS)[number],
    string
  >),
});

type Typed = ReturnType<typeof typedOf>;

function settingsOf({ allow, temperature, maxTokens, maxTurns, contextTokens, memoryTokens, ...rest }: Partial<Typed>) {
  const number = (text?: string) => (text ? Number(text) : undefined);
  return {
    ...rest,
    allow: allow?.split(/[\s,]+/).filter(Boolean),
    temperature: number(temperature),
    maxTokens: maxTokens === "" ? 0 : number(maxTokens),
    maxTurns: number(maxTurns),
    contextTokens: number(contextTokens),
    memoryTokens: number(memoryTokens),
  };
}

export function AgentForm({ agent, onClose }: { agent?: Agent; onClose(): void }) {
  // Only what was touched is sent, so that what someone else has changed meanwhile stays.
  const [changes, setChanges] = useState<Partial<Typed>>({});
  const [[, navigate], typed] = [useLocation(), { ...typedOf(agent), ...changes }];
  const skills = useRead(tb.agent.skill.list, { limit: 1000 }, changing("skills")).data?.skills ?? [];
  const field = <Name extends keyof Typed>(name: Name) => ({
    value: typed[name],
    onChange: (value: Typed[Name]) => setChanges({ ...changes, [name]: value }),
  });

  async function save() {
    if (agent) return tb.agent.update({ ...settingsOf(changes), agent: agent.id });
    const [{ name, model, prompt }, settings] = [typed, settingsOf(changes)];
    const { id } = await tb.agent.create({ ...settings, maxTokens: settings.maxTokens || null, name, model, prompt });
    navigate(path`/agents/${id}`);
  }

  return (
    <FormDialog
      wide
      title={agent ? t.settings : t.fresh}
      submit={agent ? t.save : t.create}
      needs="change"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="grid">
        <TextField label={t.name} required {...field("name")} />
        <ModelField {...field("model")} />
      </div>
      <TextField label={t.description} {...field("description")} />
      <TextArea label={t.prompt} hint={t.promptHint} rows={7} required {...field("prompt")} />
      {skills.length > 0 && (
        <Choices label={t.skills} options={skills.map(({ name }) => [name, name])} {...field("skills")} />
      )}
      <details className="agents-more">
        <summary>{t.more}</summary>
        <div className="stack">
          <TextField label={t.allow} hint={t.allowHint} {...field("allow")} />
          <div className="grid">
            <SelectField
              label={t.sandbox}
              options={(["strict", "relaxed", "unrestricted"] as const).map((level) => [level, t[level]])}
              {...field("sandbox")}
            />
            <SelectField
              label={t.toolStyle}
              options={(["code", "flat"] as const).map((style) => [style, t[style]])}
              {...field("toolStyle")}
            />
            {NUMBERS.map((name) => (
              <TextField
                key={name}
                label={t[name]}
                type="number"
                step={name === "temperature" ? "any" : 1}
                placeholder={t.usual}
                // Once they are set, `agent.update` cannot unset the others.
                required={name !== "maxTokens" && agent?.[name] != null}
                {...field(name)}
              />
            ))}
          </div>
        </div>
      </details>
    </FormDialog>
  );
}
