import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { words } from "../../language";
import { TextField } from "../../ui/Field";
import { modelsOf, useProviders } from "./provider";
import { useAgents } from "./reads";

const t = words(
  {
    model: "Model",
    hint: "PROVIDER:MODEL, such as local:qwen3",
    unknown: (name: string) => `There is no provider ${name} yet. Add it under Providers.`,
  },
  {
    model: "模型",
    hint: "提供方:模型，如 local:qwen3",
    unknown: (name) => `还没有名为 ${name} 的提供方，请在“提供方”页添加。`,
  },
);

/** Suggests the models that are in use, and to the operator, those of the provider that has been typed. */
export function ModelField(field: { value: string; onChange(value: string): void }) {
  const [list, providers] = [useId(), useProviders().data?.map(({ name }) => name)];
  const provider = /^([^:]+):/.exec(field.value)?.[1] ?? "";
  const isKnown = providers?.includes(provider);
  const offered = useQuery({
    queryKey: ["models", provider],
    queryFn: ({ signal }) => modelsOf(provider, signal),
    enabled: isKnown === true,
    staleTime: 60_000,
  });
  const suggestions = new Set([
    ...(useAgents()?.map(({ model }) => model) ?? []),
    ...(offered.data?.map((model) => `${provider}:${model}`) ?? providers?.map((name) => `${name}:`) ?? []),
  ]);
  return (
    <>
      <TextField
        label={t.model}
        hint={provider && isKnown === false ? t.unknown(provider) : t.hint}
        list={list}
        required
        {...field}
      />
      <datalist id={list}>
        {[...suggestions].map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
