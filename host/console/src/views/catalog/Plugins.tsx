import { Ban, Check, Package, ShieldAlert, ShieldCheck } from "lucide-react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { useRoute } from "../../api/reads";
import { counted, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Failure, Loaded } from "../../ui/Loaded";
import { Facts, Panel, Section } from "../../ui/Page";
import { Prose } from "../../ui/Prose";
import { Time } from "../../ui/Time";
import { CatalogPage, SYSTEM } from "./CatalogPage";
import { permissionsOf } from "./permissions";
import type { Plugin } from "./plugin";

const t = words(
  {
    about: "Each runs in WebAssembly, with only what it was granted",
    signatures: {
      builtIn: "Built in",
      trusted: "Signed",
      unsigned: "Unsigned",
      untrusted: "Unknown key",
      revoked: "Revoked key",
    },
    halted: "Cannot run",
    operations: (count: number) => counted(count, "operation"),
    denied: (count: number) => counted(count, "denial"),
    version: "Version",
    publisher: "Publisher",
    signature: "Signature",
    key: "Key",
    digest: "Digest",
    offers: "Offers",
    collections: "Collections",
    imports: "Imports",
    permissions: "Permissions",
    granted: "Granted",
    withheld: "Withheld",
    needsNothing: "It can reach nothing outside its own records.",
    howToGrant: (name: string) =>
      `Change these with \`witmoot plugin grant ${name}\` and \`witmoot plugin deny ${name}\`.`,
    denials: "Recent denials",
    noDenials: "Nothing has been refused in this project lately.",
  },
  {
    about: "每个插件都在 WebAssembly 中运行，只拥有被授予的权限",
    signatures: {
      builtIn: "内置",
      trusted: "已签名",
      unsigned: "未签名",
      untrusted: "未知密钥",
      revoked: "密钥已吊销",
    },
    halted: "无法运行",
    operations: (count) => `${count} 个操作`,
    denied: (count) => `${count} 次拒绝`,
    version: "版本",
    publisher: "发布者",
    signature: "签名",
    key: "密钥",
    digest: "摘要",
    offers: "提供",
    collections: "集合",
    imports: "导入",
    permissions: "权限",
    granted: "已授予",
    withheld: "未授予",
    needsNothing: "除自己的记录外，它无法访问任何东西。",
    howToGrant: (name) => `可用 \`witmoot plugin grant ${name}\` 和 \`witmoot plugin deny ${name}\` 更改。`,
    denials: "最近的拒绝",
    noDenials: "本项目最近没有被拒绝的请求。",
  },
);

const SIGNATURES = {
  builtIn: { tone: "neutral", icon: Package },
  trusted: { tone: "success", icon: ShieldCheck },
  unsigned: { tone: "warning", icon: ShieldAlert },
  untrusted: { tone: "danger", icon: ShieldAlert },
  revoked: { tone: "danger", icon: ShieldAlert },
} as const;

const Signature = ({ of: { signature } }: { of: Plugin }) => (
  <Badge {...SIGNATURES[signature]}>{t.signatures[signature]}</Badge>
);

const installedFirst = (a: Plugin, b: Plugin) => Number(a.signature === "builtIn") - Number(b.signature === "builtIn");

export function Plugins({ selected }: { selected?: string }) {
  const plugins = useRoute<Plugin[]>("/api/plugins", SYSTEM);
  const open = plugins.data?.find(({ name }) => name === selected);
  return (
    <CatalogPage tab="/plugins" about={t.about} panel={open && <PluginPanel plugin={open} />}>
      <Loaded read={plugins}>
        {(all) => (
          <div className="grid">
            {all.toSorted(installedFirst).map((plugin) => (
              <Link
                key={plugin.name}
                href={path`/catalog/plugins/${plugin.name}`}
                className="card"
                aria-current={plugin === open}
              >
                <div className="row">
                  <h2 className="truncate">{plugin.name}</h2>
                  <small className="grow truncate">{plugin.publisher}</small>
                  <Signature of={plugin} />
                </div>
                <p className="muted clamp">{plugin.description}</p>
                <div className="row wrap catalog-card-end">
                  <small>{t.operations(plugin.operations)}</small>
                  {plugin.problem && <Badge tone="danger">{t.halted}</Badge>}
                  {plugin.denials.length > 0 && <Badge tone="warning">{t.denied(plugin.denials.length)}</Badge>}
                </div>
              </Link>
            ))}
          </div>
        )}
      </Loaded>
    </CatalogPage>
  );
}

function PluginPanel({ plugin }: { plugin: Plugin }) {
  const [, navigate] = useLocation();
  const permissions = permissionsOf(plugin);
  return (
    <Panel title={plugin.name} onClose={() => navigate("/catalog/plugins")}>
      <p>{plugin.description}</p>
      {plugin.problem && <Failure error={{ message: plugin.problem }} />}
      <Facts
        facts={[
          [t.version, plugin.version],
          [t.publisher, plugin.publisher],
          [t.signature, <Signature of={plugin} />],
          [t.key, plugin.signer && <code>{plugin.signer}</code>],
          [t.digest, <code>{plugin.digest}</code>],
          [t.offers, <Link href={path`/catalog?plugin=${plugin.name}`}>{t.operations(plugin.operations)}</Link>],
          [t.collections, plugin.collections?.join(", ")],
          [t.imports, plugin.imports?.join(", ")],
        ]}
      />
      <Section title={t.permissions}>
        <ul className="list">
          {permissions.map(({ what, detail, isGranted }, index) => (
            <li key={index} className="row">
              <span className="grow">
                {what} {detail && <code>{detail}</code>}
              </span>
              <Badge tone={isGranted ? "success" : "neutral"} icon={isGranted ? Check : Ban}>
                {isGranted ? t.granted : t.withheld}
              </Badge>
            </li>
          ))}
        </ul>
        <div className="muted">
          <Prose>{permissions.length > 0 ? t.howToGrant(plugin.name) : t.needsNothing}</Prose>
        </div>
      </Section>
      <Section title={t.denials}>
        {plugin.denials.length === 0 && <p className="muted">{t.noDenials}</p>}
        <ul className="list">
          {plugin.denials.map(({ time, identity, operation, reason }, index) => (
            <li key={index} className="stack tight">
              <div className="row muted">
                <code className="grow truncate">{operation}</code>
                <Who name={identity} />
                <Time at={time} />
              </div>
              <Prose>{reason}</Prose>
            </li>
          ))}
        </ul>
      </Section>
    </Panel>
  );
}
