import { useConnection } from "../api/ledger";
import { useMe } from "../api/me";
import { words } from "../language";
import { recall } from "../preferences";
import { Button } from "../ui/Button";
import { signOut } from "./token";

const t = words(
  {
    connecting: "Connecting",
    live: "Live",
    lost: "Reconnecting",
    notice: "The server cannot be reached. This page will catch up by itself when it is back.",
    lapsed: "You were signed out, as the server restarted. Open its new link to see your own work and make changes.",
    onlyLook: "Just look",
  },
  {
    connecting: "正在连接",
    live: "实时",
    lost: "正在重连",
    notice: "无法连接服务器。恢复后本页会自动补齐。",
    lapsed: "服务器已重启，你已退出登录。请打开它的新链接，以查看自己的内容并进行更改。",
    onlyLook: "仅浏览",
  },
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
  const [connection, { signedIn, boardOnly }] = [useConnection(), useMe()];
  if (connection === "lost") return <p className="connection-notice">{t.notice}</p>;
  if (signedIn || boardOnly || !recall("token")) return null;
  return (
    <p className="connection-notice row" role="alert">
      <span className="grow">{t.lapsed}</span>
      <Button onClick={signOut}>{t.onlyLook}</Button>
    </p>
  );
}
