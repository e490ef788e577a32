import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "tests/fixtures/thoughtbox/", "tests/fixtures/versions/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: ["error", "always", { null: "ignore" }], "no-var": "error", "prefer-const": "error" },
  },
  {
    files: [
      "eslint.config.js",
      "fuzz/*.js",
      "tests/bench/**",
      "tests/conformance/**",
      "tests/faults/**",
      "tests/llama/**",
      "tests/mcp/**",
    ],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  {
    files: ["examples/demo/*.mjs", "release/**", "tests/compatibility/*.js", "verifier/**"],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  {
    // These also hand functions to the browser.
    files: ["tests/console/**", "tests/bench/console.js"],
    languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } },
  },
  {
    // The prelude of every script: QuickJS has the first of these, and the prelude itself defines the second.
    files: ["sdk/js/**"],
    languageOptions: { globals: { DOMException: "readonly", URLSearchParams: "readonly" } },
  },
  {
    // Scripts that run in the sandbox.
    files: ["examples/**/*.js", "tests/compatibility/scripts/**"],
    languageOptions: { globals: { catalog: "readonly", console: "readonly", tb: "readonly" } },
  },
];
