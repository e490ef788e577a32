import { Cable, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useAction } from "../../api/action";
import { path, post } from "../../api/http";
import { useRoute } from "../../api/reads";
import { counted, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { ConfirmButton } from "../../ui/Form";
import { Failure, Loaded } from "../../ui/Loaded";
import { toast } from "../../ui/Toasts";
import { AddUpstream } from "./AddUpstream";
import { CatalogPage, SYSTEM } from "./CatalogPage";

const t = words(
  {
    about: "Other MCP servers, whose tools are in the catalog. They run outside the sandbox.",
    add: "Add a server",
    none: "No upstream servers",
    next: "Add an MCP server, and scripts can call its tools as `tb.mcp.NAME.tool`.",
    states: {
      idle: "Starts on first use",
      starting: "Starting",
      connected: "Connected",
      failed: "Failed",
      disabled: "Disabled",
    },
    tools: (count: number) => counted(count, "tool"),
    enable: "Enable",
    disable: "Disable",
    reconnect: "Reconnect",
    reconnected: "It answers, and its tools are up to date.",
    remove: "Remove",
    sure: (name: string) =>
      `Remove ${name}? Its tools leave the catalog, and the secrets that were made for it are deleted.`,
  },
  {
    about: "其他 MCP 服务器，其工具会列入目录。它们在沙箱之外运行。",
    add: "添加服务器",
    none: "还没有上游服务器",
    next: "添加 MCP 服务器后，脚本即可用 `tb.mcp.NAME.tool` 调用其工具。",
    states: { idle: "首次使用时启动", starting: "正在启动", connected: "已连接", failed: "失败", disabled: "已停用" },
    tools: (count) => `${count} 个工具`,
    enable: "启用",
    disable: "停用",
    reconnect: "重新连接",
    reconnected: "服务器有响应，工具列表已更新。",
    remove: "移除",
    sure: (name) => `要移除 ${name} 吗？其工具将从目录中消失，为它创建的密钥也会被删除。`,
  },
);

const TONES = {
  idle: "info",
  starting: "warning",
  connected: "success",
  failed: "danger",
  disabled: "neutral",
} as const;

interface Server {
  name: string;
  namespace: string;
  state: keyof typeof TONES;
  revision: string;
  tools: string[];
  /** These are the operator's to see. */
  failure: string | null;
  definition: { command: string[]; url: string | null } | null;
}

export function Upstreams() {
  const servers = useRoute<Server[]>("/api/upstreams", SYSTEM);
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button kind="primary" icon={Plus} needs="operate" onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  );
  return (
    <CatalogPage tab="/upstream" about={t.about} actions={add}>
      <Loaded read={servers}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Cable} title={t.none}>
              {t.next}
            </Empty>
          ) : (
            all.map((server) => <ServerCard key={server.name} server={server} />)
          )
        }
      </Loaded>
      {isAdding && <AddUpstream title={t.add} onClose={() => setAdding(false)} />}
    </CatalogPage>
  );
}

function ServerCard({ server: { name, namespace, state, revision, tools, failure, definition } }: { server: Server }) {
  const act = (action: string) => post(path`/api/upstreams/${name}/${action}`);
  const toggle = useAction(() => act(state === "disabled" ? "enable" : "disable"));
  const reconnect = useAction(() => act("reconnect").then(() => toast(t.reconnected)));
  return (
    <article className="card" aria-label={name}>
      <div className="row wrap">
        <h2>{name}</h2>
        <Badge tone={TONES[state]}>{t.states[state]}</Badge>
        <span className="grow" />
        {state !== "disabled" && (
          <Button icon={RefreshCw} needs="operate" busy={reconnect.isPending} onClick={() => reconnect.mutate()}>
            {t.reconnect}
          </Button>
        )}
        <Button needs="operate" busy={toggle.isPending} onClick={() => toggle.mutate()}>
          {state === "disabled" ? t.enable : t.disable}
        </Button>
        <ConfirmButton
          icon={Trash2}
          needs="operate"
          label={t.remove}
          question={t.sure(name)}
          onConfirm={() => act("remove")}
        />
      </div>
      {definition && <code className="muted plain-text">{definition.url ?? definition.command.join(" ")}</code>}
      {failure && <Failure error={{ message: failure }} />}
      <p className="muted clamp">
        <Link href={path`/catalog?plugin=mcp&q=${namespace}`}>{t.tools(tools.length)}</Link> · MCP {revision} ·{" "}
        {tools.join(", ")}
      </p>
    </article>
  );
}
