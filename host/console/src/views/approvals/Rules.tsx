import { ShieldOff, Trash2 } from "lucide-react";
import { useState } from "react";
import { post } from "../../api/http";
import { useRoute } from "../../api/reads";
import { formatNumber, words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Empty } from "../../ui/Empty";
import { Checkbox, TextField } from "../../ui/Field";
import { ConfirmButton, FormDialog } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { LIVE, type Rule } from "./requests";

const t = words(
  {
    none: "No operation needs approval",
    advice: "Add a rule, and calls that match it wait here for a person.",
    operations: "Operations",
    whom: "For",
    lasts: "Requests last",
    everyone: "Every caller",
    exceptImports: "Except plugins' imports",
    holdsNothing: "Holds nothing",
    lift: "Lift the rule",
    liftQuestion: (pattern: string) => `Calls to ${pattern} will no longer wait because of this rule.`,
    add: "Add a rule",
    patternsHint: "Names or patterns, such as shell.run, mcp.github.*",
    token: "Token",
    tokenHint: "A token's name. Leave it empty for every caller.",
    lastsHint: "Such as 30m or 24h. A decision stands for as long again.",
  },
  {
    none: "没有需要审批的操作",
    advice: "添加规则后，匹配的调用会在这里等待人工审批。",
    operations: "操作",
    whom: "适用对象",
    lasts: "申请有效期",
    everyone: "所有调用者",
    exceptImports: "插件的导入调用除外",
    holdsNothing: "未匹配任何操作",
    lift: "撤销规则",
    liftQuestion: (pattern) => `对 ${pattern} 的调用将不再因这条规则而等待。`,
    add: "添加规则",
    patternsHint: "名称或模式，例如 shell.run, mcp.github.*",
    token: "令牌",
    tokenHint: "令牌的名称。留空则适用于所有调用者。",
    lastsHint: "例如 30m 或 24h。审批结果的有效期与此相同。",
  },
);

export const ADD_RULE = t.add;

const UNITS = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });

function duration(ms: number) {
  const [unit, size] = UNITS.find(([, size]) => ms % size === 0) ?? ["second", 1000];
  return formatNumber(ms / size, { style: "unit", unit, unitDisplay: "long" });
}

export function Rules() {
  return (
    <Loaded read={useRoute<Rule[]>("/api/approvals/rules", LIVE)}>
      {(rules) =>
        rules.length === 0 ? (
          <Empty icon={ShieldOff} title={t.none} command="witmoot approvals require shell.run">
            {t.advice}
          </Empty>
        ) : (
          <table className="approvals-rules">
            <thead>
              <tr>
                <th>{t.operations}</th>
                <th>{t.whom}</th>
                <th>{t.lasts}</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {rules.map((rule) => (
                <Row key={`${rule.pattern} ${rule.token}`} rule={rule} />
              ))}
            </tbody>
          </table>
        )
      }
    </Loaded>
  );
}

function Row({ rule: { pattern, token, lifetimeMs, exceptImports, warning } }: { rule: Rule }) {
  const lift = () => post("/api/approvals/rules/lift", { patterns: [pattern], token });
  return (
    <tr>
      <td>
        <div className="row wrap">
          <code className="plain-text">{pattern}</code>
          {exceptImports && <Badge>{t.exceptImports}</Badge>}
          {warning && <Badge tone="warning">{t.holdsNothing}</Badge>}
        </div>
        {warning && <div className="muted plain-text">{warning}</div>}
      </td>
      <td>{token === null ? t.everyone : <Who name={token} />}</td>
      <td>{duration(lifetimeMs)}</td>
      <td>
        <ConfirmButton
          icon={Trash2}
          label={t.lift}
          question={t.liftQuestion(pattern)}
          needs="operate"
          onConfirm={lift}
        />
      </td>
    </tr>
  );
}

export function NewRule({ onClose }: { onClose(): void }) {
  const [patterns, setPatterns] = useState("");
  const [token, setToken] = useState("");
  const [expires, setExpires] = useState("24h");
  const [exceptImports, setExceptImports] = useState(false);
  const add = () =>
    post("/api/approvals/rules", {
      patterns: patterns.split(/[\s,，]+/).filter(Boolean),
      token: token.trim() || null,
      expires: expires.trim(),
      exceptImports,
    });
  return (
    <FormDialog title={t.add} submit={t.add} needs="operate" onSubmit={add} onClose={onClose}>
      <TextField label={t.operations} hint={t.patternsHint} value={patterns} onChange={setPatterns} required />
      <TextField label={t.token} hint={t.tokenHint} value={token} onChange={setToken} />
      <TextField label={t.lasts} hint={t.lastsHint} value={expires} onChange={setExpires} required />
      <Checkbox label={t.exceptImports} value={exceptImports} onChange={setExceptImports} />
    </FormDialog>
  );
}
