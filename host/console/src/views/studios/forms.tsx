import { useState } from "react";
import { useLocation } from "wouter";
import { path } from "../../api/http";
import { type Result, tb } from "../../api/tb";
import { words } from "../../language";
import { SelectField, TextArea, TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/Form";
import { ChairField, Choices, useAgentOptions } from "../agents/Choices";

export type Studio = Result<typeof tb.studio.get>;
export type Seat = Studio["seats"][number];
export type Room = Studio["rooms"][number];

const t = words(
  {
    newStudio: "New studio",
    newSeat: "New seat",
    newRoom: "New room",
    settings: "Settings",
    create: "Create",
    save: "Save",
    name: "Name",
    title: "Title",
    agent: "Agent",
    choose: "Choose an agent",
    duty: "Duty",
    dutyHint: "One line, which tells the other seats when to contact this one.",
    role: "Role",
    roleHint: "Added to the agent's prompt.",
    topic: "Topic",
    seats: "Seats",
    order: "They speak in the order in which you tick them.",
    mode: "Mode",
    build: "Build: the seats may change things",
    plan: "Plan: the seats can only read",
  },
  {
    newStudio: "新建工作室",
    newSeat: "新建席位",
    newRoom: "新建房间",
    settings: "设置",
    create: "创建",
    save: "保存",
    name: "名称",
    title: "头衔",
    agent: "智能体",
    choose: "选择智能体",
    duty: "职责",
    dutyHint: "用一句话告诉其他席位何时该联系它。",
    role: "角色",
    roleHint: "会追加到智能体的提示词之后。",
    topic: "话题",
    seats: "席位",
    order: "按勾选的顺序发言。",
    mode: "模式",
    build: "执行：席位可以做出更改",
    plan: "规划：席位只能读取",
  },
);

const wording = (old: unknown, fresh: string) =>
  old ? { title: t.settings, submit: t.save } : { title: fresh, submit: t.create };

export function StudioForm({ studio, onClose }: { studio?: Studio; onClose(): void }) {
  const [, navigate] = useLocation();
  const [name, setName] = useState(studio?.name ?? "");
  const [chair, setChair] = useState(studio?.chair ?? "");

  async function save() {
    if (studio) return tb.studio.update({ studio: studio.id, name, chair: chair === studio.chair ? null : chair });
    navigate(path`/studios/${(await tb.studio.create({ name, chair: chair || null })).id}`);
  }

  return (
    <FormDialog {...wording(studio, t.newStudio)} onSubmit={save} onClose={onClose}>
      <TextField label={t.name} required value={name} onChange={setName} />
      <ChairField value={chair} onChange={setChair} />
    </FormDialog>
  );
}

export function SeatForm({ studio, seat, onClose }: { studio: Studio; seat?: Seat; onClose(): void }) {
  const [title, setTitle] = useState(seat?.title ?? "");
  const [agent, setAgent] = useState(seat?.agentId ?? "");
  const [duty, setDuty] = useState(seat?.duty ?? "");
  const [role, setRole] = useState(seat?.role ?? "");
  const settings = { studio: studio.id, title, agent, duty, role };
  const save = () => (seat ? tb.studio.seat.update({ ...settings, seat: seat.id }) : tb.studio.seat.add(settings));
  return (
    <FormDialog {...wording(seat, t.newSeat)} onSubmit={save} onClose={onClose}>
      <TextField label={t.title} required value={title} onChange={setTitle} />
      <SelectField
        label={t.agent}
        required
        options={[["", t.choose], ...useAgentOptions()]}
        value={agent}
        onChange={setAgent}
      />
      <TextField label={t.duty} hint={t.dutyHint} value={duty} onChange={setDuty} />
      <TextArea label={t.role} hint={t.roleHint} value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function RoomForm({ studio, room, onClose }: { studio: Studio; room?: Room; onClose(): void }) {
  const [topic, setTopic] = useState(room?.topic ?? "");
  const [seats, setSeats] = useState(room?.seats ?? studio.seats.map(({ id }) => id));
  const [mode, setMode] = useState(room?.mode ?? "build");
  const settings = { topic, seats, mode };
  const save = () =>
    room
      ? tb.studio.room.update({ ...settings, room: room.id })
      : tb.studio.room.create({ ...settings, studio: studio.id });
  return (
    <FormDialog {...wording(room, t.newRoom)} onSubmit={save} onClose={onClose}>
      <TextField label={t.topic} required value={topic} onChange={setTopic} />
      <Choices
        isOrdered
        label={t.seats}
        hint={t.order}
        options={studio.seats.map(({ id, title }) => [id, title])}
        value={seats}
        onChange={setSeats}
      />
      <SelectField
        label={t.mode}
        options={[
          ["build", t.build],
          ["plan", t.plan],
        ]}
        value={mode}
        onChange={setMode}
      />
    </FormDialog>
  );
}
