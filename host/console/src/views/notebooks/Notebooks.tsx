import { NotebookPen, Plus, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useAction } from "../../api/action";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Checkbox, SelectField, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { toast } from "../../ui/Toasts";
import { textOf } from "./files";
import { cellCount, LANGUAGES, Notebook } from "./Notebook";
import "./notebooks.css";

const t = words(
  {
    title: "Notebooks",
    add: "New notebook",
    create: "Create",
    name: "Title",
    language: "Language",
    template: "Start with prompts for learning a topic",
    import: "Import",
    importHint: "A Srcbook .src.md file",
    tooLarge: "That file is too large. A notebook holds 2 MiB.",
    notText: "That file is not text in UTF-8 or UTF-16.",
    empty: "No notebooks yet",
    howTo:
      "A notebook keeps notes and runnable code together, and agents can work in it with you. Create or import one.",
  },
  {
    title: "笔记本",
    add: "新建笔记本",
    create: "创建",
    name: "标题",
    language: "语言",
    template: "以学习某个主题的提示开始",
    import: "导入",
    importHint: "Srcbook 的 .src.md 文件",
    tooLarge: "文件太大。一个笔记本最多容纳 2 MiB。",
    notText: "这个文件不是 UTF-8 或 UTF-16 文本。",
    empty: "还没有笔记本",
    howTo: "笔记本把笔记和可运行的代码放在一起，智能体也可以和你一起编辑。新建或导入一个吧。",
  },
);

/** Well over what a notebook holds, even in UTF-16. */
const MOST_FILE_BYTES = 8 << 20;

export default function Notebooks({ parts: [id] }: PageProps) {
  return id ? <Notebook key={id} notebookId={id} /> : <Shelf />;
}

function Shelf() {
  const read = usePages(tb.notebook.document.list, { limit: 48 }, nextPage);
  const [[, navigate], chooser] = [useLocation(), useRef<HTMLInputElement>(null)];
  const [isAdding, setAdding] = useState(false);
  const open = ({ id }: { id: string }) => navigate(path`/notebooks/${id}`);
  const importing = useAction(async (file: File) => {
    if (file.size > MOST_FILE_BYTES) throw new Error(t.tooLarge);
    const content = await textOf(file).catch(() => Promise.reject(new Error(t.notText)));
    const { notebook, warnings } = await tb.notebook.document.load({ content });
    if (warnings.length > 0) toast(warnings.slice(0, 5).join("\n") + (warnings.length > 5 ? "\n…" : ""), "danger");
    open(notebook);
  });
  return (
    <Page
      title={t.title}
      actions={
        <>
          <input
            ref={chooser}
            type="file"
            accept=".md"
            hidden
            onChange={({ target }) => {
              if (target.files?.[0]) importing.mutate(target.files[0]);
              target.value = "";
            }}
          />
          <Button
            icon={Upload}
            title={t.importHint}
            needs="change"
            busy={importing.isPending}
            onClick={() => chooser.current?.click()}
          >
            {t.import}
          </Button>
          <Button kind="primary" icon={Plus} needs="change" onClick={() => setAdding(true)}>
            {t.add}
          </Button>
        </>
      }
    >
      <Loaded read={read}>
        {({ pages }) =>
          pages[0]?.notebooks.length ? (
            <div className="grid">
              {pages
                .flatMap((page) => page.notebooks)
                .map((notebook) => (
                  <Link key={notebook.id} href={path`/notebooks/${notebook.id}`} className="card">
                    <h2 className="clamp grow">{notebook.title}</h2>
                    <div className="row wrap muted">
                      <Badge tone={notebook.language === "typescript" ? "info" : "warning"}>
                        {LANGUAGES[notebook.language]}
                      </Badge>
                      <span className="grow">{cellCount(notebook.cellCount)}</span>
                      <Time at={notebook.updatedAt} />
                    </div>
                  </Link>
                ))}
            </div>
          ) : (
            <Empty icon={NotebookPen} title={t.empty}>
              {t.howTo}
            </Empty>
          )
        }
      </Loaded>
      <More pages={read} />
      {isAdding && <NewNotebook onCreated={open} onClose={() => setAdding(false)} />}
    </Page>
  );
}

function NewNotebook({ onCreated, onClose }: { onCreated(notebook: { id: string }): void; onClose(): void }) {
  const [[title, setTitle], [hasPrompts, setHasPrompts]] = [useState(""), useState(false)];
  const [language, setLanguage] = useState<keyof typeof LANGUAGES>("javascript");
  const create = () =>
    tb.notebook.document
      .create({ title, language, template: hasPrompts ? "sequential-feynman" : null })
      .then(onCreated);
  return (
    <FormDialog title={t.add} submit={t.create} needs="change" onSubmit={create} onClose={onClose}>
      <TextField label={t.name} value={title} onChange={setTitle} required />
      <SelectField
        label={t.language}
        value={language}
        options={Object.entries(LANGUAGES) as [typeof language, string][]}
        onChange={setLanguage}
      />
      <Checkbox label={t.template} value={hasPrompts} onChange={setHasPrompts} />
    </FormDialog>
  );
}
