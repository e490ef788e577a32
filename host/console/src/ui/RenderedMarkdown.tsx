import { Component, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const isWeb = (address?: string) => /^https?:\/\//i.test(address ?? "");

function link(address: string | undefined, text: ReactNode) {
  if (!isWeb(address)) return <span>{text}</span>;
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer nofollow">
      {text}
    </a>
  );
}

const heading = ({ children }: { children?: ReactNode }) => <p className="markdown-heading">{children}</p>;

// An agent's headings are no part of the page's own outline.
const components: Components = {
  ...{ h1: heading, h2: heading, h3: heading, h4: heading, h5: heading, h6: heading },
  a: ({ href, children }) => link(href, children),
  img: ({ src, alt }) => <span className="muted">[{[alt, src].filter(Boolean).join(": ")}]</span>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** Thousands of nested quotes overflow the parser's stack, and are then shown as they were written. */
export default class RenderedMarkdown extends Component<{ text: string }, { hasFailed: boolean }> {
  state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  shouldComponentUpdate({ text }: { text: string }, { hasFailed }: { hasFailed: boolean }) {
    return text !== this.props.text || hasFailed !== this.state.hasFailed;
  }

  render() {
    if (this.state.hasFailed) return <p className="plain-text">{this.props.text}</p>;
    return (
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {this.props.text}
      </ReactMarkdown>
    );
  }
}
