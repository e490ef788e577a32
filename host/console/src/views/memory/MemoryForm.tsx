import { useState } from "react";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Checkbox, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { toast } from "../../ui/Toasts";
import { KEY_PARTS, keyNames, keyOf, type KeyPart, tagsOf } from "./terms";

const t = words(
  {
    title: "Store a memory",
    store: "Store",
    value: "What to remember",
    query: "When it should come back",
    queryHint: "A question or a situation. It is searched too.",
    tags: "Tags",
    tagsHint: "With commas between them",
    shared: "Let every agent in the project recall it",
    stored: "Stored",
    merged: "That was stored already, and the two are now one",
    similar: "Stored. Another memory says nearly the same.",
  },
  {
    title: "存入记忆",
    store: "存入",
    value: "要记住的内容",
    query: "何时应当想起",
    queryHint: "一个问题或场景，搜索时也会匹配。",
    tags: "标签",
    tagsHint: "用逗号分隔",
    shared: "让项目中的所有智能体都能回忆起它",
    stored: "已存入",
    merged: "这条记忆已经存在，两者已合并",
    similar: "已存入。另有一条记忆与它几乎相同。",
  },
);

type Name = KeyPart | "value" | "query" | "tags";

export function MemoryForm({ onStored, onClose }: { onStored(): void; onClose(): void }) {
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const [shared, setShared] = useState(true);
  const field = (name: Name) => ({
    value: typed[name] ?? "",
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  async function store() {
    const [value, query] = [typed.value ?? "", typed.query?.trim() || undefined];
    const { merged, nearDuplicateOf } = await tb.memory.store({
      value,
      query,
      tags: tagsOf(typed.tags),
      key: keyOf(typed),
      shared,
    });
    toast(merged ? t.merged : nearDuplicateOf ? t.similar : t.stored);
    onStored();
  }
  return (
    <FormDialog title={t.title} submit={t.store} needs="change" onSubmit={store} onClose={onClose}>
      <TextArea label={t.value} {...field("value")} required />
      <TextField label={t.query} hint={t.queryHint} {...field("query")} />
      <TextField label={t.tags} hint={t.tagsHint} {...field("tags")} />
      <div className="memory-fields">
        {KEY_PARTS.map((part) => (
          <TextField key={part} label={keyNames[part]} {...field(part)} />
        ))}
      </div>
      <Checkbox label={t.shared} value={shared} onChange={setShared} />
    </FormDialog>
  );
}
