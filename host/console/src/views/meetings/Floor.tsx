// A meeting or a studio's room, as its host sees it.

import { Gavel, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { useRead } from "../../api/reads";
import { type Result, tb } from "../../api/tb";
import type { Workspace } from "../../api/workspace";
import { words } from "../../language";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { FileDrop } from "../../ui/FileDrop";
import { useParameter } from "../../ui/hooks";
import { Loaded } from "../../ui/Loaded";
import { Page, Panel } from "../../ui/Page";
import { Chat, useMessage } from "../agents/Chat";
import { Conversation } from "../agents/Conversation";
import { FilesButton, FilesPanel, PanelButton } from "../agents/panels";
import { Transcript } from "./Transcript";

export type Meeting = Result<typeof tb.meeting.get>;

const t = words(
  {
    speaking: "In a round",
    "writing-minutes": "Writing the minutes",
    say: "Speak to the meeting",
    chair: "Chair",
    minutes: "Write the minutes",
    consult: "Ask the chair",
    aside: "A word in private",
    how: "The chair has read the transcript. The participants do not see what you say here.",
    noChair: "There is no chair",
    name: "Name one in the settings of the meeting, or of its studio.",
  },
  {
    speaking: "讨论中",
    "writing-minutes": "正在撰写纪要",
    say: "在会上发言",
    chair: "主席",
    minutes: "撰写纪要",
    consult: "询问主席",
    aside: "私下交流",
    how: "主席已读过会议记录。参会者看不到这里的对话。",
    noChair: "还没有主席",
    name: "请在会议或其工作室的设置中指定。",
  },
);

interface Props {
  meeting: Meeting;
  back: string;
  about: ReactNode;
  actions: ReactNode;
  workspace: Workspace;
  onSay(message: string): Promise<unknown>;
}

export const MeetingStatus = ({ meeting: { status } }: { meeting: Meeting }) =>
  status !== "idle" && <Badge tone="info">{t[status]}</Badge>;

export function Floor({ meeting, back, about, actions, workspace, onSay }: Props) {
  const [[panel, setPanel], message, aside] = [
    useParameter("panel"),
    useMessage(meeting.id),
    useMessage(`${meeting.id} chair`),
  ];
  const isBusy = meeting.status !== "idle";
  const writing = useAction(() => tb.meeting.writeMinutes({ meeting: meeting.id }));
  const minutes = meeting.chair && (
    <Button
      icon={ScrollText}
      needs="change"
      disabled={isBusy || meeting.rounds === 0}
      busy={writing.isPending}
      onClick={() => writing.mutate()}
    >
      {t.minutes}
    </Button>
  );
  const drawer = (
    <Panel title={t.chair} actions={minutes} onClose={() => setPanel("")}>
      {meeting.chair ? (
        <Consultations meeting={meeting.id} message={aside} />
      ) : (
        <Empty icon={Gavel} title={t.noChair}>
          {t.name}
        </Empty>
      )}
    </Panel>
  );
  return (
    <FileDrop workspace={workspace} onSaved={message.mention}>
      <Page
        fills
        back={back}
        title={meeting.title}
        about={
          <>
            {about}
            <MeetingStatus meeting={meeting} />
          </>
        }
        actions={
          <>
            <PanelButton name="chair" icon={Gavel}>
              {t.chair}
            </PanelButton>
            <FilesButton />
            {actions}
          </>
        }
        panel={panel === "chair" ? drawer : <FilesPanel workspace={workspace} />}
      >
        <Chat
          label={t.say}
          message={message}
          workspace={workspace}
          isHeld={isBusy}
          onSend={onSay}
          onStop={isBusy ? () => tb.meeting.stop({ meeting: meeting.id }) : undefined}
        >
          <Transcript meeting={meeting} />
        </Chat>
      </Page>
    </FileDrop>
  );
}

function Consultations({ meeting, message }: { meeting: string; message: ReturnType<typeof useMessage> }) {
  return (
    <Loaded read={useRead(tb.meeting.consultations, { meeting }, { follows: [] })}>
      {(conversation) => (
        <Conversation
          id={conversation}
          label={t.consult}
          message={message}
          onSend={(text) => tb.meeting.consult({ meeting, message: text })}
          empty={
            <Empty icon={Gavel} title={t.aside}>
              {t.how}
            </Empty>
          }
        />
      )}
    </Loaded>
  );
}
