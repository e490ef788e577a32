import { Armchair, Settings2, Trash2 } from "lucide-react";
import { useState } from "react";
import { path } from "../../api/http";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { FileDrop } from "../../ui/FileDrop";
import { ConfirmButton } from "../../ui/Form";
import { Page } from "../../ui/Page";
import { useMessage } from "../agents/Chat";
import { Conversation } from "../agents/Conversation";
import { FilesButton, FilesPanel } from "../agents/panels";
import { AgentName } from "../agents/Status";
import { type Seat, SeatForm, type Studio } from "./forms";

const t = words(
  {
    settings: "Settings",
    remove: "Remove the seat",
    lost: "It leaves the studio and all its rooms.",
    message: (title: string) => `Message ${title}`,
    none: "This seat's own chat",
    how: "What is said here stays out of the rooms. Messages from other seats arrive here too.",
  },
  {
    settings: "设置",
    remove: "移除席位",
    lost: "它将退出工作室及其所有房间。",
    message: (title) => `给 ${title} 发消息`,
    none: "该席位的私聊",
    how: "这里的对话不会进入房间。其他席位发来的消息也会显示在这里。",
  },
);

export function SeatPage({ studio, seat }: { studio: Studio; seat: Seat }) {
  const [message, [isEditing, setEditing]] = [useMessage(seat.id), useState(false)];
  const [workspace, place] = [{ plugin: "studio", id: studio.id } as const, { studio: studio.id, seat: seat.id }];
  return (
    <FileDrop workspace={workspace} onSaved={message.mention}>
      <Page
        fills
        back={path`/studios/${studio.id}`}
        title={seat.title}
        about={
          <>
            <AgentName id={seat.agentId} />
            <span className="truncate">{seat.duty}</span>
          </>
        }
        actions={
          <>
            <FilesButton />
            <IconButton icon={Settings2} label={t.settings} needs="change" onClick={() => setEditing(true)} />
            <ConfirmButton
              icon={Trash2}
              label={t.remove}
              question={t.lost}
              onConfirm={() => tb.studio.seat.remove(place)}
            />
          </>
        }
        panel={<FilesPanel workspace={workspace} />}
      >
        <Conversation
          id={seat.conversation}
          label={t.message(seat.title)}
          message={message}
          workspace={workspace}
          onSend={(text) => tb.studio.seat.chat({ ...place, message: text })}
          empty={
            <Empty icon={Armchair} title={t.none}>
              {t.how}
            </Empty>
          }
        />
      </Page>
      {isEditing && <SeatForm studio={studio} seat={seat} onClose={() => setEditing(false)} />}
    </FileDrop>
  );
}
