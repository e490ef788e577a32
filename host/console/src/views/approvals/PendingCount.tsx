import { useMe } from "../../api/me";
import { useRoute } from "../../api/reads";
import { formatNumber, words } from "../../language";
import { Badge } from "../../ui/Badge";
import { LIVE } from "./requests";

const title = words("Waiting for your decision", "等待你的决定");

export function PendingCount() {
  const { data: count } = useRoute<number>(useMe().isOperator ? "/api/approvals/count" : null, LIVE);
  return count ? (
    <Badge tone="warning" title={title}>
      {formatNumber(count)}
    </Badge>
  ) : null;
}
