/** Reads and writes the simple templates and checks that the window shows in plain words. */

/** A value that is only known when the plan runs. */
export type Reference =
  | { from: "input"; name: string }
  | { from: "step"; id: string; path: string[] }
  | { from: "this step" | "item" | "evidence"; path: string[] };

const NAME = String.raw`[A-Za-z_]\w*`;
const PART = String.raw`\.(${NAME})|\["([^"\\]*)"\]|\['([^'\\]*)'\]|\[(\d+)\]`;
const PATH = new RegExp(`^(${NAME})((?:${PART})*)$`);

export const PLACEHOLDER = /\{\{(.*?)\}\}/g;

export function readReference(expression: string): Reference | null {
  const [, root, rest = ""] = PATH.exec(expression.trim()) ?? [];
  const path = [...rest.matchAll(new RegExp(PART, "g"))].map((m) => m[1] ?? m[2] ?? m[3] ?? m[4] ?? "");
  const [first, second, ...deeper] = path;
  if (root === "output") return { from: "this step", path };
  if (root === "item" || root === "evidence") return { from: root, path };
  if (first === undefined) return null;
  if (root === "inputs" && second === undefined) return { from: "input", name: first };
  return root === "steps" && second === "output" ? { from: "step", id: first, path: deeper } : null;
}

function writeKey(key: string): string {
  return new RegExp(`^${NAME}$`).test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export function writeReference(reference: Reference): string {
  if (reference.from === "input") return `inputs${writeKey(reference.name)}`;
  const path = reference.path.map((key) => (/^\d+$/.test(key) ? `[${key}]` : writeKey(key))).join("");
  if (reference.from === "step") return `steps${writeKey(reference.id)}.output${path}`;
  return (reference.from === "this step" ? "output" : reference.from) + path;
}

export function placeholderFor(reference: Reference): string {
  return `{{ ${writeReference(reference)} }}`;
}

/** Points an expression's uses of some steps or inputs at others. Quoted text stays as it is. */
export function renameIn(expression: string, root: "steps" | "inputs", names: Map<string, string>): string {
  const use = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])${root}(?:${PART})`, "g");
  return expression.replace(use, (whole, bare?: string, double?: string, single?: string) => {
    const old = bare ?? double ?? single;
    const renamed = old === undefined ? undefined : names.get(old);
    return renamed === undefined ? whole : root + writeKey(renamed);
  });
}

export type Operand = "none" | "value" | "text" | "number";

interface Test {
  words: string;
  operand: Operand;
  /** `$s` stands for the subject and `$v` for the value. */
  form: string;
}

export const TESTS = {
  filled: { words: "is not empty", operand: "none", form: "$s | length > 0" },
  empty: { words: "is empty", operand: "none", form: "$s | length == 0" },
  yes: { words: "is yes", operand: "none", form: "$s == true" },
  no: { words: "is no", operand: "none", form: "$s == false" },
  equal: { words: "is", operand: "value", form: "$s == $v" },
  unequal: { words: "is not", operand: "value", form: "$s != $v" },
  like: { words: "is, whatever the capitals,", operand: "text", form: "$s is like $v" },
  same: { words: "is, letter for letter,", operand: "text", form: "$s is sameas $v" },
  contains: { words: "contains", operand: "text", form: "$v in $s" },
  lacks: { words: "does not contain", operand: "text", form: "$v not in $s" },
  mentions: { words: "contains, whatever the capitals,", operand: "text", form: "$s is containing $v" },
  above: { words: "is more than", operand: "number", form: "$s > $v" },
  atLeast: { words: "is at least", operand: "number", form: "$s >= $v" },
  below: { words: "is less than", operand: "number", form: "$s < $v" },
  atMost: { words: "is at most", operand: "number", form: "$s <= $v" },
  counts: { words: "has a length of", operand: "number", form: "$s | length == $v" },
  longer: { words: "has a length above", operand: "number", form: "$s | length > $v" },
  noLonger: { words: "has a length of at most", operand: "number", form: "$s | length <= $v" },
} as const satisfies Record<string, Test>;

export type TestName = keyof typeof TESTS;
export const TEST_NAMES = Object.keys(TESTS) as TestName[];

export interface Condition {
  subject: Reference;
  test: TestName;
  value: string | number | Reference;
}

const TOKEN = new RegExp(
  String.raw`${NAME}(?:${PART})*|"(?:[^"\\]|\\.)*"|'[^'\\]*'|-?\d+(?:\.\d+)?|[=!<>]=|\S`,
  "g",
);

function readValue(token: string): Condition["value"] | null {
  if (/^-?\d/.test(token)) return String(Number(token)) === token ? Number(token) : null;
  if (/^'.*'$/s.test(token)) return token.slice(1, -1);
  if (!token.startsWith('"')) return readReference(token);
  try {
    return JSON.parse(token) as string;
  } catch {
    return null;
  }
}

function readCondition(tokens: string[]): Condition | null {
  for (const test of TEST_NAMES) {
    const form = TESTS[test].form.split(" ");
    if (form.length !== tokens.length) continue;
    if (!form.every((word, at) => word.startsWith("$") || word === tokens[at])) continue;
    const subject = readReference(tokens[form.indexOf("$s")] ?? "");
    const value = TESTS[test].operand === "none" ? "" : readValue(tokens[form.indexOf("$v")] ?? "");
    if (subject && value !== null) return { subject, test, value };
  }
  return null;
}

/** The conditions that must all hold, or null for a formula that cannot be put in such words. */
export function readCheck(check: string): Condition[] | null {
  const bare = /^\s*\{\{(.*)\}\}\s*$/s.exec(check)?.[1] ?? check;
  const groups: string[][] = [[]];
  for (const [token] of bare.matchAll(TOKEN)) {
    if (token === "and") groups.push([]);
    else groups.at(-1)?.push(token);
  }
  const conditions = groups.map(readCondition);
  return conditions.every((condition) => condition !== null) ? conditions : null;
}

export function writeCheck(conditions: Condition[]): string {
  const write = ({ subject, test, value }: Condition) => {
    const operand = typeof value === "object" ? writeReference(value) : JSON.stringify(value);
    return TESTS[test].form.replace(/\$[sv]/g, (slot) => (slot === "$s" ? writeReference(subject) : operand));
  };
  return conditions.map(write).join(" and ");
}
