import { Armchair } from "lucide-react";
import { Link, Redirect } from "wouter";
import { path } from "../../api/http";
import { nextPage } from "../../api/pages";
import { usePages, useRead } from "../../api/reads";
import { tb } from "../../api/tb";
import { counted, words } from "../../language";
import type { PageProps } from "../../shell/view";
import { Who } from "../../ui/Avatar";
import { Empty } from "../../ui/Empty";
import { Loaded, More } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { NewButton } from "../agents/Frame";
import { StudioForm } from "./forms";
import { RoomPage } from "./RoomPage";
import { SeatPage } from "./SeatPage";
import { StudioPage } from "./StudioPage";
import { view } from "./view";

const t = words(
  {
    fresh: "New studio",
    none: "No studios yet",
    how: "A studio is a standing team: agents in seats, rooms where they meet, and one workspace for all. Choose New studio.",
    size: (seats: number, rooms: number) => `${counted(seats, "seat")} · ${counted(rooms, "room")}`,
  },
  {
    fresh: "新建工作室",
    none: "还没有工作室",
    how: "工作室是一支常设团队：智能体各居席位，在房间里开会，并共用一个工作区。请点击“新建工作室”。",
    size: (seats, rooms) => `${seats} 个席位 · ${rooms} 个房间`,
  },
);

export default function Studios({ parts: [id, kind, part] }: PageProps) {
  const read = useRead(tb.studio.get, id ? { studio: id } : null);
  if (!id) return <List />;
  return (
    <Loaded read={read}>
      {(studio) => {
        const seat = kind === "seats" && studio.seats.find(({ id }) => id === part);
        const room = kind === "rooms" && studio.rooms.find(({ id }) => id === part);
        if (seat) return <SeatPage key={seat.id} studio={studio} seat={seat} />;
        if (room) return <RoomPage key={room.id} studio={studio} room={room} />;
        return kind && !read.isFetching ? (
          <Redirect to={path`/studios/${id}`} replace />
        ) : (
          <StudioPage studio={studio} />
        );
      }}
    </Loaded>
  );
}

function List() {
  const pages = usePages(tb.studio.list, {}, nextPage);
  const studios = pages.data?.pages.flatMap((page) => page.studios) ?? [];
  return (
    <Page
      title={view.title}
      actions={<NewButton label={t.fresh}>{(close) => <StudioForm onClose={close} />}</NewButton>}
    >
      <Loaded read={pages}>
        {() =>
          studios.length === 0 ? (
            <Empty icon={Armchair} title={t.none}>
              {t.how}
            </Empty>
          ) : (
            <div className="grid">
              {studios.map(({ id, name, seats, rooms }) => (
                <Link key={id} href={path`/studios/${id}`} className="card">
                  <h2 className="truncate">{name}</h2>
                  <div className="row wrap">
                    {seats.map((seat) => (
                      <Who key={seat.id} name={seat.title} />
                    ))}
                  </div>
                  <small>{t.size(seats.length, rooms.length)}</small>
                </Link>
              ))}
            </div>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Page>
  );
}
