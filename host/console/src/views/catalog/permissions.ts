import { words } from "../../language";
import { type Plugin, SWITCHES } from "./plugin";

const t = words(
  {
    read: "Read files",
    write: "Change files",
    secret: "Use a secret",
    reach: "Reach",
    anywhere: "any public address",
    ceiling: "Reach, by the ceiling",
    privateNetwork: "Follow names to private addresses",
    command: "Run commands",
    model: "Ask language models",
    catalog: "Call what its caller may",
    shared: "Share records across projects",
    git: "Use git",
    signing: "Sign with its keys",
    embed: "Embed text",
    jobs: "Work in the background",
    upstream: "Call upstream servers",
    erase: "Erase its records",
  },
  {
    read: "读取文件",
    write: "修改文件",
    secret: "使用密钥",
    reach: "访问",
    anywhere: "任意公网地址",
    ceiling: "访问（总上限）",
    privateNetwork: "解析到内网地址",
    command: "运行命令",
    model: "调用语言模型",
    catalog: "调用其调用者可用的操作",
    shared: "跨项目共享记录",
    git: "使用 git",
    signing: "用其密钥签名",
    embed: "生成文本向量",
    jobs: "在后台工作",
    upstream: "调用上游服务器",
    erase: "抹除自己的记录",
  },
);

export interface Permission {
  what: string;
  detail?: string;
  isGranted: boolean;
}

/** What a plugin asks for, and whether it has each. */
export function permissionsOf({ asks, grants }: Plugin): Permission[] {
  if (!asks || !grants) return [];
  const all: Permission[] = [];
  const add = (what: string, isGranted: boolean, detail?: string) => all.push({ what, isGranted, detail });
  const within = [...(grants.paths ?? []), ...(grants.sandbox === "unrestricted" ? [] : [grants.sandbox])].join(", ");
  if (asks.files) add(t.read, grants.files !== null, within);
  if (asks.files === "read-write") add(t.write, grants.files === "read-write", within);
  asks.secrets?.forEach((name) => add(t.secret, grants.secrets.includes(name), name));
  if (asks.network) {
    const shown = (origins: string) => (origins === "*" ? t.anywhere : origins);
    // Asking for every origin grants none.
    if (asks.network.includes("*") && !grants.network.some(([origins]) => origins === "*"))
      add(t.reach, false, t.anywhere);
    grants.network.forEach(([origins, isAllowed]) => add(t.reach, isAllowed, shown(origins)));
    grants.ceiling.forEach(([origins, isAllowed]) => add(t.ceiling, isAllowed, shown(origins)));
    if (grants.privateNetwork) add(t.privateNetwork, true);
  }
  SWITCHES.filter((name) => asks[name]).forEach((name) => add(t[name], grants[name] ?? true));
  return all;
}
