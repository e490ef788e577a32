import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

// Debian keeps the server's programs off PATH, and they refuse to run as root.
const installed = "/usr/lib/postgresql";
const versions = existsSync(installed) ? readdirSync(installed).toSorted((a, b) => b - a) : [];
const bin = versions.map((version) => join(installed, version, "bin")).find((it) => existsSync(join(it, "initdb")));
const program = (name) => (bin ? join(bin, name) : name);
const idOfNobody = (which) => Number(execFileSync("id", [which, "nobody"], { encoding: "utf8" }));

/** A PostgreSQL server on loopback, with its usual settings, so it syncs each commit. */
export class Postgres {
  // Unlike /tmp, it is seldom in memory.
  #folder = mkdtempSync(join(existsSync("/var/tmp") ? "/var/tmp" : tmpdir(), "witmoot-postgres-"));
  #options = { cwd: this.#folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  #port;
  #server;

  static async start() {
    const postgres = new Postgres();
    await postgres.#create();
    await postgres.resume();
    return postgres;
  }

  get url() {
    return `postgres://team@127.0.0.1:${this.#port}/postgres`;
  }

  async resume() {
    const args = ["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", String(this.#port)];
    const server = spawn(program("postgres"), args, { ...this.#options, stdio: ["ignore", "ignore", "pipe"] });
    server.exited = once(server, "close");
    this.#server = server;
    let log = "";
    await new Promise((resolve, reject) => {
      createInterface({ input: server.stderr }).on("line", (line) => {
        log += `${line}\n`;
        if (line.includes("ready to accept connections")) resolve();
      });
      server.exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
  }

  /** It stops at once, and has to recover from its write-ahead log. */
  async crash() {
    this.#server.kill("SIGQUIT");
    await this.#server.exited;
  }

  async close() {
    await this.crash();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** A sampler of one prepared insert that commits by itself, as `psql` times it. */
  committedInsert(text) {
    const psql = spawn(program("psql"), ["-Xq", "-v", "ON_ERROR_STOP=1", this.url], {
      env: this.#options.env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.#server.exited.then(() => psql.stdin.end());
    const lines = createInterface({ input: psql.stdout })[Symbol.asyncIterator]();
    psql.stdin.write("CREATE TABLE lines (text text); PREPARE add AS INSERT INTO lines VALUES ($1);\n\\timing on\n");
    return async () => {
      psql.stdin.write(`EXECUTE add('${text.replaceAll("'", "''")}');\n`);
      const { value = "" } = await lines.next();
      return Number(/^Time: ([\d.]+) ms/.exec(value)?.[1] ?? assert.fail(`psql said: ${value}`));
    };
  }

  async #create() {
    if (process.getuid() === 0) {
      Object.assign(this.#options, { uid: idOfNobody("-u"), gid: idOfNobody("-g") });
      chownSync(this.#folder, this.#options.uid, this.#options.gid);
    }
    const args = "-D data --username team --auth trust --encoding UTF8 --no-locale --no-sync".split(" ");
    execFileSync(program("initdb"), args, this.#options);
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    this.#port = probe.address().port;
    await once(probe.close(), "close");
  }
}
