import { lazy } from "react";
import type { PageProps } from "../../shell/view";
import "./catalog.css";
import { Operations } from "./Operations";
import { Plugins } from "./Plugins";
import { Upstreams } from "./Upstreams";

const Playground = lazy(() => import("./Playground"));

/** An operation's name has a dot, so it is never one of these words. */
export default function Catalog({ parts: [first, second] }: PageProps) {
  if (first === "playground") return <Playground />;
  if (first === "plugins") return <Plugins selected={second} />;
  if (first === "upstream") return <Upstreams />;
  return <Operations selected={first} />;
}
