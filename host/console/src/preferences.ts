// What this browser remembers. Unlike a cookie, it is not sent to other programs' ports on the same host.

type Name = "token" | "language" | "theme";

// A browser that forbids storage throws, and the page then remembers only until it is closed.
const inMemory = new Map<Name, string | null>();

export function recall(name: Name): string | null {
  try {
    return localStorage.getItem(`witmoot.${name}`);
  } catch {
    return inMemory.get(name) ?? null;
  }
}

export function remember(name: Name, value: string | null) {
  try {
    if (value === null) localStorage.removeItem(`witmoot.${name}`);
    else localStorage.setItem(`witmoot.${name}`, value);
  } catch {
    inMemory.set(name, value);
  }
}
