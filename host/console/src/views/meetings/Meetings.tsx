import { Armchair, MessagesSquare, Settings2, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { ConfirmButton } from "../../ui/Form";
import { Loaded, More, Spinner } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Time } from "../../ui/Time";
import { NewButton } from "../agents/Frame";
import { Floor, type Meeting, MeetingStatus } from "./Floor";
import { MeetingForm } from "./MeetingForm";
import { view } from "./view";

const t = words(
  {
    fresh: "New meeting",
    none: "No meetings yet",
    how: "In a meeting you speak, and each agent answers in turn, having heard the others. Choose New meeting, and pick who takes part.",
    rounds: (count: number) => counted(count, "round"),
    settings: "Settings",
    remove: "Delete the meeting",
    lost: "Its transcript and minutes are deleted for good.",
  },
  {
    fresh: "新建会议",
    none: "还没有会议",
    how: "在会议中，你先发言，各智能体听过他人的意见后依次回答。点击“新建会议”并选择参会者。",
    rounds: (count) => `${count} 轮`,
    settings: "设置",
    remove: "删除会议",
    lost: "会议记录和纪要将被永久删除。",
  },
);

export default function Meetings({ parts: [id] }: PageProps) {
  // A studio's room is a meeting too, but is spoken in through its studio.
  const studios = useRead(tb.studio.list, { limit: 1000 });
  const studioOf = (room: string) => studios.data?.studios.find(({ rooms }) => rooms.some(({ id }) => id === room));
  if (!id) return <List studioOf={(room) => studioOf(room)?.name} />;
  if (!studios.isFetched) return <Spinner />;
  const studio = studioOf(id);
  return studio ? <Redirect to={path`/studios/${studio.id}/rooms/${id}`} replace /> : <MeetingPage key={id} id={id} />;
}

function List({ studioOf }: { studioOf(room: string): string | undefined }) {
  const pages = usePages(tb.meeting.list, {}, nextPage);
  const meetings = pages.data?.pages.flatMap((page) => page.meetings) ?? [];
  return (
    <Page
      title={view.title}
      actions={<NewButton label={t.fresh}>{(close) => <MeetingForm onClose={close} />}</NewButton>}
    >
      <Loaded read={pages}>
        {() =>
          meetings.length === 0 ? (
            <Empty icon={MessagesSquare} title={t.none}>
              {t.how}
            </Empty>
          ) : (
            <div className="list">
              {meetings.map((meeting) => (
                <Row key={meeting.id} meeting={meeting} studio={studioOf(meeting.id)} />
              ))}
            </div>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Page>
  );
}

function Row({ meeting, studio }: { meeting: Meeting; studio?: string }) {
  return (
    <Link href={path`/meetings/${meeting.id}`} className="stack tight">
      <div className="row">
        <h2 className="truncate">{meeting.title}</h2>
        <MeetingStatus meeting={meeting} />
      </div>
      <div className="row wrap muted">
        {studio && <Badge icon={Armchair}>{studio}</Badge>}
        <Participants meeting={meeting} />
        <span className="grow" />
        <span>
          {t.rounds(meeting.rounds)} · <Time at={meeting.createdAt} />
        </span>
      </div>
    </Link>
  );
}

const Participants = ({ meeting }: { meeting: Meeting }) =>
  meeting.participants.map(({ agentId, name }) => <Who key={agentId} name={name} />);

function MeetingPage({ id }: { id: string }) {
  const [[, navigate], [isEditing, setEditing]] = [useLocation(), useState(false)];
  const remove = () => tb.meeting.delete({ meeting: id }).then(() => navigate("/meetings"));
  return (
    <Loaded read={useRead(tb.meeting.get, { meeting: id })}>
      {(meeting) => (
        <Floor
          key={meeting.id}
          meeting={meeting}
          back="/meetings"
          about={<Participants meeting={meeting} />}
          workspace={{ plugin: "meeting", id }}
          onSay={(message) => tb.meeting.say({ meeting: id, message })}
          actions={
            <>
              <IconButton icon={Settings2} label={t.settings} needs="change" onClick={() => setEditing(true)} />
              <ConfirmButton icon={Trash2} label={t.remove} question={t.lost} onConfirm={remove} />
              {isEditing && <MeetingForm meeting={meeting} onClose={() => setEditing(false)} />}
            </>
          }
        />
      )}
    </Loaded>
  );
}
