import { useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { useEffect } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import { Link } from "wouter";
import { send } from "../../api/http";
import { words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import "./manual.css";
import { view } from "./view";

/** Each page's title by its name, from the build. */
declare const MANUAL_TITLES: Record<string, string>;

const t = words(
  { missing: "The manual has no such page", contents: "Contents" },
  { missing: "手册中没有这一页", contents: "目录" },
);

const CONTENTS = "README";

const components: Components = {
  h1: () => null,
  a({ href = "", children }) {
    const page = /^([\w-]+)\.md(#.*)?$/.exec(href);
    if (page) return <Link href={`/docs/${page[1]}${page[2] ?? ""}`}>{children}</Link>;
    if (href.startsWith("#")) return <a href={href}>{children}</a>;
    // The rest of the repository is not in the binary.
    if (!href.startsWith("https://")) return <span>{children}</span>;
    return (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  },
  img: ({ src, alt }) => <img src={`/docs/${src}`} alt={alt} />,
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
};

export default function Manual({ parts: [name = CONTENTS] }: PageProps) {
  if (!Object.hasOwn(MANUAL_TITLES, name)) {
    return <Empty icon={BookOpen} title={t.missing} action={<Link href="/docs">{t.contents}</Link>} />;
  }
  const isContents = name === CONTENTS;
  return (
    <Page key={name} title={isContents ? view.title : MANUAL_TITLES[name]} back={isContents ? undefined : "/docs"}>
      <Article name={name} />
    </Page>
  );
}

function Article({ name }: { name: string }) {
  const page = useQuery({ queryKey: ["docs", name], queryFn: async () => (await send(`/docs/${name}.md`)).text() });
  useEffect(() => {
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }, [page.data]);
  return (
    <Loaded read={page}>
      {(text) => (
        <article className="markdown manual" lang="en">
          <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeSlug]} components={components}>
            {text}
          </ReactMarkdown>
        </article>
      )}
    </Loaded>
  );
}
