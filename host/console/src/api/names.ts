// The names behind ids, for lists to choose from.

import { useEffect } from "react";
import { nextPage } from "./pages";
import { usePages } from "./reads";
import { tb } from "./tb";

const PAGE = { limit: 1000 };

interface Named {
  id: string;
  name: string;
}

function useNames(
  all: Named[] = [],
  pages: { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage(): unknown },
) {
  const { hasNextPage, isFetching, isError, fetchNextPage } = pages;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  const find = (reference: string) => all.find(({ id, name }) => id === reference || name === reference);
  return {
    options: all.map(({ id, name }) => [id, name] as const),
    /** These take a name or an id, and give it back if nothing has it. */
    nameOf: (reference: string) => find(reference)?.name ?? reference,
    idOf: (reference: string) => find(reference)?.id ?? reference,
  };
}

export function useAgentNames() {
  const pages = usePages(tb.agent.list, PAGE, nextPage);
  return useNames(
    pages.data?.pages.flatMap((page) => page.agents),
    pages,
  );
}

export function useWorkflowNames() {
  const pages = usePages(tb.workflow.list, PAGE, nextPage);
  return useNames(
    pages.data?.pages.flatMap((page) => page.workflows),
    pages,
  );
}
