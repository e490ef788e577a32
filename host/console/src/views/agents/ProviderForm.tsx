import { useState } from "react";
import { post } from "../../api/http";
import { words } from "../../language";
import { Checkbox, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { toast } from "../../ui/Toasts";
import type { Provider } from "./provider";

const t = words(
  {
    fresh: "New provider",
    save: "Save",
    name: "Name",
    nameHint: "Its models are then NAME:MODEL.",
    address: "Base URL",
    key: "Key",
    keyHint: "It is stored on the server, and never shown again. A local server often needs none.",
    keep: "Keep the stored key",
    perDay: "Tokens a day",
    perRun: "Tokens a run",
    unlimited: "No limit",
  },
  {
    fresh: "新建提供方",
    save: "保存",
    name: "名称",
    nameHint: "其模型写作“名称:模型”。",
    address: "基础地址",
    key: "密钥",
    keyHint: "密钥保存在服务器上，之后不再显示。本地服务通常不需要。",
    keep: "保留现有密钥",
    perDay: "每日词元上限",
    perRun: "单次运行词元上限",
    unlimited: "不限",
  },
);

export function ProviderForm({ provider, onClose }: { provider?: Provider; onClose(): void }) {
  const [name, setName] = useState(provider?.name ?? "");
  const [baseUrl, setBaseUrl] = useState(provider?.baseUrl ?? "");
  const [key, setKey] = useState("");
  const [keepKey, setKeepKey] = useState(Boolean(provider?.keySecret));
  const [perDay, setPerDay] = useState(String(provider?.tokensPerDay ?? ""));
  const [perRun, setPerRun] = useState(String(provider?.tokensPerRun ?? ""));
  const budget = { type: "number", min: 1, max: Number.MAX_SAFE_INTEGER, placeholder: t.unlimited };

  async function save() {
    const { warnings } = await post<{ warnings: string[] }>("/api/providers", {
      name: name.trim(),
      baseUrl,
      key: keepKey ? null : key || null,
      keepKey,
      tokensPerDay: Number(perDay) || null,
      tokensPerRun: Number(perRun) || null,
      replace: provider !== undefined,
    });
    warnings.forEach((warning) => toast(warning, "danger"));
  }

  return (
    <FormDialog title={provider?.name ?? t.fresh} submit={t.save} onSubmit={save} onClose={onClose}>
      {!provider && <TextField label={t.name} hint={t.nameHint} required value={name} onChange={setName} />}
      <TextField
        label={t.address}
        placeholder="http://localhost:11434/v1"
        required
        value={baseUrl}
        onChange={setBaseUrl}
      />
      {provider?.keySecret && <Checkbox label={t.keep} value={keepKey} onChange={setKeepKey} />}
      {!keepKey && (
        <TextField
          label={t.key}
          hint={t.keyHint}
          type="password"
          autoComplete="new-password"
          value={key}
          onChange={setKey}
        />
      )}
      <TextField label={t.perDay} {...budget} value={perDay} onChange={setPerDay} />
      <TextField label={t.perRun} {...budget} value={perRun} onChange={setPerRun} />
    </FormDialog>
  );
}
