import { lazy, Suspense } from "react";

const Rendered = lazy(() => import("./RenderedMarkdown"));

/** The parser takes seconds over some texts longer than this. */
const MOST_PARSED = 50_000;

/** Anyone's Markdown. HTML in it stays text, an image is named and not fetched, and only web links can be followed. */
export function Markdown({ children }: { children: string }) {
  const plain = <p className="plain-text">{children}</p>;
  return (
    <div className="markdown">
      {children.length > MOST_PARSED ? (
        plain
      ) : (
        <Suspense fallback={plain}>
          <Rendered text={children} />
        </Suspense>
      )}
    </div>
  );
}
