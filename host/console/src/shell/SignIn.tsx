import { useState } from "react";
import { send } from "../api/http";
import { words } from "../language";
import { remember } from "../preferences";
import { TextField } from "../ui/Field";
import { Form } from "../ui/Form";
import { Prose } from "../ui/Prose";
import { isTokenShaped } from "./token";

const t = words(
  {
    how: "Open the sign-in link that `witmoot serve` printed, or paste it or a token here. The operator makes tokens with `witmoot token create NAME`.",
    token: "Token or sign-in link",
    signIn: "Sign in",
    unknown: "This server does not know that token. A sign-in link lasts only until its server stops.",
  },
  {
    how: "请打开 `witmoot serve` 输出的登录链接，或在此粘贴该链接或令牌。管理员可用 `witmoot token create NAME` 创建令牌。",
    token: "令牌或登录链接",
    signIn: "登录",
    unknown: "此服务器不认识该令牌。登录链接只在其服务器停止前有效。",
  },
);

export function SignInForm() {
  const [pasted, setPasted] = useState("");
  async function signIn() {
    const token = pasted.trim().replace(/^.*#token=/, "");
    const answer = isTokenShaped(token) && (await send("/api/me", { headers: { authorization: `Bearer ${token}` } }));
    if (!answer || !(await answer.json()).signedIn) throw new Error(t.unknown);
    remember("token", token);
    location.reload();
  }
  return (
    <Form submit={t.signIn} onSubmit={signIn}>
      <Prose>{t.how}</Prose>
      <TextField label={t.token} type="password" value={pasted} onChange={setPasted} required autoFocus />
    </Form>
  );
}
