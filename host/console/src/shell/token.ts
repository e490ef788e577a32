import { remember } from "../preferences";

/** Anything else cannot go in a header. */
export const isTokenShaped = (text: string) => /^[!-~]+$/.test(text);

/** The token is in the link's fragment, which a browser sends to nobody. It does not stay in the address bar. */
export function takeTokenFromLink(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token || !isTokenShaped(token)) return false;
  remember("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

export function signOut() {
  remember("token", null);
  location.reload();
}
