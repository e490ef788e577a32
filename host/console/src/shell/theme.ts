import { recall, remember } from "../preferences";

const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

export const currentTheme = (): Theme => THEMES.find((theme) => theme === recall("theme")) ?? "system";

export function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
}

export function chooseTheme(theme: Theme) {
  remember("theme", theme);
  applyTheme();
}
