import { useQuery } from "@tanstack/react-query";
import { PenLine } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { commands, type FormFault, type StepForm as Asked, type StepQuestion } from "../../../bindings";
import { Button, ErrorNotice, Field, Loaded, Notice, reveal, Row, Sentences, useAction } from "../../../kit";
import type { Typed } from "../../approval";
import { withKey } from "../../identity";
import { AnswerControl } from "./AnswerControl";
import { Decisions } from "./Decisions";
import css from "./form.module.css";
import { Items } from "./Items";
import { type Filling, labelOf, useDraft } from "./typed";

const FAULTS_TOLD = 3;

/** The questions of a step that waits for answers. `moment` changes whenever the run has moved. */
export function StepForm({
  run,
  step,
  moment,
  children,
}: {
  run: string;
  step: string;
  moment: number;
  children?: ReactNode;
}) {
  const query = useQuery({
    queryKey: ["step form", run, step, moment],
    queryFn: () => commands.stepForm(run, step),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(form) => (
        <Questions
          place={[run, step]}
          form={form}
          confirm="Sign and go on"
          faultsOf={(typed) => commands.formFaults(run, step, typed)}
          sign={(typed) => withKey("sign your answers", () => commands.fillIn(run, step, typed))}
        >
          {children}
        </Questions>
      )}
    </Loaded>
  );
}

interface Props {
  /** The run and the step, under which what is typed is kept. */
  place: [string, string];
  form: Asked;
  confirm: string;
  faultsOf: (typed: Typed) => Promise<FormFault[]>;
  sign: (typed: Typed) => Promise<unknown>;
  /** Further buttons. */
  children?: ReactNode;
}

export function Questions({
  place,
  form: { questions, tables, items },
  confirm,
  faultsOf,
  sign,
  children,
}: Props) {
  const { typed, type, forget } = useDraft(...place);
  const [sent, setSent] = useState<{ typed: Typed; faults: FormFault[] }>({ typed, faults: [] });
  const send = useAction(
    async () => {
      const faults = await faultsOf(typed);
      setSent({ typed, faults });
      if (faults.length === 0) await sign(typed).then(forget);
    },
    { inline: true },
  );
  const byField = useMemo(() => new Map(sent.faults.map((it) => [it.field, it.message])), [sent]);
  const refused = useMemo(() => new Set(byField.keys()), [byField]);
  const faultOf = (field: string) => (typed[field] === sent.typed[field] ? byField.get(field) : undefined);
  const filling: Filling = { typed, type, faultOf, refused };

  const singles = items ? [] : questions.filter((it) => it.type !== "decisions");
  // A single question says beside its field what is wrong.
  const elsewhere = sent.faults.filter(
    ({ field }) => faultOf(field) && singles.every((it) => it.name !== field),
  );
  return (
    <>
      {items && <Items questions={questions} items={items} filling={filling} />}
      {questions.map((question) => {
        const table = tables[question.name];
        if (!table?.rows.length) return null;
        return <Decisions key={question.name} question={question} table={table} filling={filling} />;
      })}
      {singles.length > 0 && (
        <div className={css.singles}>
          {singles.map((question) => (
            <Single key={question.name} question={question} filling={filling} />
          ))}
        </div>
      )}
      {elsewhere.length > 0 && (
        <Notice tone="danger" title="Your answers were not sent.">
          <Sentences sentences={inSentences(elsewhere)} />
        </Notice>
      )}
      <ErrorNotice error={send.error} />
      <Row wrap gap={3}>
        <Button variant="primary" icon={PenLine} busy={send.isPending} onClick={() => send.mutate()}>
          {confirm}
        </Button>
        {children}
        <p className="muted">Your answers are recorded under your name, and cannot be changed afterwards.</p>
      </Row>
    </>
  );
}

/** Faults that say the same are told once. */
function inSentences(faults: FormFault[]) {
  const alike = new Map<string, number>();
  for (const { message } of faults) alike.set(message, (alike.get(message) ?? 0) + 1);
  return [...alike]
    .slice(0, FAULTS_TOLD)
    .map(([message, times]) => (times > 1 ? `${message} (${times} times)` : message));
}

function Single({
  question,
  filling: { typed, type, faultOf },
}: {
  question: StepQuestion;
  filling: Filling;
}) {
  const { name, required } = question;
  const [label, fault] = [labelOf(question) + (required ? "" : " (optional)"), faultOf(name)];
  return (
    <Field label={label} error={fault && reveal(fault)}>
      <AnswerControl
        question={question}
        label={label}
        value={typed[name] ?? ""}
        onValue={(text) => type({ [name]: text })}
      />
    </Field>
  );
}
