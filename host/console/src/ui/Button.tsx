import { LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useContext } from "react";
import { allows, MeContext, type Right } from "../api/me";
import { words } from "../language";

const t = words(
  { change: "Sign in to change anything", operate: "Only the operator may do this" },
  { change: "登录后才能更改", operate: "只有管理员可以执行此操作" },
);

export interface ButtonProps extends ComponentProps<"button"> {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  /** It is disabled, and says why, for a viewer without this right. */
  needs?: Right;
  busy?: boolean;
}

export function Button({ kind = "plain", icon, needs, busy, disabled, title, children, ...rest }: ButtonProps) {
  const me = useContext(MeContext);
  const lacks = needs && !(me && allows(me, needs)) ? needs : undefined;
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className="button"
      data-kind={kind}
      disabled={disabled || busy || lacks !== undefined}
      title={lacks ? t[lacks] : title}
      {...rest}
    >
      {Icon && <Icon aria-hidden className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button kind="quiet" aria-label={label} title={label} data-icon-only {...rest} />;
}
