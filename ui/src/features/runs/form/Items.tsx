import { useCallback } from "react";
import type { FormRow, FormTable, StepQuestion } from "../../../bindings";
import { Button, count, Row, Spacer, Stack } from "../../../kit";
import { AnswerControl } from "./AnswerControl";
import css from "./form.module.css";
import { Rows } from "./Rows";
import { fieldOf, type Filling, labelOf } from "./typed";

interface Props {
  questions: StepQuestion[];
  items: FormTable;
  filling: Filling;
}

/** The questions of a repeated step: a row for each item, and a column for each question. */
export function Items({ questions, items, filling: { typed, type, faultOf, refused } }: Props) {
  const isRefused = useCallback(
    ({ number }: FormRow) =>
      refused.has(`#${number}`) || questions.some((it) => refused.has(fieldOf(it, number))),
    [questions, refused],
  );
  const controls = ({ number }: FormRow) =>
    questions.map((question) => {
      const field = fieldOf(question, number);
      return (
        <div className={css.control} data-refused={faultOf(field) && true} title={faultOf(field)}>
          <AnswerControl
            question={question}
            label={`${labelOf(question)}, row ${number}`}
            value={typed[field] ?? ""}
            onValue={(text) => type({ [field]: text })}
          />
        </div>
      );
    });
  const first = items.rows[0]?.number ?? 0;
  const copies = questions.flatMap((question) => {
    const answer = typed[fieldOf(question, first)];
    const empty = items.rows.map((row) => fieldOf(question, row.number)).filter((field) => !typed[field]);
    return answer ? empty.map((field) => [field, answer] as const) : [];
  });
  const heading = (it: StepQuestion) => labelOf(it) + (it.required ? "" : " (optional)");
  return (
    <Stack gap={2}>
      <Rows
        label="Items"
        table={items}
        asked={questions.map((it) => ({ heading: heading(it), width: 190 }))}
        controls={controls}
        isRefused={isRefused}
      />
      <Row wrap>
        <p className="muted">{count(items.rows.length, "item")}</p>
        <Spacer />
        <Button disabled={copies.length === 0} onClick={() => type(Object.fromEntries(copies))}>
          Copy the first row's answers to the empty fields
        </Button>
      </Row>
    </Stack>
  );
}
