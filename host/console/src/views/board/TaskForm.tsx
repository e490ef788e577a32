import { useState } from "react";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { SelectField, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { type Level, riskNames, type Task } from "./terms";

const t = words(
  {
    add: "New task",
    edit: "Edit the task",
    create: "Add the task",
    save: "Save",
    title: "Title",
    key: "Key",
    keyHint: "A short name that agents claim it by. It cannot be changed.",
    description: "Description",
    project: "Project",
    impact: "What it will touch",
    risk: "Risk",
    unrated: "Not rated",
  },
  {
    add: "新建任务",
    edit: "编辑任务",
    create: "添加任务",
    save: "保存",
    title: "标题",
    key: "标识",
    keyHint: "智能体认领任务时使用的简称，之后不能更改。",
    description: "描述",
    project: "项目",
    impact: "影响范围",
    risk: "风险",
    unrated: "未评级",
  },
);

const KEY_WORDS = 4;
const KEY_LETTERS = 40;

const keyFor = (title: string) =>
  [...(title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, KEY_WORDS).join("-")]
    .slice(0, KEY_LETTERS)
    .join("");

interface Props {
  /** Without it, a new one is added. */
  task?: Task;
  onSaved?(task: Task): void;
  onClose(): void;
}

type TextName = "key" | "title" | "description" | "project" | "impact";

export function TaskForm({ task, onSaved, onClose }: Props) {
  // Only what was typed is sent, so that an agent's change to another field stays.
  const [typed, setTyped] = useState<Partial<Record<TextName, string>> & { riskLevel?: Level }>({});
  const key = task?.key ?? typed.key ?? keyFor(typed.title ?? "");
  const field = (name: TextName) => ({
    label: t[name],
    value: typed[name] ?? task?.[name] ?? "",
    // The board cannot unset a field.
    required: Boolean(task?.[name]),
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  const levels = Object.entries(riskNames) as [Level | "", string][];
  return (
    <FormDialog
      title={task ? t.edit : t.add}
      submit={task ? t.save : t.create}
      needs="change"
      onSubmit={() => tb.board.task.define({ ...typed, key, onlyNew: !task }).then(onSaved)}
      onClose={onClose}
    >
      <TextField {...field("title")} />
      {!task && <TextField {...field("key")} value={key} hint={t.keyHint} required />}
      <TextArea {...field("description")} />
      <TextField {...field("project")} />
      <TextField {...field("impact")} />
      <SelectField
        label={t.risk}
        value={typed.riskLevel ?? task?.riskLevel ?? ""}
        options={task?.riskLevel ? levels : [["", t.unrated], ...levels]}
        onChange={(level) => setTyped({ ...typed, riskLevel: level || undefined })}
      />
    </FormDialog>
  );
}
