import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { ApiError, get } from "../api/http";
import { followLedger } from "../api/ledger";
import { type Me, MeContext } from "../api/me";
import { reads } from "../api/reads";
import { words } from "../language";
import { Failure, Spinner } from "../ui/Loaded";
import { Shell } from "./Shell";
import { SignInForm } from "./SignIn";
import "./shell.css";

const t = words({ usualProject: "Go to the usual project" }, { usualProject: "前往默认项目" });

const RETRY_MS = 2000;

export function App() {
  const { data, error, refetch } = useQuery({
    queryKey: ["me"],
    queryFn: () => get<Me>("/api/me"),
    refetchInterval: ({ state }) => state.error instanceof ApiError && state.error.isPassing && RETRY_MS,
  });
  const isShutOut = error instanceof ApiError && !error.isPassing;
  if (data && !isShutOut) return <Following me={data} />;
  return (
    <main className="gate">
      <img src="/icon.svg" alt="" width={56} height={56} />
      <h1>Witmoot</h1>
      {!error && <Spinner />}
      {error && !(isShutOut && error.status === 401) && <Failure error={error} retry={refetch} />}
      {isShutOut && error.status !== 400 && <SignInForm />}
      {isShutOut && location.search.includes("project=") && <a href="/">{t.usualProject}</a>}
    </main>
  );
}

function Following({ me }: { me: Me }) {
  useEffect(() => {
    const stop = new AbortController();
    // A server that has restarted may no longer know the viewer, and reads that failed meanwhile can now succeed.
    const readAgain = () => void reads.invalidateQueries();
    followLedger(reads.getQueryData<Me>(["me"])?.seq ?? 0, stop.signal, readAgain).catch(readAgain);
    return () => stop.abort();
  }, []);
  return (
    <MeContext value={me}>
      <Shell />
    </MeContext>
  );
}
