const KEY = "witmoot.playground";

const FIRST = `const { sessions } = await tb.thought.session.list({ limit: 5 });
console.log("Sessions:", sessions.length);
return sessions.map(({ id, title }) => ({ id, title }));
`;

let inMemory: string | undefined;

/** The playground's script. It outlasts a reload, and is never in the address, where a link could plant one. */
export const draft = {
  get code() {
    try {
      return inMemory ?? sessionStorage.getItem(KEY) ?? FIRST;
    } catch {
      return FIRST;
    }
  },
  set code(code: string) {
    inMemory = code;
    try {
      sessionStorage.setItem(KEY, code);
    } catch {
      // Storage is full or forbidden, and the script lasts until the page is closed.
    }
  },
};
