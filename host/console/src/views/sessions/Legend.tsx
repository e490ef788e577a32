import { words } from "../../language";
import { Glyph } from "./Cards";
import { LINKS, LOOKS } from "./looks";
import type { ThoughtType } from "./model";

export function Legend() {
  return (
    <details className="sessions-legend">
      <summary>{words("Legend", "图例")}</summary>
      <ul>
        {Object.entries(LOOKS).map(([type, { name }]) => (
          <li key={type}>
            <Glyph type={type as ThoughtType} />
            {name}
          </li>
        ))}
        {Object.entries(LINKS).map(([kind, { does, tone }]) => (
          <li key={kind}>
            <svg aria-hidden data-link={kind} data-tone={tone}>
              <path d="M0 10H17" />
              <path d="M24 10l-8 -4.5v9z" />
            </svg>
            {does}
          </li>
        ))}
      </ul>
    </details>
  );
}
