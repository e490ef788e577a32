import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled<Value> {
  label: string;
  hint?: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

type Control<Tag extends "input" | "textarea" | "select", Value> = Labelled<Value> &
  Omit<ComponentProps<Tag>, "value" | "onChange">;

interface FieldProps {
  label: string;
  hint?: string;
  children(control: { id: string; "aria-describedby"?: string }): ReactNode;
}

function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, onChange, ...rest }: Control<"input", string>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input autoComplete="off" {...control} {...rest} onChange={({ target }) => onChange(target.value)} />
      )}
    </Field>
  );
}

/** A whole number. Empty is null. */
export function NumberField({ value, onChange, ...rest }: Control<"input", number | null>) {
  const change = (text: string) => onChange(text === "" ? null : Number(text));
  return <TextField type="number" {...rest} value={String(value ?? "")} onChange={change} />;
}

export function TextArea({ label, hint, onChange, ...rest }: Control<"textarea", string>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <textarea rows={4} {...control} {...rest} onChange={({ target }) => onChange(target.value)} />}
    </Field>
  );
}

type Choice<Value extends string> = Control<"select", Value> & {
  options: readonly (readonly [NoInfer<Value>, string])[];
};

/** With no label to be seen, for a toolbar. Each option is a value and its text. */
export function Select<Value extends string>({ label, options, onChange, ...rest }: Omit<Choice<Value>, "hint">) {
  return (
    <select aria-label={label} {...rest} onChange={({ target }) => onChange(target.value as Value)}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SelectField<Value extends string>({ hint, ...select }: Choice<Value>) {
  return (
    <Field label={select.label} hint={hint}>
      {(control) => <Select {...control} {...select} />}
    </Field>
  );
}

export function Checkbox({ label, hint, value, onChange, ...rest }: Control<"input", boolean>) {
  return (
    <label className="row" title={hint}>
      <input type="checkbox" checked={value} {...rest} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}

export function SearchBox({ label, onChange, ...rest }: Omit<Control<"input", string>, "hint">) {
  return (
    <div className="search-box">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        {...rest}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}
