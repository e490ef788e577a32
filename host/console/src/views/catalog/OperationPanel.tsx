import { Play } from "lucide-react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { useRoute } from "../../api/reads";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { Loaded } from "../../ui/Loaded";
import { Facts, Panel, Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { draft } from "./draft";
import { Fields } from "./Fields";
import { exampleOf, type Schema } from "./schema";

const t = words(
  {
    kinds: { read: "reads", write: "writes", waits: "waits" },
    plugin: "Plugin",
    kind: "Kind",
    role: "Least role",
    tags: "Tags",
    takes: "Takes",
    gives: "Gives",
    try: "Try it",
  },
  {
    kinds: { read: "读取", write: "写入", waits: "等待" },
    plugin: "插件",
    kind: "类型",
    role: "最低角色",
    tags: "标签",
    takes: "参数",
    gives: "返回",
    try: "试一试",
  },
);

const TONES = { read: "neutral", write: "info", waits: "warning" } as const;
export type Kind = keyof typeof TONES;

interface Operation {
  description: string;
  plugin: string;
  kind: Kind;
  role: string;
  tags: string[];
  typescript: string;
  inputSchema: Schema;
  outputSchema: Schema;
}

export const KindBadge = ({ kind }: { kind: Kind }) => <Badge tone={TONES[kind]}>{t.kinds[kind]}</Badge>;

export function OperationPanel({ name, back }: { name: string; back: string }) {
  const [, navigate] = useLocation();
  const read = useRoute<Operation>(path`/api/catalog/${name}`);

  function tryIt(input: Schema) {
    draft.code = `return await tb.${name}(${JSON.stringify(exampleOf(input), null, 2)});\n`;
    navigate("/catalog/playground");
  }

  const button = (
    <Button icon={Play} disabled={!read.data} onClick={() => read.data && tryIt(read.data.inputSchema)}>
      {t.try}
    </Button>
  );
  return (
    <Panel title={name} actions={button} onClose={() => navigate(back)}>
      <Loaded read={read}>
        {(operation) => (
          <>
            <Prose>{operation.description.replaceAll("\n", " ")}</Prose>
            <Facts
              facts={[
                [t.plugin, <Link href={path`/catalog/plugins/${operation.plugin}`}>{operation.plugin}</Link>],
                [t.kind, <KindBadge kind={operation.kind} />],
                [t.role, operation.role],
                [t.tags, operation.tags.join(", ")],
              ]}
            />
            <Section title={t.takes}>
              <Fields schema={operation.inputSchema} />
            </Section>
            <Section title={t.gives}>
              <Fields schema={operation.outputSchema} />
            </Section>
            <details>
              <summary>TypeScript</summary>
              <Code>{operation.typescript}</Code>
            </details>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
