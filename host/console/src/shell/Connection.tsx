import { useConnection } from "../api/ledger";
import { words } from "../language";

const t = words(
  {
    connecting: "Connecting",
    live: "Live",
    lost: "Reconnecting",
    notice: "The server cannot be reached. This page will catch up by itself when it is back.",
  },
  { connecting: "正在连接", live: "实时", lost: "正在重连", notice: "无法连接服务器。恢复后本页会自动补齐。" },
);

export function ConnectionLight() {
  const connection = useConnection();
  return (
    <span className="connection" data-state={connection} role="status">
      {t[connection]}
    </span>
  );
}

export function ConnectionNotice() {
  return useConnection() === "lost" && <p className="connection-notice">{t.notice}</p>;
}
