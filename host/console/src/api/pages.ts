/** For `usePages`, with an operation that takes `after` and returns `next`. */
export const nextPage = ({ next }: { next: string | null }) => (next ? { after: next } : null);
