import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Stands between the browser and the test's server, as a network that can be cut. */
export async function startRelay(home, { hostname, port }) {
  const [sockets, relay] = [new Set(), { isCut: false }];
  const server = createServer((near) => {
    if (relay.isCut) return near.destroy();
    const far = connect(port, hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from
        .on("error", () => to.destroy())
        .on("close", () => (sockets.delete(from), to.destroy()))
        .pipe(to);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  relay.url = new URL(`http://127.0.0.1:${server.address().port}`);
  relay.cut = () => {
    relay.isCut = true;
    sockets.forEach((socket) => socket.destroy());
  };
  relay.mend = () => (relay.isCut = false);
  home.atEnd(() => (relay.cut(), server.close()));
  return relay;
}
