// The real embedding models. They are pulled once, into the tools folder of `.ci/setup`, and shared by all tests.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { binary, targetFolder } from "./paths.js";

export const english = "all-MiniLM-L6-v2";
export const multilingual = "paraphrase-multilingual-MiniLM-L12-v2";
export const toolsFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "witmoot-tools");

const shelf = join(toolsFolder, "models");

/** Pulls the model if it is not there. */
export function modelFolder(name) {
  const folder = join(shelf, `sentence-transformers+${name}`);
  if (!existsSync(folder)) {
    const env = { ...process.env, WITMOOT_HOME: join(targetFolder, "no-home"), WITMOOT_EMBED_DIR: shelf };
    execFileSync(binary, ["model", "pull", name], { env, stdio: ["ignore", "ignore", "inherit"] });
  }
  return folder;
}

/** The variables that make a process use a model. */
export function modelVariables(name) {
  modelFolder(name);
  return { WITMOOT_EMBED_DIR: shelf, WITMOOT_EMBED_MODEL: name };
}

/** Gives a home a copy of a model, and chooses it. */
export function useModel(home, name) {
  execFileSync(binary, ["model", "pull", modelFolder(name)], { env: { WITMOOT_HOME: home }, stdio: "pipe" });
}
