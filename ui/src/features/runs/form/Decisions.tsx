import { Check, X } from "lucide-react";
import { useCallback, useId, useState } from "react";
import type { FormRow, FormTable, ReasonRule, StepQuestion } from "../../../bindings";
import { Button, count, Input, Kbd, Row, Spacer, Stack } from "../../../kit";
import css from "./form.module.css";
import { Rows } from "./Rows";
import { fieldOf, type Filling, labelOf, reasonOf } from "./typed";

const DECISIONS = [
  { decision: "approved", verb: "Approve", icon: Check, tone: "good" },
  { decision: "rejected", verb: "Reject", icon: X, tone: "danger" },
];

const REASON_HEADINGS: Record<ReasonRule, string> = {
  required: "Reason",
  if_rejected: "Reason, if rejected",
  optional: "Reason (optional)",
};

interface Props {
  question: StepQuestion;
  table: FormTable;
  filling: Filling;
}

/** Each row of a table, to approve or reject. */
export function Decisions({ question, table, filling: { typed, type, faultOf, refused } }: Props) {
  const id = useId();
  const [sharedReason, setSharedReason] = useState("");
  const decisionOf = (row: FormRow) => typed[fieldOf(question, row.number)] ?? "";
  const those = (decision: string) => table.rows.filter((row) => decisionOf(row) === decision);
  const open = those("");
  const decide = (row: FormRow, decision: string) =>
    type({ [fieldOf(question, row.number)]: decisionOf(row) === decision ? "" : decision });
  const decideTheRest = (decision: string) => {
    const fields = open.flatMap(({ number }): [string, string][] => [
      [fieldOf(question, number), decision],
      [reasonOf(question, number), typed[reasonOf(question, number)] || sharedReason],
    ]);
    type(Object.fromEntries(fields));
    setSharedReason("");
  };
  const startAgain = () => {
    const fields = table.rows.flatMap(({ number }) => [
      fieldOf(question, number),
      reasonOf(question, number),
    ]);
    type(Object.fromEntries(fields.map((field) => [field, ""])));
  };
  const isRefused = useCallback(
    ({ number }: FormRow) =>
      refused.has(fieldOf(question, number)) || refused.has(reasonOf(question, number)),
    [question, refused],
  );

  const controls = (row: FormRow) => {
    const [field, reason] = [fieldOf(question, row.number), reasonOf(question, row.number)];
    return [
      <div className={css.decision} data-refused={faultOf(field) && true}>
        {DECISIONS.map(({ decision, verb, icon: Icon, tone }) => (
          <button
            key={decision}
            type="button"
            aria-label={`${verb} row ${row.number}`}
            aria-pressed={decisionOf(row) === decision}
            data-tone={tone}
            onClick={() => decide(row, decision)}
          >
            <Icon />
            {verb}
          </button>
        ))}
      </div>,
      <Input
        aria-label={`Reason for row ${row.number}`}
        aria-invalid={faultOf(reason) !== undefined}
        placeholder={faultOf(reason) && "Give a reason"}
        value={typed[reason] ?? ""}
        onValue={(text) => type({ [reason]: text })}
      />,
    ];
  };
  const tally = [
    `${those("approved").length} approved`,
    `${those("rejected").length} rejected`,
    ...(open.length > 0 ? [`${open.length} to decide`] : []),
  ];
  return (
    <Stack gap={2} role="group" aria-labelledby={id}>
      <Row wrap>
        <h3 id={id}>{labelOf(question)}</h3>
        <Spacer />
        <p className="muted" role="status">
          {count(table.rows.length, "row")}: {tally.join(", ")}
        </p>
      </Row>
      <Rows
        label={labelOf(question)}
        table={table}
        asked={[
          { heading: "Decision", width: 176 },
          { heading: REASON_HEADINGS[question.reason], width: 200 },
        ]}
        controls={controls}
        isRefused={isRefused}
        keys={{ a: (row) => decide(row, "approved"), r: (row) => decide(row, "rejected") }}
      />
      <Row wrap>
        <p className="muted small">
          <Kbd>↓</Kbd> next row, <Kbd>A</Kbd> approve, <Kbd>R</Kbd> reject, <Kbd>Enter</Kbd> reason
        </p>
        <Spacer />
        {open.length === 0 ? (
          <Button onClick={startAgain}>Clear all decisions</Button>
        ) : (
          <Row>
            <Input
              className={css.shared}
              aria-label="One reason for these rows"
              placeholder="One reason for them"
              value={sharedReason}
              onValue={setSharedReason}
            />
            {DECISIONS.map(({ decision, verb }) => (
              <Button key={decision} onClick={() => decideTheRest(decision)}>
                {verb} {open.length === table.rows.length ? "all" : "the rest"}
              </Button>
            ))}
          </Row>
        )}
      </Row>
    </Stack>
  );
}
