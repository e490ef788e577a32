import { type KeyboardEvent, useState } from "react";
import { useLocation } from "wouter";
import { useMe } from "../api/me";
import { words } from "../language";
import { Dialog } from "../ui/Dialog";
import { viewsFor } from "./views";

const t = words(
  { title: "Go to", hint: "Type the name of a view", none: "No view has that name." },
  { title: "前往", hint: "输入视图名称", none: "没有这个名称的视图。" },
);

export function Palette({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const [text, setText] = useState("");
  const [steps, setSteps] = useState(0);
  const sought = text.trim().toLowerCase();
  const places = viewsFor(useMe())
    .flatMap(({ name, title, icon, tabs = [] }) => [
      { href: `/${name}`, title, icon },
      ...(sought ? tabs : []).map((tab) => ({ ...tab, title: `${title} › ${tab.title}`, icon })),
    ])
    .filter(({ href, title }) => `${href} ${title}`.toLowerCase().includes(sought));
  const chosen = places.at(steps % places.length);

  function go(href: string) {
    onClose();
    navigate(href);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && chosen) go(chosen.href);
    else if (event.key === "ArrowDown") setSteps(steps + 1);
    else if (event.key === "ArrowUp") setSteps(steps - 1);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog title={t.title} onClose={onClose}>
      <input
        role="combobox"
        aria-expanded
        aria-controls="palette"
        aria-activedescendant={chosen && `palette-${chosen.href}`}
        aria-label={t.hint}
        placeholder={t.hint}
        value={text}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          setText(event.target.value);
          setSteps(0);
        }}
      />
      <div id="palette" className="palette" role="listbox" aria-label={t.title}>
        {places.map(({ href, title, icon: Icon }) => (
          <div
            key={href}
            id={`palette-${href}`}
            role="option"
            aria-selected={href === chosen?.href}
            ref={href === chosen?.href ? (option) => void option?.scrollIntoView({ block: "nearest" }) : undefined}
            onClick={() => go(href)}
          >
            <Icon aria-hidden /> {title}
          </div>
        ))}
      </div>
      {!chosen && <p className="muted">{t.none}</p>}
    </Dialog>
  );
}
