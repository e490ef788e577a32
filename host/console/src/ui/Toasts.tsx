import { X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { words } from "../language";
import { IconButton } from "./Button";
import { Prose } from "./Prose";

const t = words({ dismiss: "Dismiss" }, { dismiss: "关闭" });

const MOST = 4;
const LIFE_MS = { success: 3000, danger: 20_000 };

interface Toast {
  text: string;
  tone: keyof typeof LIFE_MS;
}

let toasts: Toast[] = [];
const listeners = new Set<() => void>();

function show(now: Toast[]) {
  toasts = now;
  listeners.forEach((listener) => listener());
}

const dismiss = (gone: Toast) => show(toasts.filter((toast) => toast !== gone));

export function toast(text: string, tone: Toast["tone"] = "success") {
  const added = { text, tone };
  show([...toasts.filter((toast) => toast.text !== text), added].slice(-MOST));
  setTimeout(() => dismiss(added), LIFE_MS[tone]);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function Toasts() {
  return (
    <div className="toasts" aria-live="polite">
      {useSyncExternalStore(subscribe, () => toasts).map((toast) => (
        <div key={toast.text} className="notice" data-tone={toast.tone}>
          <Prose>{toast.text}</Prose>
          <IconButton icon={X} label={t.dismiss} onClick={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  );
}
