import { Who } from "../../ui/Avatar";
import { Time } from "../../ui/Time";
import { type Card, RiskBadge } from "./terms";

export function Risks({ risks }: { risks: Card["risks"] }) {
  return (
    <ul className="list">
      {risks.map((risk) => (
        <li key={risk.id} className="stack tight">
          {risk.title}
          <div className="row wrap muted">
            <RiskBadge level={risk.severity} />
            <Who name={risk.agentId} />
            {risk.taskKey && <code className="truncate">{risk.taskKey}</code>}
            <Time at={risk.createdAt} />
          </div>
        </li>
      ))}
    </ul>
  );
}
