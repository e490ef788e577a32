import { MessagesSquare, Settings2, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { path } from "../../api/http";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Avatar } from "../../ui/Avatar";
import { IconButton } from "../../ui/Button";
import { FileDrop } from "../../ui/FileDrop";
import { ConfirmButton } from "../../ui/Form";
import { Page, Section } from "../../ui/Page";
import { NewButton } from "../agents/Frame";
import { FilesButton, FilesPanel } from "../agents/panels";
import { AgentName } from "../agents/Status";
import { RoomForm, SeatForm, type Studio, StudioForm } from "./forms";
import { Company } from "./RoomPage";

const t = words(
  {
    chair: "Chair",
    settings: "Settings",
    remove: "Delete the studio",
    lost: "Its seats, its rooms and their transcripts are deleted for good.",
    seats: "Seats",
    newSeat: "New seat",
    noSeats: "A seat is an agent in a role. Add one, and then open it to talk to it in private.",
    rooms: "Rooms",
    newRoom: "New room",
    noRooms: "A room is a standing meeting of some seats. Open one for each topic.",
  },
  {
    chair: "主席",
    settings: "设置",
    remove: "删除工作室",
    lost: "其席位、房间和会议记录将被永久删除。",
    seats: "席位",
    newSeat: "新建席位",
    noSeats: "席位是担任某个角色的智能体。添加后，打开它即可私聊。",
    rooms: "房间",
    newRoom: "新建房间",
    noRooms: "房间是部分席位的常设会议。可以为每个话题开一个。",
  },
);

export function StudioPage({ studio }: { studio: Studio }) {
  const [[, navigate], [isEditing, setEditing]] = [useLocation(), useState(false)];
  const workspace = { plugin: "studio", id: studio.id } as const;
  const remove = () => tb.studio.delete({ studio: studio.id }).then(() => navigate("/studios"));
  return (
    <FileDrop workspace={workspace}>
      <Page
        back="/studios"
        title={studio.name}
        about={
          studio.chair && (
            <>
              {t.chair}
              <AgentName id={studio.chair} />
            </>
          )
        }
        actions={
          <>
            <FilesButton />
            <IconButton icon={Settings2} label={t.settings} needs="change" onClick={() => setEditing(true)} />
            <ConfirmButton icon={Trash2} label={t.remove} question={t.lost} onConfirm={remove} />
          </>
        }
        panel={<FilesPanel workspace={workspace} />}
      >
        <Section
          title={t.seats}
          actions={
            <NewButton kind="plain" label={t.newSeat}>
              {(close) => <SeatForm studio={studio} onClose={close} />}
            </NewButton>
          }
        >
          {studio.seats.length === 0 && <p className="muted">{t.noSeats}</p>}
          <div className="grid">
            {studio.seats.map(({ id, title, agentId, duty }) => (
              <Link key={id} href={path`/studios/${studio.id}/seats/${id}`} className="card agents-card">
                <div className="row">
                  <Avatar name={title} />
                  <h3 className="grow truncate">{title}</h3>
                  <small className="truncate">
                    <AgentName id={agentId} />
                  </small>
                </div>
                <p className="clamp muted">{duty}</p>
              </Link>
            ))}
          </div>
        </Section>
        <Section
          title={t.rooms}
          actions={
            <NewButton kind="plain" label={t.newRoom}>
              {(close) => <RoomForm studio={studio} onClose={close} />}
            </NewButton>
          }
        >
          {studio.rooms.length === 0 && <p className="muted">{t.noRooms}</p>}
          <div className="list">
            {studio.rooms.map((room) => (
              <Link key={room.id} href={path`/studios/${studio.id}/rooms/${room.id}`} className="stack tight">
                <div className="row">
                  <MessagesSquare aria-hidden />
                  <h3 className="truncate">{room.topic}</h3>
                </div>
                <div className="row wrap muted">
                  <Company studio={studio} room={room} />
                </div>
              </Link>
            ))}
          </div>
        </Section>
      </Page>
      {isEditing && <StudioForm studio={studio} onClose={() => setEditing(false)} />}
    </FileDrop>
  );
}
