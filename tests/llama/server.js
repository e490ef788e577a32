// llama.cpp on loopback, serving SmolLM2-135M-Instruct.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { targetFolder } from "../mcp/support/paths.js";
import { toGguf } from "./gguf.js";

const SOURCE = `${process.env.HF_ENDPOINT || "https://huggingface.co"}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main`;
const MODEL_FILE = join(targetFolder, "models", "smollm2-135m-instruct.gguf");

/** With curl, which honours the proxy variables and the system's certificates. */
const download = (name) => execFileSync("curl", ["-fsSL", "--retry", "3", `${SOURCE}/${name}`], { maxBuffer: 2 ** 29 });

async function modelFile() {
  if (existsSync(MODEL_FILE)) return MODEL_FILE;
  console.error(`Downloading 270 MB from ${SOURCE}`);
  const files = ["config.json", "tokenizer.json", "tokenizer_config.json"];
  const [config, tokenizer, tokenizerConfig] = files.map((name) => JSON.parse(download(name)));
  await mkdir(dirname(MODEL_FILE), { recursive: true });
  await writeFile(
    `${MODEL_FILE}.part`,
    toGguf({ config, tokenizer, tokenizerConfig, weights: download("model.safetensors") }),
  );
  await rename(`${MODEL_FILE}.part`, MODEL_FILE);
  return MODEL_FILE;
}

/** Gives its base URL. It wants `key`, calls its model `smol`, and ends with the home's test. */
export async function startLlama(home, key) {
  const args = ["--model", await modelFile(), "--alias", "smol", "--host", "127.0.0.1", "--port", "0"];
  args.push("--ctx-size", "4096", "--parallel", "1", "--threads", "1");
  const env = { PATH: process.env.PATH, LLAMA_API_KEY: key };
  const server = home.spawn(args, { program: "llama-server", env, stdio: ["ignore", "ignore", "pipe"] });
  const log = [];
  return new Promise((resolve, reject) => {
    createInterface({ input: server.stderr }).on("line", (line) => {
      log.push(line);
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(`${address}/v1`);
    });
    server.exited.then(() => reject(new Error(`llama-server ended:\n${log.slice(-20).join("\n")}`)), reject);
  });
}
