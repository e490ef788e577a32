import { toneOf } from "./tone";

export function Avatar({ name }: { name: string }) {
  return (
    <span className="avatar" data-tone={toneOf(name)} title={name} aria-hidden>
      {[...name][0]?.toUpperCase()}
    </span>
  );
}

export function Who({ name }: { name: string }) {
  return (
    <span className="who">
      <Avatar name={name} />
      <bdi className="truncate">{name}</bdi>
    </span>
  );
}
