// A plugin's world, as `host/javascript` describes it to the engine. Names are as JavaScript spells them.

/** A primitive's name in WIT, `json`, `bytes`, or a place in `Plan.types`. */
export type Type = string | number;

export type Definition =
  | { kind: "list" | "option"; of: Type }
  | { kind: "tuple"; items: Type[] }
  | { kind: "record"; fields: [name: string, type: Type][] }
  | { kind: "enum" | "flags"; names: string[] }
  | { kind: "variant" | "result"; cases: [name: string, payload: Type | null][] };

export interface Signature {
  /** The interface that holds the function, as in `acme:notes/tags@1.0.0`, unless the world itself does. */
  interface: string | null;
  /** That interface's own name, as in `tags`. */
  holder: string | null;
  name: string;
  parameters: [name: string, type: Type][];
  result: Type | null;
}

export interface Plan {
  /** The path of the entry module in the project. */
  entry: string;
  types: Definition[];
  /** The glue module numbers the functions in these orders. */
  exports: Signature[];
  imports: Signature[];
}
