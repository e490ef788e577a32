import { useSyncExternalStore } from "react";
import { locale, words } from "../language";

const t = words({ now: "just now" }, { now: "刚刚" });

const TICK_MS = 20_000;
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat(locale, { style: "short" });
const day = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const whole = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });

function everyTick(listener: () => void) {
  const timer = setInterval(listener, TICK_MS);
  return () => clearInterval(timer);
}

function near(date: Date) {
  const offset = date.getTime() - Date.now();
  if (Math.abs(offset) < MINUTE) return offset > TICK_MS ? relative.format(1, "minute") : t.now;
  if (Math.abs(offset) < HOUR) return relative.format(Math.trunc(offset / MINUTE), "minute");
  if (Math.abs(offset) < DAY) return relative.format(Math.round(offset / HOUR), "hour");
  return day.format(date);
}

/** `at` is RFC 3339, or milliseconds since 1970. An imported record may have neither. */
export function Time({ at, exact }: { at: string | number; exact?: boolean }) {
  useSyncExternalStore(everyTick, () => Math.floor(Date.now() / TICK_MS));
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span>{at}</span>;
  return (
    <time dateTime={date.toISOString()} title={whole.format(date)}>
      {exact ? whole.format(date) : near(date)}
    </time>
  );
}
