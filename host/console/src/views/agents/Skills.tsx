import { BookMarked, FileText, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";
import { words } from "../../language";
import { IconButton } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { Empty } from "../../ui/Empty";
import { TextArea, TextField } from "../../ui/Field";
import { ConfirmButton, FormDialog } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Panel } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { Fold } from "./Fold";
import { Frame, NewButton } from "./Frame";
import { changing } from "./reads";

const t = words(
  {
    fresh: "New skill",
    none: "No skills yet",
    how: "A skill is instructions that an agent loads when it needs them. Write one here, or add a folder that has a `SKILL.md`. Then tick it in the agent's settings.",
    edit: "Edit the skill",
    remove: "Delete the skill",
    lost: "The skill and its files are deleted for good.",
    save: "Save",
    name: "Name",
    nameHint: "Letters, digits, - and _. It replaces a skill of the same name.",
    description: "When to use it",
    text: "Instructions",
    textHint: "Markdown. You can paste a whole SKILL.md: its front matter gives the name and description.",
  },
  {
    fresh: "新建技能",
    none: "还没有技能",
    how: "技能是智能体在需要时加载的指令。可以在这里编写，也可以添加含有 `SKILL.md` 的文件夹，然后在智能体的设置中勾选。",
    edit: "编辑技能",
    remove: "删除技能",
    lost: "该技能及其文件将被永久删除。",
    save: "保存",
    name: "名称",
    nameHint: "字母、数字、- 和 _。同名技能会被替换。",
    description: "何时使用",
    text: "指令",
    textHint: "Markdown 格式。可以粘贴整个 SKILL.md，名称和描述取自其文件头。",
  },
);

export function Skills({ name }: { name?: string }) {
  const pages = usePages(tb.agent.skill.list, {}, nextPage, changing("skills"));
  const skills = pages.data?.pages.flatMap((page) => page.skills) ?? [];
  return (
    <Frame
      tab="/agents/skills"
      actions={<NewButton label={t.fresh}>{(close) => <SkillForm onClose={close} />}</NewButton>}
      panel={name && <Skill key={name} name={name} />}
    >
      <Loaded read={pages}>
        {() =>
          skills.length === 0 ? (
            <Empty icon={BookMarked} title={t.none} command="witmoot skill add FOLDER">
              {t.how}
            </Empty>
          ) : (
            <div className="grid">
              {skills.map((skill) => (
                <Link
                  key={skill.name}
                  href={path`/agents/skills/${skill.name}`}
                  className="card"
                  aria-current={skill.name === name}
                >
                  <div className="row">
                    <BookMarked aria-hidden />
                    <h2 className="grow truncate">{skill.name}</h2>
                    <small>
                      <Time at={skill.updatedAt} />
                    </small>
                  </div>
                  <p className="clamp muted">{skill.description}</p>
                </Link>
              ))}
            </div>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Frame>
  );
}

function Skill({ name }: { name: string }) {
  const [[, navigate], read] = [useLocation(), useRead(tb.agent.skill.get, { name }, changing("skills"))];
  const [isEditing, setEditing] = useState(false);
  const close = () => navigate("/agents/skills");
  const actions = (
    <>
      <IconButton icon={Pencil} label={t.edit} needs="change" disabled={!read.data} onClick={() => setEditing(true)} />
      <ConfirmButton
        icon={Trash2}
        label={t.remove}
        question={t.lost}
        onConfirm={() => tb.agent.skill.remove({ name }).then(close)}
      />
    </>
  );
  return (
    <Panel title={name} actions={actions} onClose={close}>
      <Loaded read={read}>
        {(content) => (
          <>
            <p className="muted">{content.skill.description}</p>
            <Markdown>{content.text}</Markdown>
            {content.skill.files.map((file) => (
              <Fold key={file} icon={FileText} title={file}>
                <SkillFile name={name} file={file} />
              </Fold>
            ))}
            {isEditing && <SkillForm content={content} onClose={() => setEditing(false)} />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function SkillFile(wanted: { name: string; file: string }) {
  return (
    <Loaded read={useRead(tb.agent.skill.get, wanted, changing("skills"))}>{({ text }) => <Code>{text}</Code>}</Loaded>
  );
}

function SkillForm({ content, onClose }: { content?: Result<typeof tb.agent.skill.get>; onClose(): void }) {
  const [, navigate] = useLocation();
  const [name, setName] = useState(content?.skill.name ?? "");
  const [description, setDescription] = useState(content?.skill.description ?? "");
  const [text, setText] = useState(content?.text ?? "");

  async function save() {
    // Adding replaces the whole skill, so its files are given again.
    const files = [];
    for (const file of content?.skill.files ?? [])
      files.push({ path: file, text: (await tb.agent.skill.get({ name, file })).text });
    const added = await tb.agent.skill.add({ name, description, text, files });
    navigate(path`/agents/skills/${added.name}`);
  }

  return (
    <FormDialog wide title={content ? t.edit : t.fresh} submit={t.save} onSubmit={save} onClose={onClose}>
      {!content && <TextField label={t.name} hint={t.nameHint} value={name} onChange={setName} />}
      <TextField label={t.description} value={description} onChange={setDescription} />
      <TextArea label={t.text} hint={t.textHint} rows={12} required value={text} onChange={setText} />
    </FormDialog>
  );
}
