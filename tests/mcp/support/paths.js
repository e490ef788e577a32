import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR || "target");
export const binary = join(targetFolder, "release", "witmoot");

/** A component built by `./just guests`. */
export const guest = (crate) => join(targetFolder, "guests", "wasm32-wasip2", "release", `${crate}.wasm`);
