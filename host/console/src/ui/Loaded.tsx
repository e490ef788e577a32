import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/http";
import { words } from "../language";
import { Button } from "./Button";
import { Prose } from "./Prose";

const t = words(
  { loading: "Loading", retry: "Try again", more: "Show more" },
  { loading: "正在加载", retry: "重试", more: "显示更多" },
);

/** A message this long may have to be scrolled. */
const LONG = 400;

interface Read<T> {
  data: T | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** What was read stays on the page while the server is away, but not once the server says that it is gone. */
export function Loaded<T>({ read, children }: { read: Read<T>; children(data: T): ReactNode }) {
  const { data, error } = read;
  const isPassing = error instanceof ApiError && error.isPassing;
  if (error && !(isPassing && data !== undefined)) return <Failure error={error} retry={read.refetch} />;
  return data === undefined ? <Spinner /> : children(data);
}

export function Spinner() {
  return (
    <div className="spinner" role="progressbar" aria-label={t.loading}>
      <LoaderCircle aria-hidden className="spin" />
    </div>
  );
}

export function Failure({ error, retry }: { error: { message: string }; retry?(): unknown }) {
  return (
    <div className="notice" data-tone="danger" role="alert" tabIndex={error.message.length > LONG ? 0 : undefined}>
      <CircleAlert aria-hidden />
      <Prose>{error.message}</Prose>
      {retry && <Button onClick={() => retry()}>{t.retry}</Button>}
    </div>
  );
}

interface Pages {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(): unknown;
}

export function More({ pages }: { pages: Pages }) {
  return (
    pages.hasNextPage && (
      <Button kind="quiet" busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
        {t.more}
      </Button>
    )
  );
}
