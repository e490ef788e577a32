import { words } from "../../language";
import { Checkbox, SelectField } from "../../ui/Field";
import "./agents.css";
import { useAgents } from "./reads";

const t = words(
  {
    chair: "Chair",
    none: "None",
    hint: "Advises you in private and writes the minutes. It never speaks in the meeting.",
  },
  { chair: "主席", none: "无", hint: "私下为你提供建议并撰写纪要，不在会上发言。" },
);

interface Props {
  label: string;
  hint?: string;
  /** Each is a value and its text. */
  options: (readonly [string, string])[];
  /** In the order in which they were ticked. */
  value: string[];
  onChange(value: string[]): void;
  isOrdered?: boolean;
}

export function Choices({ label, hint, options, value, onChange, isOrdered }: Props) {
  return (
    <fieldset className="agents-choices">
      <legend>{label}</legend>
      <div className="row wrap">
        {options.map(([id, text]) => (
          <div key={id} className="row">
            <Checkbox
              label={text}
              value={value.includes(id)}
              onChange={(isIn) => onChange(isIn ? [...value, id] : value.filter((other) => other !== id))}
            />
            {isOrdered && value.includes(id) && <span className="count">{value.indexOf(id) + 1}</span>}
          </div>
        ))}
      </div>
      {hint && <small>{hint}</small>}
    </fieldset>
  );
}

export const useAgentOptions = () => useAgents()?.map(({ id, name }) => [id, name] as const) ?? [];

export function ChairField(field: { value: string; onChange(value: string): void }) {
  return <SelectField label={t.chair} hint={t.hint} options={[["", t.none], ...useAgentOptions()]} {...field} />;
}
