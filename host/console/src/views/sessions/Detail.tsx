import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { path } from "../../api/http";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Json } from "../../ui/Code";
import { Loaded } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { LINKS, LOOKS } from "./looks";
import { labelOf, type Located, type Spot } from "./model";
import { Payload } from "./Payload";

const t = words(
  {
    thought: "Thought",
    author: "Author",
    written: "Written",
    step: "Step",
    entry: "Ledger entry",
    fork: "Forks from",
    payload: "Payload",
    raw: "Raw JSON",
    redacted: "An operator has erased this thought's text.",
  },
  {
    thought: "思考",
    author: "作者",
    written: "写于",
    step: "步骤",
    entry: "账本条目",
    fork: "分叉自",
    payload: "附带数据",
    raw: "原始 JSON",
    redacted: "管理员已抹去这条思考的文字。",
  },
);

interface Props {
  read: UseQueryResult<{ found: Located | null }>;
  onSelect(id: string): void;
}

export function Detail({ read, onSelect }: Props) {
  const node = read.data?.found?.node;
  return (
    <Panel
      title={node ? `${LOOKS[node.thoughtType].name} ${labelOf(node.spot)}` : t.thought}
      onClose={() => onSelect("")}
    >
      <Loaded read={read}>{({ found }) => found && <Contents {...found} onSelect={onSelect} />}</Loaded>
    </Panel>
  );
}

function Contents({ node, thought, seq, onSelect }: Located & Pick<Props, "onSelect">) {
  const to = (id: string, text: string) => (
    <button key={id} className="sessions-link" onClick={() => onSelect(id)}>
      {text}
    </button>
  );
  const toSpot = (spot: Spot) => to(spot.id, labelOf(spot));
  const responses = Object.entries(LINKS).map(([kind, { done }]): [string, ReactNode] => {
    const spots = node.responses.filter((response) => response.kind === kind).map(({ spot }) => spot);
    return [done, spots.length > 0 && <span className="row wrap">{spots.map(toSpot)}</span>];
  });
  const { parentThoughtId: parent, details } = thought;
  return (
    <>
      {thought.redacted && <p className="muted">{t.redacted}</p>}
      <Markdown>{thought.content}</Markdown>
      {details && Object.keys(details).length > 0 && (
        <Section title={t.payload}>
          <Payload value={details} />
        </Section>
      )}
      <hr className="sessions-rule" />
      <Facts
        facts={[
          [t.author, <Who name={thought.author} />],
          [t.written, <Time at={thought.createdAt} exact />],
          [t.step, thought.position],
          [t.entry, <Link href={path`/ledger/${seq}`}>#{seq}</Link>],
          [
            t.fork,
            parent &&
              to(
                parent,
                parent
                  .slice(thought.sessionId.length)
                  .replace(/:(\d+)$/, " #$1")
                  .slice(1),
              ),
          ],
          [LINKS[node.kind]?.does ?? "", node.target && toSpot(node.target)],
          ...responses,
        ]}
      />
      <details>
        <summary>{t.raw}</summary>
        <Json value={thought} />
      </details>
    </>
  );
}
