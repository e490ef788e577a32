// Where each chain lies. It follows from the forks alone, so a thought has its place before it is loaded.

import { chainOf, type Fork, MAIN, type Spot } from "./model";

export const CARD = { width: 320, height: 72 };
export const PITCH = { x: 368, y: 100 };

export interface Lane {
  chain: string;
  /** 0 is the main chain's. Branches go to either side. */
  column: number;
  top: number;
  /** 1 for a stub. */
  rows: number;
  isOpen: boolean;
  fork?: Fork;
}

export type Lanes = Map<string, Lane>;

export interface Point {
  x: number;
  y: number;
}

/** A branch that forks from a folded one has no lane. */
export function layLanes(mainRows: number, forks: Fork[], isOpen: (chain: string) => boolean): Lanes {
  const lanes: Lanes = new Map([[MAIN, { chain: MAIN, column: 0, top: 0, rows: mainRows, isOpen: true }]]);
  const columns = new Map<number, Lane[]>();
  const isFree = (column: number, top: number, rows: number) =>
    !columns.get(column)?.findLast((lane) => lane.top < top + rows && top < lane.top + lane.rows);
  for (const fork of forks) {
    const { parent, branchId: chain } = fork;
    const from = parent && lanes.get(chainOf(parent));
    if (from?.isOpen === false || (parent && !from)) continue;
    const [top, rows] = [from ? from.top + parent.row + 1 : 0, isOpen(chain) ? fork.thoughtCount : 1];
    const side = Math.sign(from?.column ?? 0);
    let column = side ? (from?.column ?? 0) + side : 1;
    while (!isFree(column, top, rows)) column = side ? column + side : column > 0 ? -column : 1 - column;
    const lane = { chain, column, top, rows, isOpen: isOpen(chain), fork };
    lanes.set(chain, lane);
    columns.get(column)?.push(lane);
    if (!columns.has(column)) columns.set(column, [lane]);
  }
  return lanes;
}

/** A card's top left corner. */
export const corner = (lane: Lane, row: number): Point => ({
  x: lane.column * PITCH.x - CARD.width / 2,
  y: (lane.top + row) * PITCH.y,
});

export function cornerOf(lanes: Lanes, spot: Spot | null | undefined): Point | undefined {
  const lane = spot && lanes.get(chainOf(spot));
  return spot && lane?.isOpen ? corner(lane, spot.row) : undefined;
}

/** Rows and columns, all inclusive. */
export interface Sight {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export function extentOf(lanes: Lanes): Sight {
  const extent = { top: 0, bottom: 0, left: 0, right: 0 };
  for (const { top, rows, column } of lanes.values()) {
    extent.bottom = Math.max(extent.bottom, top + rows - 1);
    [extent.left, extent.right] = [Math.min(extent.left, column), Math.max(extent.right, column)];
  }
  return extent;
}

export const isInSight = ({ top, rows, column }: Lane, sight: Sight) =>
  top <= sight.bottom && top + rows > sight.top && column >= sight.left && column <= sight.right;
