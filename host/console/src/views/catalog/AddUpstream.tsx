import { useState } from "react";
import { post } from "../../api/http";
import { words } from "../../language";
import { SelectField, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";

const t = words(
  {
    name: "Name",
    how: "How it is reached",
    ways: { command: "A program on this machine", url: "A URL" },
    program: "Program",
    warning: "It runs outside the sandbox, with all of the rights that Witmoot has.",
    arguments: "Arguments",
    oneEach: "One on each line. No shell reads them.",
    variables: "Variables",
    headers: "Headers",
    secrets: "One on each line. What looks like a credential is kept as a secret, and {secret:NAME} stands for one.",
    unpaired: (line: number, form: string) => `Line ${line} must be written as ${form}.`,
    add: "Connect and add",
  },
  {
    name: "名称",
    how: "连接方式",
    ways: { command: "本机上的程序", url: "URL" },
    program: "程序",
    warning: "它在沙箱之外运行，拥有 Witmoot 的全部权限。",
    arguments: "参数",
    oneEach: "每行一个，不经过 shell。",
    variables: "环境变量",
    headers: "请求头",
    secrets: "每行一个。形似凭据的值会存为密钥，{secret:NAME} 表示引用密钥。",
    unpaired: (line, form) => `第 ${line} 行应写成 ${form}。`,
    add: "连接并添加",
  },
);

const lines = (text: string) => text.split("\n").map((line) => line.trim());

function pairs(text: string, separator: "=" | ":") {
  const entries = lines(text).flatMap((line, index) => {
    const at = line.indexOf(separator);
    if (line && at < 1) throw new Error(t.unpaired(index + 1, separator === "=" ? "NAME=value" : "Name: value"));
    return line ? [[line.slice(0, at).trim(), line.slice(at + 1).trim()]] : [];
  });
  return Object.fromEntries(entries);
}

export function AddUpstream({ title, onClose }: { title: string; onClose(): void }) {
  const [way, setWay] = useState<keyof typeof t.ways>("command");
  const [typed, setTyped] = useState({ name: "", program: "", arguments: "", variables: "", url: "", headers: "" });
  const field = (name: keyof typeof typed) => ({
    value: typed[name],
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
    spellCheck: false,
  });

  async function add() {
    const definition =
      way === "url"
        ? { url: typed.url.trim(), headers: pairs(typed.headers, ":") }
        : {
            command: [typed.program.trim(), ...lines(typed.arguments).filter(Boolean)],
            env: pairs(typed.variables, "="),
          };
    await post("/api/upstreams", { name: typed.name.trim(), definition });
  }

  return (
    <FormDialog title={title} submit={t.add} needs="operate" onSubmit={add} onClose={onClose}>
      <TextField label={t.name} required {...field("name")} />
      <SelectField
        label={t.how}
        value={way}
        onChange={setWay}
        options={[
          ["command", t.ways.command],
          ["url", t.ways.url],
        ]}
      />
      {way === "url" ? (
        <>
          <TextField label="URL" type="url" required placeholder="https://example.com/mcp" {...field("url")} />
          <TextArea
            label={t.headers}
            hint={t.secrets}
            rows={2}
            placeholder="Authorization: Bearer …"
            {...field("headers")}
          />
        </>
      ) : (
        <>
          <TextField label={t.program} hint={t.warning} required placeholder="npx" {...field("program")} />
          <TextArea label={t.arguments} hint={t.oneEach} rows={2} {...field("arguments")} />
          <TextArea label={t.variables} hint={t.secrets} rows={2} placeholder="NAME=value" {...field("variables")} />
        </>
      )}
    </FormDialog>
  );
}
