import { Compass, Menu } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { useMe } from "../api/me";
import { words } from "../language";
import { IconButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Spinner } from "../ui/Loaded";
import { Toasts } from "../ui/Toasts";
import { Boundary } from "./Boundary";
import { ConnectionNotice } from "./Connection";
import { Palette } from "./Palette";
import { Sidebar } from "./Sidebar";
import { viewsFor } from "./views";

const t = words(
  { skip: "Skip to the content", menu: "Menu", missing: "There is no such page", home: "Go to the start" },
  { skip: "跳到正文", menu: "菜单", missing: "没有这个页面", home: "回到首页" },
);

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function Shell() {
  const views = viewsFor(useMe());
  const [address] = useLocation();
  const [name, ...parts] = location.pathname.split("/").filter(Boolean).map(decoded);
  const view = views.find((view) => view.name === name);
  const [isMenuOpen, setMenuOpen] = useState(false);
  const [isPaletteOpen, setPaletteOpen] = useState(false);

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key === "Escape") setMenuOpen(false);
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setPaletteOpen(true);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  useEffect(() => {
    document.title = view ? `${view.title} · Witmoot` : "Witmoot";
  }, [view]);

  if (name === undefined && views[0]) return <Redirect to={`/${views[0].name}`} replace />;
  return (
    <div className="shell" data-menu={isMenuOpen ? "open" : "closed"}>
      <a className="skip" href="#content">
        {t.skip}
      </a>
      <header className="topbar">
        <IconButton icon={Menu} label={t.menu} aria-expanded={isMenuOpen} onClick={() => setMenuOpen(!isMenuOpen)} />
        <img src="/icon.svg" alt="" width={22} height={22} />
        <strong>Witmoot</strong>
      </header>
      <Sidebar current={name} onGo={() => setMenuOpen(false)} onSearch={() => setPaletteOpen(true)} />
      <div className="scrim" onClick={() => setMenuOpen(false)} />
      <main id="content" tabIndex={-1}>
        <ConnectionNotice />
        <Boundary key={name} address={address}>
          <Suspense fallback={<Spinner />}>
            {view ? (
              <view.Page parts={parts} />
            ) : (
              <Empty icon={Compass} title={t.missing} action={<Link href="/">{t.home}</Link>} />
            )}
          </Suspense>
        </Boundary>
      </main>
      {isPaletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <Toasts />
    </div>
  );
}
