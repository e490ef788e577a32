import { Eye, Languages, LogOut, Monitor, Moon, Search, Sun } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMe } from "../api/me";
import { chooseLanguage, language, words } from "../language";
import { Avatar } from "../ui/Avatar";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ConnectionLight } from "./Connection";
import { SignInForm } from "./SignIn";
import { chooseTheme, currentTheme } from "./theme";
import { signOut } from "./token";
import { GROUPS } from "./view";
import { viewsFor } from "./views";

const t = words(
  {
    views: "Views",
    project: "Project",
    goTo: "Go to…",
    groups: { watch: "Watch", know: "Know", agents: "Agents", system: "System" },
    themes: { system: "Theme: as the system", light: "Theme: light", dark: "Theme: dark" },
    roles: { reader: "reader", agent: "agent", reviewer: "reviewer", operator: "operator" },
    otherLanguage: "切换到中文",
    looking: "Read-only",
    signIn: "Sign in",
    signOut: "Sign out",
  },
  {
    views: "视图",
    project: "项目",
    goTo: "前往…",
    groups: { watch: "观察", know: "知识", agents: "智能体", system: "系统" },
    themes: { system: "主题：跟随系统", light: "主题：浅色", dark: "主题：深色" },
    roles: { reader: "读者", agent: "智能体", reviewer: "审阅者", operator: "管理员" },
    otherLanguage: "Switch to English",
    looking: "只读",
    signIn: "登录",
    signOut: "退出登录",
  },
);

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT_THEME = { system: "light", light: "dark", dark: "system" } as const;

export function Sidebar({ current, onGo, onSearch }: { current?: string; onGo(): void; onSearch(): void }) {
  const me = useMe();
  const views = viewsFor(me);
  const openProject = (project: string) => location.assign(`/${current ?? ""}?${new URLSearchParams({ project })}`);
  return (
    <aside className="sidebar" aria-label="Witmoot">
      <div className="brand" title={`Witmoot ${me.version}`}>
        <img src="/icon.svg" alt="" width={24} height={24} />
        <strong>Witmoot</strong>
        <ConnectionLight />
      </div>
      <div className="row">
        <select aria-label={t.project} value={me.project} onChange={(event) => openProject(event.target.value)}>
          {me.projects.map((project) => (
            <option key={project} value={project}>
              {project}
            </option>
          ))}
        </select>
        <IconButton icon={Search} label={`${t.goTo} (Ctrl+K)`} onClick={onSearch} />
      </div>
      <nav aria-label={t.views}>
        {GROUPS.filter((group) => views.some((view) => view.group === group)).map((group) => (
          <div key={group} role="group" aria-label={t.groups[group]}>
            <p aria-hidden>{t.groups[group]}</p>
            {views
              .filter((view) => view.group === group)
              .map(({ name, title, icon: Icon, Note }) => (
                <Link key={name} href={`/${name}`} aria-current={name === current ? "page" : undefined} onClick={onGo}>
                  <Icon aria-hidden />
                  <span className="grow">{title}</span>
                  {Note && <Note />}
                </Link>
              ))}
          </div>
        ))}
      </nav>
      <footer className="row">
        <Account />
        <ThemeButton />
        <IconButton
          icon={Languages}
          label={t.otherLanguage}
          onClick={() => chooseLanguage(language === "zh" ? "en" : "zh")}
        />
      </footer>
    </aside>
  );
}

function ThemeButton() {
  const [theme, setTheme] = useState(currentTheme);
  function next() {
    chooseTheme(NEXT_THEME[theme]);
    setTheme(NEXT_THEME[theme]);
  }
  return <IconButton icon={THEME_ICONS[theme]} label={t.themes[theme]} onClick={next} />;
}

function Account() {
  const me = useMe();
  const [isSigningIn, setSigningIn] = useState(false);
  if (me.signedIn) {
    return (
      <>
        <Avatar name={me.identity} />
        <span className="grow truncate" title={`${me.identity} (${t.roles[me.role]})`}>
          {me.identity}
        </span>
        <IconButton icon={LogOut} label={t.signOut} onClick={signOut} />
      </>
    );
  }
  return (
    <div className="grow">
      {me.boardOnly ? (
        <span className="row muted">
          <Eye aria-hidden /> {t.looking}
        </span>
      ) : (
        <Button onClick={() => setSigningIn(true)}>{t.signIn}</Button>
      )}
      {isSigningIn && (
        <Dialog title={t.signIn} onClose={() => setSigningIn(false)}>
          <SignInForm />
        </Dialog>
      )}
    </div>
  );
}
