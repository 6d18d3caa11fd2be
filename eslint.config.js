import { readdirSync } from "node:fs";
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// React calls what an effect returns. Types cannot tell: `scrollTo` is typed as void, and gives a promise in Chromium.
const EFFECT = "CallExpression[callee.name=/^use(Layout|Insertion)?Effect$/]";
const RETURNS_A_VALUE = "ReturnStatement[argument][argument.type!='ArrowFunctionExpression']";
const RETURNS_BY_ACCIDENT =
  "Give an effect a body in braces, which returns nothing or `() => …` to clean up.";

// The folders of ui/src, lowest first. Each may import only from those before it, so there is no circle.
const FEATURES = [
  // What many features use.
  ...["identity", "palette", "connections", "questions", "comments", "maintenance", "agents"],
  // How a plan is shown, and what it would do.
  ...["plan", "graph", "changes", "outcome"],
  // Asking for a signature, and the people who give one.
  ...["approval", "team"],
  // Where plans come from.
  ...["import", "folders", "planner", "editor", "goals", "schedules", "tasks"],
  // The approval dialog, which shows all of those.
  "signing",
  // Pages that put features together.
  ...["history", "runs", "plans", "settings", "inbox"],
];
const LAYERS = ["kit", "shell", ...FEATURES.map((name) => `features/${name}`), "app"];

const foldersIn = (path) =>
  readdirSync(new URL(`ui/src/${path}`, import.meta.url), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => path + entry.name);
const unplaced = [...foldersIn(""), ...foldersIn("features/")].filter(
  (folder) => ![...LAYERS, "features", "styles"].includes(folder),
);
if (unplaced.length > 0)
  throw new Error(`Give ${unplaced.join(", ")} a place in the order in eslint.config.js.`);

const POINTS_UP =
  "This import points up the order in eslint.config.js. Move what both need down, or join them in a page.";
/** Matches a relative path into any folder above this one. */
const above = (layer) => {
  const names = LAYERS.slice(LAYERS.indexOf(layer) + 1).map((it) => it.replace("features/", ""));
  return `^(\\.\\.\\x2f)+(features\\x2f)?(${names.join("|")})(\\x2f|$)`;
};

const RESTRICTED_SYNTAX = [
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
];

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
      "no-restricted-syntax": ["error", ...RESTRICTED_SYNTAX],
    },
  },
  LAYERS.slice(0, -1).map((layer) => ({
    files: [`ui/src/${layer}/**`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: above(layer), caseSensitive: true, message: POINTS_UP }] },
      ],
      // That rule does not see `import()`.
      "no-restricted-syntax": [
        "error",
        ...RESTRICTED_SYNTAX,
        { selector: `ImportExpression[source.value=/${above(layer)}/]`, message: POINTS_UP },
      ],
    },
  })),
);
