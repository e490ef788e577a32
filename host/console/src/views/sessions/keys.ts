import type { Lane, Lanes } from "./lanes";
import { chainOf } from "./model";

const PAGE_ROWS = 6;

const DOWN = new Map([
  ["ArrowUp", -1],
  ["ArrowDown", 1],
  ["PageUp", -PAGE_ROWS],
  ["PageDown", PAGE_ROWS],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/** Where a key leads from a row of a lane. Up from a branch's first row is where it forks. */
export function moved(key: string, lanes: Lanes, lane: Lane, row: number): { chain: string; row: number } | undefined {
  const within = ({ chain, rows }: Lane, row: number) => ({ chain, row: Math.max(0, Math.min(row, rows - 1)) });
  const [down, parent] = [DOWN.get(key), lane.fork?.parent];
  if (down === -1 && row === 0 && parent) return { chain: chainOf(parent), row: parent.row };
  if (down !== undefined) return within(lane, row + down);
  if (key !== "ArrowLeft" && key !== "ArrowRight") return undefined;

  const [side, at] = [key === "ArrowLeft" ? -1 : 1, lane.top + row];
  const distance = ({ top, rows, column }: Lane) =>
    Math.max(top - at, at - (top + rows - 1), 0) + Math.abs(column - lane.column);
  const beside = [...lanes.values()].filter(({ column, rows }) => rows > 0 && Math.sign(column - lane.column) === side);
  const [nearest] = beside.sort((a, b) => distance(a) - distance(b));
  return nearest && within(nearest, at - nearest.top);
}
