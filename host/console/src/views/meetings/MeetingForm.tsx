import { useState } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { tb } from "../../api/tb";
import { words } from "../../language";
import { TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { ChairField, Choices, useAgentOptions } from "../agents/Choices";
import type { Meeting } from "./Floor";

const t = words(
  {
    fresh: "New meeting",
    settings: "Settings",
    create: "Create",
    save: "Save",
    title: "Title",
    participants: "Participants",
    order: "They speak in the order in which you tick them.",
    nobody: "There are no agents yet. Create some under Agents.",
  },
  {
    fresh: "新建会议",
    settings: "设置",
    create: "创建",
    save: "保存",
    title: "标题",
    participants: "参会者",
    order: "按勾选的顺序发言。",
    nobody: "还没有智能体，请先在“智能体”页创建。",
  },
);

export function MeetingForm({ meeting, onClose }: { meeting?: Meeting; onClose(): void }) {
  const [[, navigate], agents] = [useLocation(), useAgentOptions()];
  const [title, setTitle] = useState(meeting?.title ?? "");
  const [participants, setParticipants] = useState(meeting?.participants.map(({ agentId }) => agentId) ?? []);
  const [chair, setChair] = useState(meeting?.chair ?? "");
  // So that one who has been deleted can be taken out.
  const gone = meeting?.participants.filter(({ agentId }) => !agents.some(([id]) => id === agentId)) ?? [];

  async function save() {
    if (meeting)
      return tb.meeting.update({
        meeting: meeting.id,
        title,
        participants,
        chair: chair === meeting.chair ? null : chair,
      });
    navigate(path`/meetings/${(await tb.meeting.create({ title, participants, chair })).id}`);
  }

  return (
    <FormDialog
      title={meeting ? t.settings : t.fresh}
      submit={meeting ? t.save : t.create}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label={t.title} required value={title} onChange={setTitle} />
      <Choices
        isOrdered
        label={t.participants}
        hint={agents.length > 0 ? t.order : t.nobody}
        options={[...agents, ...gone.map(({ agentId, name }) => [agentId, name] as const)]}
        value={participants}
        onChange={setParticipants}
      />
      <ChairField value={chair} onChange={setChair} />
    </FormDialog>
  );
}
