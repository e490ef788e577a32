import { words } from "../../language";
import { Prose } from "../../ui/Prose";
import { type Field, fieldsOf, type Schema, typeOf } from "./schema";

const t = words({ nothing: "Nothing", fields: "Its fields" }, { nothing: "无", fields: "其字段" });

export function Fields({ schema }: { schema: Schema }) {
  const [fields, type] = [fieldsOf(schema), typeOf(schema)];
  if (fields.length === 0) return schema.properties ? <p className="muted">{t.nothing}</p> : <code>{type}</code>;
  return (
    <>
      {type !== "object" && <code>{type}</code>}
      <FieldList fields={fields} />
    </>
  );
}

function FieldList({ fields }: { fields: Field[] }) {
  return (
    <ul className="catalog-fields">
      {fields.map(({ name, schema, isRequired }, index) => (
        <li key={index}>
          <code>
            <strong>{name}</strong>
            {isRequired ? "" : "?"}: <span className="catalog-type">{typeOf(schema)}</span>
          </code>
          {typeof schema.description === "string" && <Prose>{schema.description}</Prose>}
          {fieldsOf(schema).length > 0 && (
            <details>
              <summary>{t.fields}</summary>
              <FieldList fields={fieldsOf(schema)} />
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}
