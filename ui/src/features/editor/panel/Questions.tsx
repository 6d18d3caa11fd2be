/** What a person is asked at a step. */
import { Plus, X } from "lucide-react";
import { memo, useState } from "react";
import { commands, type QuestionType, type ReasonRule, type StepQuestion } from "../../../bindings";
import {
  Button,
  Field,
  IconButton,
  Input,
  Menu,
  MenuItem,
  Row,
  Select,
  Stack,
  Switch,
  TextArea,
} from "../../../kit";
import { remember, useFormula } from "../../plan/formulas";
import { fanOf, outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { ChipField } from "../fields/ChipField";
import { columnOptions, NameList } from "../fields/Choice";
import { TableField } from "../fields/DataFields";
import { useKinds } from "../fields/kinds";
import { named, tablesBefore } from "../fields/offers";
import { Problems } from "../fields/Problems";
import { useTyped } from "../fields/useTyped";
import { usePlan, useSession } from "../session";
import { NameField } from "./NameField";
import css from "./panel.module.css";
import { Part } from "./Part";
import { useStep } from "./useStep";

const KINDS: { value: QuestionType; label: string; name: string }[] = [
  { value: "decisions", label: "A decision for each row", name: "decisions" },
  { value: "text", label: "Text", name: "text" },
  { value: "number", label: "A number", name: "number" },
  { value: "date", label: "A date", name: "date" },
  { value: "boolean", label: "Yes or no", name: "answer" },
  { value: "choice", label: "A choice", name: "choice" },
  { value: "file", label: "A file", name: "file" },
];

const REASONS: { value: ReasonRule; label: string }[] = [
  { value: "required", label: "For every row" },
  { value: "if_rejected", label: "Only to reject" },
  { value: "optional", label: "Never" },
];

const NONE: StepQuestion[] = [];
/** The settings that only some kinds have. */
const PLAIN = { options: [], rows: null, columns: [], reason: "required" } satisfies Partial<StepQuestion>;

export const Questions = memo(function Questions({ id }: { id: string }) {
  const [session, tools] = [useSession(), useTools()];
  const { questions = NONE } = useStep(id, (step) => ({ questions: step.ask }));
  // The items of a repeated step are the rows of its form.
  const isRepeated = usePlan((plan) => fanOf(outlineOf(plan).byId.get(id)) !== undefined);
  const kinds = KINDS.filter(({ value }) => !isRepeated || value !== "decisions");
  const add = async ({ value: type, name: stem }: (typeof KINDS)[number]) => {
    const [nearest] = type === "decisions" ? tablesBefore(id, outlineOf(session.work.plan), tools) : [];
    const rows = nearest ? remember(await commands.writeFormula(named(nearest))) : null;
    const asked = outlineOf(session.work.plan).byId.get(id)?.step.ask ?? [];
    let name = stem;
    for (let turn = 2; asked.some((it) => it.name === name); turn++) name = `${stem}_${turn}`;
    session.editStep(id, {
      ask: [...asked, { ...PLAIN, name, type, description: "", required: true, rows }],
    });
  };
  const hint = isRepeated
    ? "They are asked once, with a row for each item."
    : "Later steps can use the answers.";
  return (
    <Part
      title="What they are asked"
      hint={questions.length > 0 ? hint : "Without a question, they tick the step off."}
    >
      {questions.map((question, at) => (
        <QuestionCard key={at} id={id} question={question} at={at} all={questions} />
      ))}
      <Row>
        <Menu
          trigger={
            <Button small icon={Plus}>
              Ask for…
            </Button>
          }
        >
          {kinds.map((kind) => (
            <MenuItem key={kind.value} onSelect={() => void session.ask(() => add(kind))}>
              {kind.label}
            </MenuItem>
          ))}
        </Menu>
      </Row>
    </Part>
  );
});

type Change = (parts: Partial<StepQuestion>, typedIn?: string) => void;

interface CardProps {
  id: string;
  question: StepQuestion;
  at: number;
  all: StepQuestion[];
}

function QuestionCard({ id, question, at, all }: CardProps) {
  const session = useSession();
  const { name, type, description, required } = question;
  const set: Change = (parts, typedIn) =>
    session.editStep(id, { ask: all.with(at, { ...question, ...parts }) }, typedIn && `ask ${at} ${typedIn}`);
  return (
    <Stack gap={2} className={css.card} role="group" aria-label={`Question ${at + 1}`}>
      <IconButton
        small
        icon={X}
        className={css.corner}
        label={`Remove question ${at + 1}`}
        onClick={() => session.editStep(id, { ask: all.length > 1 ? all.toSpliced(at, 1) : undefined })}
      />
      <h4>{KINDS.find(({ value }) => value === type)?.label}</h4>
      <Field label="Question">
        <Input value={description} onValue={(text) => set({ description: text }, "description")} />
      </Field>
      {type === "choice" && <Options options={question.options} set={set} />}
      {type === "decisions" && <TableToDecide question={question} set={set} />}
      <NameField
        label="Later steps call it"
        noun="answer"
        name={name}
        others={all.toSpliced(at, 1).map((it) => it.name)}
        typedIn={`ask ${at} name`}
        renaming={(next) => ({ kind: "rename_answer", id, at, name: next })}
      />
      <Switch
        label={type === "decisions" ? "Every row must be decided" : "It must be answered"}
        checked={required}
        onChange={(next) => set({ required: next })}
      />
      <Problems of={[`ask.${name}`]} deep />
    </Stack>
  );
}

function Options({ options, set }: { options: string[]; set: Change }) {
  const [text, keep] = useTyped(options.join("\n"), (lines) => lines);
  const type = (typed: string) => {
    const next = typed.split("\n").flatMap((line) => line.trim() || []);
    keep(typed, next.join("\n"));
    set({ options: next }, "options");
  };
  return (
    <Field label="Options" hint="One on each line.">
      <TextArea value={text} onValue={type} />
    </Field>
  );
}

function TableToDecide({
  question: { rows, columns, reason },
  set,
}: {
  question: StepQuestion;
  set: Change;
}) {
  const [isFree, setFree] = useState(false);
  const [{ shapeOf }, table] = [useKinds(), useFormula(rows ?? "")?.whole.expression];
  const known = table?.is === "reference" ? shapeOf(table.reference)?.columns : undefined;
  const label = "The rows to decide on";
  const written = (
    <ChipField
      whole
      label={label}
      value={rows ?? ""}
      onChange={(text) => {
        setFree(true);
        set({ rows: text || null }, "rows");
      }}
    />
  );
  return (
    <>
      <Stack gap={1}>
        <span className={css.label}>{label}</span>
        {isFree ? (
          written
        ) : (
          <TableField
            isBare
            label={label}
            value={rows ?? ""}
            otherwise={written}
            onFree={() => setFree(true)}
            onChange={(next) => set({ rows: next })}
          />
        )}
      </Stack>
      <Stack gap={1}>
        <span className={css.label}>
          {columns.length > 0 ? "They see only" : "They see all columns, or only"}
        </span>
        <NameList
          label="Columns that they see"
          noun="column"
          options={columnOptions(known ?? [])}
          value={columns}
          onChange={(next) => set({ columns: next })}
        />
      </Stack>
      <Field label="A reason is needed">
        <Select value={reason} options={REASONS} onChange={(next) => set({ reason: next })} />
      </Field>
    </>
  );
}
