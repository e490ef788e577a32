import { Check, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { path, post } from "../../api/http";
import { useRoute } from "../../api/reads";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Code } from "../../ui/Code";
import { TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { Facts } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { toast } from "../../ui/Toasts";
import type { Tone } from "../../ui/tone";
import { layOut } from "./layOut";
import type { Request, State } from "./requests";

const t = words(
  {
    states: { pending: "Pending", approved: "Approved", denied: "Denied", used: "Used", expired: "Expired" },
    verdicts: { approve: "Approve", deny: "Deny" },
    questions: {
      approve: (caller: string) => `${caller} may then make exactly this call, once.`,
      deny: (caller: string) => `${caller} is refused this call, and told your reason.`,
    },
    askedBy: "Asked by",
    claimed: "Name not verified",
    persona: "Speaking as",
    project: "Project",
    via: "Called from",
    asked: "Asked",
    expires: "Expires",
    decided: "Decided",
    used: "Used",
    reason: "Reason",
    optional: "Optional. It goes on the ledger.",
    redacted: "The arguments have been redacted.",
    whole: "Show the rest of the arguments",
  },
  {
    states: { pending: "待审批", approved: "已批准", denied: "已拒绝", used: "已使用", expired: "已过期" },
    verdicts: { approve: "批准", deny: "拒绝" },
    questions: {
      approve: (caller) => `批准后，${caller} 可以按原样执行这次调用，仅限一次。`,
      deny: (caller) => `${caller} 的这次调用将被拒绝，并会看到你的理由。`,
    },
    askedBy: "申请者",
    claimed: "身份未经验证",
    persona: "所用角色",
    project: "项目",
    via: "调用来源",
    asked: "申请时间",
    expires: "过期时间",
    decided: "审批",
    used: "使用时间",
    reason: "理由",
    optional: "可不填。理由会记入账本。",
    redacted: "参数已被抹除。",
    whole: "显示其余参数",
  },
);

const TONES: Record<State, Tone> = {
  pending: "warning",
  approved: "info",
  denied: "danger",
  used: "success",
  expired: "neutral",
};

type Verdict = "approve" | "deny";

export function RequestCard({ request }: { request: Request }) {
  const { id, state, operation, decidedBy, decidedAt, usedAt } = request;
  const [verdict, setVerdict] = useState<Verdict>();
  const isOpen = state !== "used" && state !== "expired" && request.arguments !== null;
  return (
    <article className="card approvals-request" aria-label={`${operation} ${id}`}>
      <header className="row wrap">
        <h2 className="mono plain-text">{operation}</h2>
        <Badge tone={TONES[state]}>{t.states[state]}</Badge>
        <code className="muted grow">{id}</code>
        <div className="row">
          {isOpen && state !== "denied" && (
            <Button icon={X} needs="operate" onClick={() => setVerdict("deny")}>
              {t.verdicts.deny}
            </Button>
          )}
          {isOpen && state !== "approved" && (
            <Button
              kind={state === "pending" ? "primary" : "plain"}
              icon={Check}
              needs="operate"
              onClick={() => setVerdict("approve")}
            >
              {t.verdicts.approve}
            </Button>
          )}
        </div>
      </header>
      <Facts
        facts={[
          [t.askedBy, <Asker key="asker" request={request} />],
          [t.persona, request.persona && <Persona name={request.persona} via={request.via} />],
          [t.project, request.project],
          [t.via, request.via.join(" › ")],
          [t.asked, <Time key="asked" at={request.askedAt} />],
          [
            t.decided,
            decidedBy && decidedAt && (
              <span className="row wrap">
                <Who name={decidedBy} /> <Time at={decidedAt} />
              </span>
            ),
          ],
          [t.reason, request.reason],
          usedAt ? [t.used, <Time key="used" at={usedAt} />] : [t.expires, <Time key="ends" at={request.expiresAt} />],
        ]}
      />
      <Arguments request={request} />
      {verdict && <Decision request={request} verdict={verdict} onClose={() => setVerdict(undefined)} />}
    </article>
  );
}

function Asker({ request }: { request: Request }) {
  return (
    <span className="row wrap">
      <Who name={request.caller} />
      {!request.authenticated && <Badge>{t.claimed}</Badge>}
    </span>
  );
}

/** A resident agent's persona is its id. */
function Persona({ name, via }: { name: string; via: string[] }) {
  return via.some((step) => step.startsWith("agent.")) ? <Link href={path`/agents/${name}`}>{name}</Link> : name;
}

/** A listing has only the start of long arguments. */
function Arguments({ request, isWhole }: { request: Request; isWhole?: boolean }) {
  const [wantsRest, setWantsRest] = useState(isWhole);
  const readsRest = request.truncated && wantsRest;
  const whole = useRoute<Request>(readsRest ? path`/api/approvals/${request.id}` : null);
  if (request.arguments === null) return <p className="muted">{t.redacted}</p>;
  if (readsRest) return <Loaded read={whole}>{(all) => <Code>{layOut(all.arguments ?? "")}</Code>}</Loaded>;
  return (
    <div className="stack tight">
      <Code>{layOut(request.arguments)}</Code>
      {request.truncated && <Button onClick={() => setWantsRest(true)}>{t.whole}</Button>}
    </div>
  );
}

/** A dialog, since the list moves under the pointer as others ask and decide. */
function Decision({ request, verdict, onClose }: { request: Request; verdict: Verdict; onClose(): void }) {
  const [reason, setReason] = useState("");
  async function decide() {
    const { state } = await post<Request>(path`/api/approvals/${request.id}/${verdict}`, { reason });
    toast(`${request.operation}: ${t.states[state]}`);
  }
  return (
    <FormDialog
      title={`${t.verdicts[verdict]} ${request.operation}`}
      submit={t.verdicts[verdict]}
      kind={verdict === "deny" ? "danger" : "primary"}
      onSubmit={decide}
      onClose={onClose}
    >
      <p className="plain-text">{t.questions[verdict](request.caller)}</p>
      <Arguments request={request} isWhole />
      <TextField label={t.reason} hint={t.optional} value={reason} onChange={setReason} />
    </FormDialog>
  );
}
