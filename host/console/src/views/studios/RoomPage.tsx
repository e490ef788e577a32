import { Eye, Hammer, Settings2, Trash2 } from "lucide-react";
import { useState } from "react";
import { path } from "../../api/http";
import { useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { Who } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { IconButton } from "../../ui/Button";
import { ConfirmButton } from "../../ui/Form";
import { Loaded } from "../../ui/Loaded";
import { Floor } from "../meetings/Floor";
import { type Room, RoomForm, type Studio } from "./forms";

const t = words(
  {
    build: "Build",
    plan: "Plan",
    settings: "Settings",
    remove: "Delete the room",
    lost: "Its transcript and minutes are deleted for good.",
  },
  { build: "执行", plan: "规划", settings: "设置", remove: "删除房间", lost: "会议记录和纪要将被永久删除。" },
);

interface Props {
  studio: Studio;
  room: Room;
}

/** A room's mode, and its seats in the order in which they speak. */
export function Company({ studio, room: { mode, seats } }: Props) {
  return (
    <>
      <Badge tone={mode === "plan" ? "violet" : "success"} icon={mode === "plan" ? Eye : Hammer}>
        {t[mode]}
      </Badge>
      {seats.map((id) => (
        <Who key={id} name={studio.seats.find((seat) => seat.id === id)?.title ?? id} />
      ))}
    </>
  );
}

export function RoomPage({ studio, room }: Props) {
  const [isEditing, setEditing] = useState(false);
  return (
    <Loaded read={useRead(tb.meeting.get, { meeting: room.id })}>
      {(meeting) => (
        <Floor
          key={meeting.id}
          meeting={meeting}
          back={path`/studios/${studio.id}`}
          about={<Company studio={studio} room={room} />}
          workspace={{ plugin: "studio", id: studio.id }}
          onSay={(message) => tb.studio.room.say({ room: room.id, message })}
          actions={
            <>
              <IconButton icon={Settings2} label={t.settings} needs="change" onClick={() => setEditing(true)} />
              <ConfirmButton
                icon={Trash2}
                label={t.remove}
                question={t.lost}
                onConfirm={() => tb.studio.room.delete({ room: room.id })}
              />
              {isEditing && <RoomForm studio={studio} room={room} onClose={() => setEditing(false)} />}
            </>
          }
        />
      )}
    </Loaded>
  );
}
