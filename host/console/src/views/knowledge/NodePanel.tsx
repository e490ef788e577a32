import { ArrowLeft, ArrowRight, Expand, LocateFixed, Plus } from "lucide-react";
import { useState } from "react";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { Json } from "../../ui/Code";
import { TextArea } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts, Panel, Section } from "../../ui/Page";
import { Time } from "../../ui/Time";
import type { Tone } from "../../ui/tone";
import { typeOf } from "./picture";

const t = words(
  {
    details: "Details",
    expand: "Add its neighbours",
    start: "Start from here",
    superseded: "Superseded",
    relations: "Relations",
    noRelations: "It has none.",
    outgoing: "to",
    incoming: "from",
    reference: "Reference",
    name: "Name",
    author: "Added by",
    updated: "Updated",
    visibility: "Seen by",
    content: "Content",
    observations: "Observations",
    noObservations: "Nothing has been observed yet.",
    observe: "Add an observation",
    observation: "Observation",
    add: "Add",
    seenBy: {
      public: "Everyone",
      "team-private": "This project",
      private: "Its author",
      "agent-private": "Its author",
      "user-private": "Its author",
    },
  },
  {
    details: "详情",
    expand: "展开相邻节点",
    start: "以此为起点",
    superseded: "已被取代",
    relations: "关系",
    noRelations: "没有关系。",
    outgoing: "指向",
    incoming: "来自",
    reference: "引用",
    name: "名称",
    author: "添加者",
    updated: "更新时间",
    visibility: "可见范围",
    content: "内容",
    observations: "观察记录",
    noObservations: "还没有观察记录。",
    observe: "添加观察记录",
    observation: "观察记录",
    add: "添加",
    seenBy: {
      public: "所有人",
      "team-private": "本项目",
      private: "仅作者",
      "agent-private": "仅作者",
      "user-private": "仅作者",
    },
  },
);

const FIRST_RELATIONS = 20;
/** The most that a walk takes. */
const MOST_RELATIONS = 9999;

interface Props {
  reference: string;
  toneOf(type: string): Tone;
  /** Absent when there is nothing to add, or no room. */
  onExpand?(): void;
  onStart(): void;
  onGo(reference: string): void;
  onClose(): void;
}

export function NodePanel({ reference, toneOf, onExpand, onStart, onGo, onClose }: Props) {
  const [most, setMost] = useState(FIRST_RELATIONS);
  const walk = { start: reference, maxDepth: 1, maxNodes: most + 1, maxRelations: most };
  const read = useRead(tb.knowledge.graph.traverse, walk, { keepsLast: true });
  const more = {
    hasNextPage: Boolean(read.data?.truncated) && most < MOST_RELATIONS,
    isFetchingNextPage: read.isPlaceholderData,
    fetchNextPage: () => setMost(Math.min(3 * most, MOST_RELATIONS)),
  };
  return (
    <Panel title={t.details} onClose={onClose}>
      <Loaded read={read}>
        {({ nodes, relations }) => {
          const [thing, titles] = [nodes[0], new Map(nodes.map(({ ref, title }) => [ref, title]))];
          if (!thing) return null;
          return (
            <>
              <h3 className="knowledge-heading">{thing.title}</h3>
              <div className="row wrap">
                <Badge tone={toneOf(typeOf(thing))}>{typeOf(thing)}</Badge>
                {thing.superseded && <Badge tone="warning">{t.superseded}</Badge>}
              </div>
              <div className="row wrap">
                <Button icon={Expand} disabled={!onExpand} onClick={onExpand}>
                  {t.expand}
                </Button>
                <Button icon={LocateFixed} onClick={onStart}>
                  {t.start}
                </Button>
              </div>
              {thing.kind === "entity" ? (
                <Entity reference={thing.ref} />
              ) : (
                <Facts facts={[[t.reference, <code>{thing.ref}</code>]]} />
              )}
              <Section title={t.relations}>
                {relations.length === 0 && <p className="muted">{t.noRelations}</p>}
                <div className="list">
                  {relations.map(({ id, source, target, type }) => {
                    const [other, Arrow, direction] =
                      source === thing.ref ? [target, ArrowRight, t.outgoing] : [source, ArrowLeft, t.incoming];
                    return (
                      <button key={id} type="button" className="row knowledge-relation" onClick={() => onGo(other)}>
                        <small className="truncate">{type}</small>
                        <Arrow role="img" aria-label={direction} />
                        <span className="grow clamp">{titles.get(other)}</span>
                      </button>
                    );
                  })}
                </div>
                <More pages={more} />
              </Section>
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function Entity({ reference }: { reference: string }) {
  const read = usePages(tb.knowledge.entity.get, { id: reference, limit: 20 }, nextPage);
  const [typed, setTyped] = useState<string>();
  return (
    <>
      <Loaded read={read}>
        {({ pages, pages: [entity] }) =>
          entity && (
            <>
              <Facts
                facts={[
                  [t.name, entity.label && entity.name],
                  [t.reference, <code>{entity.ref}</code>],
                  [t.author, <Who name={entity.createdBy ?? entity.author} />],
                  [t.updated, <Time at={entity.updatedAt} />],
                  [t.visibility, entity.visibility !== "public" && t.seenBy[entity.visibility]],
                ]}
              />
              {entity.content != null && (
                <Section title={t.content}>
                  {typeof entity.content === "string" ? (
                    <Markdown>{entity.content}</Markdown>
                  ) : (
                    <Json value={entity.content} />
                  )}
                </Section>
              )}
              <Section
                title={t.observations}
                actions={<IconButton icon={Plus} label={t.observe} needs="change" onClick={() => setTyped("")} />}
              >
                {entity.observations.length === 0 && <p className="muted">{t.noObservations}</p>}
                <ul className="list">
                  {pages
                    .flatMap((page) => page.observations)
                    .map(({ id, content, author, createdBy, createdAt }) => (
                      <li key={id} className="stack tight">
                        <Markdown>{content}</Markdown>
                        <small className="row" title={author}>
                          <Who name={createdBy ?? author} />
                          <Time at={createdAt} />
                        </small>
                      </li>
                    ))}
                </ul>
                <More pages={read} />
              </Section>
            </>
          )
        }
      </Loaded>
      {typed !== undefined && (
        <FormDialog
          title={t.observe}
          submit={t.add}
          onSubmit={() => tb.knowledge.observation.add({ entityId: reference, content: typed })}
          onClose={() => setTyped(undefined)}
        >
          <TextArea label={t.observation} value={typed} onChange={setTyped} required />
        </FormDialog>
      )}
    </>
  );
}
