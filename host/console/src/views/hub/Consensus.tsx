import { Handshake } from "lucide-react";
import { nextPage } from "../../api/pages";
import { usePages } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Markdown } from "../../ui/Markdown";
import { Facts } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { type Marker } from "./model";
import { EntryLink, Persona, ProblemLink, ThoughtLink } from "./parts";

const t = words(
  {
    none: "Nothing has been agreed yet",
    how: "`tb.hub.consensus.create` records a decision, with the thought that it rests on.",
    agreed: "Agreed by",
    thought: "Rests on",
    problem: "Problem",
    recorded: "Recorded",
  },
  {
    none: "还没有达成共识",
    how: "`tb.hub.consensus.create` 会记录一项决定，以及它所依据的思考。",
    agreed: "同意者",
    thought: "依据",
    problem: "问题",
    recorded: "记录于",
  },
);

export function Consensus({ workspaceId }: { workspaceId: string }) {
  const read = usePages(tb.hub.consensus.list, { workspaceId, limit: 30 }, nextPage);
  return (
    <Loaded read={read}>
      {({ pages }) =>
        pages[0]?.markers.length ? (
          <div className="stack hub-narrow">
            {pages
              .flatMap(({ markers }) => markers)
              .map((marker) => (
                <MarkerCard key={marker.id} marker={marker} />
              ))}
            <More pages={read} />
          </div>
        ) : (
          <Empty icon={Handshake} title={t.none}>
            {t.how}
          </Empty>
        )
      }
    </Loaded>
  );
}

export function MarkerCard({ marker }: { marker: Marker }) {
  const agreed = marker.agreedBy.map((id) => <Persona key={id} id={id} />);
  return (
    <article className="card hub-marker">
      <h3 className="hub-heading">
        <Handshake aria-hidden /> {marker.decision}
      </h3>
      {marker.rationale && <Markdown>{marker.rationale}</Markdown>}
      <Facts
        facts={[
          [t.agreed, <span className="row wrap">{agreed}</span>],
          [t.thought, marker.thoughtId && <ThoughtLink id={marker.thoughtId} />],
          [t.problem, marker.problemId && <ProblemLink id={marker.problemId} />],
          [
            t.recorded,
            <span className="row wrap">
              <Time at={marker.createdAt} />
              <EntryLink seq={marker.entry} />
            </span>,
          ],
        ]}
      />
    </article>
  );
}
