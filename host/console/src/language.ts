import { recall, remember } from "./preferences";

export type Language = "en" | "zh";

export const language: Language = (recall("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";

/** For dates and numbers: the browser's own region, if it speaks the chosen language. */
export const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;

/** A module's words. The type checker sees to it that the Chinese has every one of the English. */
export function words(english: string, chinese: string): string;
export function words<T>(english: T, chinese: NoInfer<T>): T;
export function words<T>(english: T, chinese: T): T {
  return language === "zh" ? chinese : english;
}

export const formatNumber = (value: number, options?: Intl.NumberFormatOptions) =>
  value.toLocaleString(locale, options);

/** For English, as in "1 thought" and "2 thoughts". */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

export function chooseLanguage(chosen: Language) {
  remember("language", chosen);
  location.reload();
}
