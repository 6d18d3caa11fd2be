import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// React calls what an effect returns. Types cannot tell: `scrollTo` is typed as void, and gives a promise in Chromium.
const EFFECT = "CallExpression[callee.name=/^use(Layout|Insertion)?Effect$/]";
const RETURNS_A_VALUE = "ReturnStatement[argument][argument.type!='ArrowFunctionExpression']";
const RETURNS_BY_ACCIDENT =
  "Give an effect a body in braces, which returns nothing or `() => …` to clean up.";

export default defineConfig(
  { ignores: ["target/", "**/dist/", ".cache/", "fuzz/", "ui/src/bindings.ts", "**/*.js", "**/*.mjs"] },
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  typescript.configs.strict,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe"] }] },
      ],
    },
  },
  {
    files: ["ui/src/**"],
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']",
          message: "What a plan says must stay text.",
        },
        {
          selector: `${EFFECT} > ArrowFunctionExpression.arguments[expression=true][body.type!='ArrowFunctionExpression']`,
          message: RETURNS_BY_ACCIDENT,
        },
        {
          selector: `${EFFECT} > .arguments:first-child:not(:function)`,
          message: RETURNS_BY_ACCIDENT,
        },
        {
          selector: `${EFFECT} > :function > BlockStatement > ${RETURNS_A_VALUE}, ${EFFECT} > :function > BlockStatement > IfStatement > ${RETURNS_A_VALUE}, ${EFFECT} > :function > BlockStatement > IfStatement > BlockStatement > ${RETURNS_A_VALUE}`,
          message: RETURNS_BY_ACCIDENT,
        },
      ],
    },
  },
);
