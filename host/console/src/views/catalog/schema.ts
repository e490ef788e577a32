// JSON Schema, as far as people need to read it. An upstream server's may be anything, so nothing here trusts it.

export type Schema = Record<string, unknown>;

const asSchema = (value: unknown): Schema => (typeof value === "object" && value !== null ? (value as Schema) : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const choicesOf = (schema: Schema) => asList(schema.anyOf ?? schema.oneOf).map(asSchema);

export function typeOf(schema: Schema): string {
  if ("const" in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (choicesOf(schema).length > 0) return [...new Set(choicesOf(schema).map(typeOf))].join(" | ");
  if (schema.type !== "array")
    return [schema.type ?? "any"]
      .flat()
      .filter((type) => typeof type === "string")
      .join(" | ");
  const item = typeOf(asSchema(schema.items));
  return item.includes("|") ? `(${item})[]` : `${item}[]`;
}

export interface Field {
  name: string;
  schema: Schema;
  isRequired: boolean;
}

/** Of an object, or of the objects that a list or a choice holds. */
export function fieldsOf(schema: Schema): Field[] {
  if (schema.items) return fieldsOf(asSchema(schema.items));
  const own = Object.entries(asSchema(schema.properties)).map(([name, field]) => ({
    name,
    schema: asSchema(field),
    isRequired: asList(schema.required).includes(name),
  }));
  return [...own, ...choicesOf(schema).flatMap(fieldsOf)];
}

const BLANKS = new Map<unknown, unknown>([
  ["string", ""],
  ["integer", 0],
  ["number", 0],
  ["boolean", false],
  ["array", []],
]);

/** A value to start from, with only what is required. */
export function exampleOf(schema: Schema): unknown {
  const [choice] = choicesOf(schema);
  if (choice) return exampleOf(choice);
  if (schema.type !== "object") return schema.const ?? asList(schema.enum)[0] ?? BLANKS.get(schema.type) ?? null;
  const required = fieldsOf(schema).filter(({ isRequired }) => isRequired);
  return Object.fromEntries(required.map(({ name, schema }) => [name, exampleOf(schema)]));
}
