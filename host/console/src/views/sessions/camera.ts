// What the window shows of the graph, and how it moves.

import { useReactFlow, useShallow, useViewportStore, type Viewport } from "@xyflow/react";
import { CARD, PITCH, type Point, type Sight } from "./lanes";

const EDGE = 32;
/** Leaves room below a thought for the next, which is then in sight as soon as it is drawn. */
const BELOW = PITCH.y + 8;
/** The sight moves by this many rows at a time, so that most frames of a pan render nothing. */
const STRIDE = 4;
/** A session opens whole if that takes no smaller a scale than this. */
const LEGIBLE_ZOOM = 0.75;
const GLIDE_MS = 180;

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

export function useSight(): Sight {
  return useViewportStore(
    useShallow(({ transform: [x, y, zoom], width, height }) => ({
      top: Math.floor(-y / zoom / PITCH.y / STRIDE) * STRIDE - 1,
      bottom: Math.ceil((height - y) / zoom / PITCH.y / STRIDE) * STRIDE + 1,
      left: Math.floor(-x / zoom / PITCH.x),
      right: Math.ceil((width - x) / zoom / PITCH.x),
    })),
  );
}

export function useCamera(lastRow: number) {
  const flow = useReactFlow();
  const [width, height] = useViewportStore(useShallow(({ width, height }) => [width, height] as const));

  // Until its first move, the window is at the origin, which is no place to look at.
  const isPlaced = useViewportStore(({ transform: [x, y] }) => x !== 0 || y !== 0);

  function sees(card: Point, { x, y, zoom }: Viewport = flow.getViewport()) {
    const [left, top] = [x + card.x * zoom, y + card.y * zoom];
    return left >= 0 && left + CARD.width * zoom <= width && top >= 0 && top + CARD.height * zoom <= height;
  }

  /** Moves as little as it can, keeping the main chain in the middle if that leaves the card in sight. */
  function show(card: Point) {
    const now = flow.getViewport();
    const fitting = (height - 2 * EDGE) / (lastRow * PITCH.y + CARD.height);
    const zoom = isPlaced || fitting < LEGIBLE_ZOOM ? now.zoom : Math.min(1, fitting);
    const [left, top] = [card.x * zoom, card.y * zoom];
    const side = Math.min(EDGE, (width - CARD.width * zoom) / 2);
    const x = clamp(width / 2, side - left, width - side - left - CARD.width * zoom);
    const nearest = clamp(now.y, EDGE - top, height - top - (CARD.height + BELOW) * zoom);
    const wanted = Math.abs(nearest - now.y) > height ? height / 2 - top : nearest;
    const atEnd = height - (lastRow * PITCH.y + CARD.height + BELOW) * zoom;
    const y = zoom <= fitting ? EDGE : Math.min(EDGE, Math.max(wanted, atEnd));
    const isNear = isPlaced && Math.hypot(x - now.x, y - now.y) <= 1.5 * PITCH.y;
    const glides = isNear && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    void flow.setViewport({ x, y, zoom }, glides ? { duration: GLIDE_MS, interpolate: "linear" } : undefined);
  }

  function scrollTo(row: number) {
    const now = flow.getViewport();
    void flow.setViewport({ ...now, y: Math.min(EDGE, height / 2 - clamp(row, 0, lastRow) * PITCH.y * now.zoom) });
  }

  return { width, height, isPlaced, sees, show, scrollTo };
}

export const useMiddleRow = () =>
  useViewportStore(({ transform: [, y, zoom], height }) => Math.round((height / 2 - y) / zoom / PITCH.y));
