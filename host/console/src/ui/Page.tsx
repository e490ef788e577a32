// The frames that views are made of.

import { ArrowLeft, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { words } from "../language";
import { IconButton } from "./Button";

const t = words({ back: "Back", close: "Close" }, { back: "返回", close: "关闭" });

interface PageProps {
  title: ReactNode;
  /** A line under the title. */
  about?: ReactNode;
  /** Where an arrow before the title leads. */
  back?: string;
  actions?: ReactNode;
  /** Tabs or filters, which stay in sight. */
  bar?: ReactNode;
  /** A `Panel` beside the body. */
  panel?: ReactNode;
  /** The body has no padding and does not scroll, as for a graph. It is a column. */
  fills?: boolean;
  children: ReactNode;
}

export function Page({ title, about, back, actions, bar, panel, fills, children }: PageProps) {
  return (
    <div className="page">
      <header className="page-head">
        {back && (
          <Link href={back} className="button" data-kind="quiet" data-icon-only aria-label={t.back} title={t.back}>
            <ArrowLeft aria-hidden />
          </Link>
        )}
        <div className="page-title">
          <h1 className="truncate">{title}</h1>
          {about && <div className="row wrap muted">{about}</div>}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
      </header>
      {bar && <div className="page-bar">{bar}</div>}
      <div className="page-main">
        <div className="page-body" data-fills={fills || undefined} tabIndex={fills ? undefined : 0}>
          {children}
        </div>
        {panel}
      </div>
    </div>
  );
}

interface PanelProps {
  title: string;
  actions?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** Details of what is selected. In a narrow window it covers the body. */
export function Panel({ title, actions, onClose, children }: PanelProps) {
  return (
    <section
      className="panel"
      aria-label={title}
      onKeyDown={({ key, target }) => {
        if (key === "Escape" && !(target as Element).closest("dialog")) onClose();
      }}
    >
      <header className="row">
        <h2 className="grow truncate">{title}</h2>
        {actions}
        <IconButton icon={X} label={t.close} onClick={onClose} />
      </header>
      <div className="stack" tabIndex={0}>
        {children}
      </div>
    </section>
  );
}

export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="section">
      <header className="row">
        <h2 className="grow">{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** Names with their values. One whose value is null, undefined, false or empty is left out. */
export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value != null && value !== false && value !== "")
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export interface Tab {
  href: string;
  title: string;
  count?: number;
}

/** Each tab has its own address. */
export function Tabs({ label, tabs, current }: { label: string; tabs: Tab[]; current: string }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ href, title, count }) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined}>
          {title}
          {count ? <span className="count">{count}</span> : null}
        </Link>
      ))}
    </nav>
  );
}
