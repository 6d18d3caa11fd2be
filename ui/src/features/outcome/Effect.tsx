import { CircleX, Info, Split, TriangleAlert } from "lucide-react";
import type {
  EffectColumn,
  EffectRow,
  EffectTable,
  OutcomeSummary,
  StepAnswer,
  ValueOrigin,
} from "../../bindings";
import { Facts, Flag, RealValues, reveal, Stack, VisibleText } from "../../kit";
import { Answers } from "../plan/Answers";
import { amountInWords, isTheAmount } from "./amounts";
import css from "./effects.module.css";
import { Email } from "./Email";
import { Changed, PreviewView } from "./Preview";

/** What every view of a step's effects is given. */
export interface Showing {
  summary: OutcomeSummary;
  /** Absent where the plan cannot be edited. */
  onAnswer?: (step: string, answer: StepAnswer) => void;
}

/** One effect as the thing that it is: an email, a change to a file, or a call with its values. */
export function Effect({ summary, table, row, onAnswer }: Showing & { table: EffectTable; row: EffectRow }) {
  const { failure, email, preview } = row;
  if (failure)
    return (
      <div>
        <Flag tone="danger" icon={CircleX}>
          <strong>Will fail.</strong> {reveal(`${failure.message} ${failure.hint}`)}
        </Flag>
        {onAnswer && <Answers failure={failure} onAnswer={(answer) => onAnswer(table.step, answer)} />}
      </div>
    );
  const changes = summary.difference?.changed.find((it) => it.row === row.row)?.values ?? [];
  const concerns = summary.concerns.filter(({ key }) => row.concerns.includes(key));
  return (
    <Stack gap={2}>
      {!email && (
        <p className={css.sentence}>
          <VisibleText text={row.sentence} />
        </p>
      )}
      {concerns.map(({ sentence }) => (
        <Flag key={sentence} tone="serious" icon={TriangleAlert}>
          {reveal(sentence)}
        </Flag>
      ))}
      {row.notes.map((note) => (
        <Flag key={note} tone="caution" icon={Info}>
          {reveal(note)}
        </Flag>
      ))}
      {changes.length > 0 && (
        <Facts
          facts={changes.map(([name, before, after]) => [
            reveal(name),
            <span className={css.value}>
              <Changed before={before} after={after} />
            </span>,
          ])}
        />
      )}
      {email ? (
        <Email email={email} />
      ) : preview ? (
        <RealValues>
          <PreviewView preview={preview} />
        </RealValues>
      ) : (
        <Values columns={table.columns} row={row} sent />
      )}
    </Stack>
  );
}

/** The values that are sent, or the person's own. */
export function Values({ columns, row, sent }: { columns: EffectColumn[]; row: EffectRow; sent: boolean }) {
  const cells = columns.map((column, at) =>
    row.amount && isTheAmount(column, at, [row])
      ? { ...column, name: "Amount", text: amountInWords(row.amount) }
      : { ...column, text: row.cells[at] ?? "" },
  );
  return (
    <Facts
      facts={cells
        .filter(({ is_sent, text }) => is_sent === sent && text)
        .map(({ name, text }) => [
          reveal(name),
          <span className={css.value}>{sent ? <VisibleText text={text} /> : reveal(text)}</span>,
        ])}
    />
  );
}

/** Where a step's deciding values come from, and what its effects turn on. */
export function Origins({ table: { columns, only_if } }: { table: EffectTable }) {
  const deciding = columns.filter(({ origins }) => origins.length > 0);
  const sentences = (origins: ValueOrigin[]) => origins.map((it) => it.sentence).join(", or ");
  return (
    <>
      {only_if && (
        <Flag tone="neutral" icon={Split}>
          <VisibleText text={only_if} />
        </Flag>
      )}
      {deciding.length > 0 && (
        <ul className={css.origins} aria-label="Where the values come from">
          {deciding.map(({ name, origins, always }, at) => (
            <li key={at}>
              <strong>{reveal(name)}</strong> is {reveal(always ? `${always} for all` : sentences(origins))}.
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
