import { useMutation } from "@tanstack/react-query";
import { KeyRound, Lock, Pencil, Server, Trash2 } from "lucide-react";
import { useState } from "react";
import { post } from "../../api/http";
import { useMay } from "../../api/me";
import { counted, formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { ConfirmButton } from "../../ui/Form";
import { Failure, Loaded } from "../../ui/Loaded";
import { Facts } from "../../ui/Page";
import { Frame, NewButton } from "./Frame";
import { modelsOf, type Provider, useProviders } from "./provider";
import { ProviderForm } from "./ProviderForm";

const t = words(
  {
    fresh: "New provider",
    none: "No providers yet",
    how: "A provider is a server of OpenAI's chat API, such as OpenAI, Ollama, llama.cpp or vLLM. Agents need one to run. Choose New provider.",
    locked: "Providers are the operator's",
    why: "They hold keys and budgets for every project. To see them, open the sign-in link that `witmoot serve` printed.",
    address: "Address",
    key: "Key",
    noKey: "None",
    today: "Today",
    perDay: "Daily budget",
    perRun: "Budget for a run",
    used: (tokens: number, calls: number) => `${counted(tokens, "token")} in ${counted(calls, "call")}`,
    test: "Test",
    answers: (models: number) => `It answers, and offers ${counted(models, "model")}`,
    edit: (name: string) => `Edit ${name}`,
    remove: (name: string) => `Remove ${name}`,
    lost: "Agents that use it will fail, in every project. Its key stays stored until you run: witmoot secret remove NAME",
  },
  {
    fresh: "新建提供方",
    none: "还没有提供方",
    how: "提供方是兼容 OpenAI 对话接口的服务，如 OpenAI、Ollama、llama.cpp 或 vLLM。智能体需要它才能运行。请点击“新建提供方”。",
    locked: "提供方由管理员管理",
    why: "其中保存着所有项目的密钥和预算。如需查看，请打开 `witmoot serve` 输出的登录链接。",
    address: "地址",
    key: "密钥",
    noKey: "无",
    today: "今日用量",
    perDay: "每日预算",
    perRun: "单次运行预算",
    used: (tokens, calls) => `${formatNumber(calls)} 次调用，${formatNumber(tokens)} 个词元`,
    test: "测试",
    answers: (models) => `连接正常，提供 ${formatNumber(models)} 个模型`,
    edit: (name) => `编辑 ${name}`,
    remove: (name) => `移除 ${name}`,
    lost: "所有项目中用到它的智能体都将无法运行。其密钥会保留，直到你运行：witmoot secret remove NAME",
  },
);

export function Providers() {
  const [providers, isOperator] = [useProviders(), useMay("operate")];
  const add = (
    <NewButton label={t.fresh} needs="operate">
      {(close) => <ProviderForm onClose={close} />}
    </NewButton>
  );
  return (
    <Frame tab="/agents/providers" actions={add}>
      {isOperator ? (
        <Loaded read={providers}>
          {(all) =>
            all.length === 0 ? (
              <Empty icon={Server} title={t.none}>
                {t.how}
              </Empty>
            ) : (
              <div className="grid agents-providers">
                {all.map((provider) => (
                  <Card key={provider.name} provider={provider} />
                ))}
              </div>
            )
          }
        </Loaded>
      ) : (
        <Empty icon={Lock} title={t.locked}>
          {t.why}
        </Empty>
      )}
    </Frame>
  );
}

function Card({ provider }: { provider: Provider }) {
  const { name, baseUrl, keySecret, tokensPerDay, tokensPerRun, today } = provider;
  const [isEditing, setEditing] = useState(false);
  const [test, used] = [useMutation({ mutationFn: () => modelsOf(name) }), today.promptTokens + today.completionTokens];
  return (
    <section className="card" aria-label={name}>
      <div className="row">
        <Server aria-hidden />
        <h2 className="grow truncate">{name}</h2>
        <Button busy={test.isPending} onClick={() => test.mutate()}>
          {t.test}
        </Button>
        <IconButton icon={Pencil} label={t.edit(name)} onClick={() => (test.reset(), setEditing(true))} />
        <ConfirmButton
          icon={Trash2}
          label={t.remove(name)}
          question={t.lost}
          onConfirm={() => post("/api/providers/remove", { name })}
        />
      </div>
      <Facts
        facts={[
          [t.address, <code>{baseUrl}</code>],
          [t.key, keySecret ? <Badge icon={KeyRound}>{keySecret}</Badge> : t.noKey],
          [t.today, t.used(used, today.calls)],
          [
            t.perDay,
            tokensPerDay && (
              <span className="row">
                {formatNumber(tokensPerDay)}
                <progress className="grow" aria-label={t.today} value={used} max={tokensPerDay} />
              </span>
            ),
          ],
          [t.perRun, tokensPerRun && formatNumber(tokensPerRun)],
        ]}
      />
      {test.error && <Failure error={test.error} />}
      {test.data && (
        <div className="notice" data-tone="success" role="status">
          <details className="grow" open={test.data.length <= 8}>
            <summary>{t.answers(test.data.length)}</summary>
            <p className="plain-text mono">{test.data.map((model) => `${name}:${model}`).join("\n")}</p>
          </details>
        </div>
      )}
      {isEditing && <ProviderForm provider={provider} onClose={() => setEditing(false)} />}
    </section>
  );
}
