import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";

const TYPING_PAUSE_MS = 200;

/** State that lives in the address, so that a reload or a link keeps it. Empty is absent. */
export function useParameter(name: string): [string, (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  function set(value: string) {
    // From the address itself, so that two of these can be set in one go.
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParameters(next, { replace: true });
  }
  return [parameters.get(name) ?? "", set];
}

/** A value, once it has stopped changing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
