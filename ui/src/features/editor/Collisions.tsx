import type { Choice, Collision, FailurePolicy, Formula, Step, VersionInfo } from "../../bindings";
import { Button, Facts, humanize, Markdown, reveal, Stack, ValueView, VisibleText } from "../../kit";
import { templatesIn, useFormulas } from "../plan/formulas";
import { isRecord, schemaAt, titleOf } from "../plan/schema";
import { Arguments } from "../plan/StepNotes";
import { checkWords, type Names, policyWords, spanWords, termWords } from "../plan/words";
import css from "./editor.module.css";
import { useNames } from "./fields/references";

const FIELDS: Partial<Record<string, string>> = {
  "": "removed on one side, changed on the other",
  body: "text",
  call: "action",
  default: "usual value",
  description: "notes",
  due: "by when",
  expect: "expected result",
  intro: "introduction",
  on_failure: "if it fails",
  owner: "who",
  timeout: "time-out",
  "budget.max_steps": "budget of steps",
  "budget.max_cost": "budget of cost",
  "budget.max_wall_time": "budget of time",
};

function fieldWords(field: string, { tools, tool }: Names): string {
  if (!field.startsWith("with.")) return FIELDS[field] ?? humanize(field).toLowerCase();
  const name = field.slice("with.".length);
  return titleOf(name, schemaAt(tools.find((spec) => spec.name === tool)?.arguments, [name]));
}

function withChips(value: unknown, chips: (template: string) => string): unknown {
  if (typeof value === "string") return value.includes("{{") ? chips(value) : value;
  if (Array.isArray(value)) return value.map((item) => withChips(item, chips));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withChips(item, chips)]))
    : value;
}

function templateWords({ text, placeholders }: Formula, names: Names): string {
  return Object.entries(placeholders).reduce(
    (words, [written, term]) => words.replaceAll(written, () => `‹${termWords(term, names)}›`),
    text,
  );
}

/** One side's value of a field, or of a whole step, section or input when `field` is empty. */
function Side({ field, value, names }: { field: string; value: unknown; names: Names }) {
  const formula = useFormulas(field === "check" && typeof value === "string" ? [value] : templatesIn(value));
  const chips = (template: string) => {
    const read = formula(template);
    return read ? templateWords(read, names) : "";
  };
  if (value === null) return <span className="muted">{field === "" ? "Removed" : "Nothing"}</span>;
  if (field === "" && isRecord(value)) {
    const { id, kind, tool, with: args, ...rest } = value;
    const set = Object.entries<unknown>({
      ...rest,
      ...(id !== undefined && kind === undefined && { call: { tool, with: args } }),
    });
    const shown = set.filter(([, item]) => item !== null && item !== "" && item !== false);
    return (
      <Facts
        facts={shown.map(([name, item]) => [
          humanize(fieldWords(name, names)),
          <Side key={name} field={name} value={item} names={names} />,
        ])}
      />
    );
  }
  if (field === "call" || field === "undo") {
    const { tool, with: args } = withChips(value, chips) as Pick<Step, "tool" | "with">;
    return tool === null ? "A person does it" : <Arguments call={{ tool, with: args }} />;
  }
  if (field === "on_failure") return policyWords(value as FailurePolicy);
  if (typeof value === "number" && /time/.test(field) && !field.startsWith("with.")) return spanWords(value);
  if (typeof value !== "string" || field.startsWith("with."))
    return <ValueView value={withChips(value, chips)} />;
  if (field === "check") return <VisibleText text={checkWords(formula(value), names)} />;
  return <Markdown text={field === "phase" ? (names.outline.byId.get(value)?.step.title ?? value) : value} />;
}

interface CollisionsProps {
  version: VersionInfo;
  collisions: Collision[];
  choices: Record<string, Choice>;
  onChoose: (key: string, choice: Choice) => void;
}

export function Collisions({ version, collisions, choices, onChoose }: CollisionsProps) {
  const planNames = useNames();
  return collisions.map(({ key, subject, step, field, mine, theirs, can_keep_both }) => {
    const names = { ...planNames, tool: planNames.outline.byId.get(step ?? "")?.step.tool };
    const title = `${subject}: ${fieldWords(field, names)}`;
    const button = (choice: Choice, label: string) => (
      <Button
        small
        variant={choices[key] === choice ? "primary" : "secondary"}
        aria-pressed={choices[key] === choice}
        onClick={() => onChoose(key, choice)}
      >
        {label}
      </Button>
    );
    const side = (choice: Choice, heading: string, value: unknown) => (
      <div className={css.side} data-kept={choices[key] === choice || choices[key] === "both"}>
        <div className={css.sideHead}>
          <span className="muted small truncate">{reveal(heading)}</span>
          {button(choice, choice === "mine" ? "Keep mine" : "Keep theirs")}
        </div>
        <Side field={field} value={value} names={names} />
      </div>
    );
    return (
      <Stack key={key} gap={2} role="group" aria-label={title}>
        <div className={css.sideHead}>
          <h3>{reveal(title)}</h3>
          {can_keep_both && button("both", "Keep both")}
        </div>
        <div className={css.sides}>
          {side("mine", "Your draft", mine)}
          {side("theirs", `Version ${version.number}, by ${version.author}`, theirs)}
        </div>
      </Stack>
    );
  });
}
