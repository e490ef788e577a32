import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const STAYS_TEXT = "Agents' text stays text: render it as a child, or with <Markdown>.";

export default [
  { ignores: ["operations.d.ts"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  {
    plugins: { "react-hooks": hooks },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      // The declarations of a script's sandbox have these, and a page does not.
      "no-restricted-globals": ["error", "tb", "catalog"],
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: STAYS_TEXT },
        { selector: "MemberExpression[property.name=/^(inner|outer)HTML$/]", message: STAYS_TEXT },
      ],
    },
  },
];
