import { Hourglass } from "lucide-react";
import type { AskedCall, Batch, RunRequest } from "../../bindings";
import {
  budgetInWords,
  Clamped,
  LongList,
  Notice,
  reveal,
  RiskBadge,
  Row,
  Sentences,
  Spacer,
  Stack,
  StepRow,
  ValueView,
  VisibleText,
} from "../../kit";
import { amountInWords } from "../outcome";
import css from "./signing.module.css";

/** Why a run asks, and what a signature gives it besides leave to go on. */
export function WhyItAsks({ request: { waits, budget, limits } }: { request: RunRequest }) {
  return (
    <>
      <Notice icon={Hourglass}>
        <Clamped lines={2}>
          <Sentences sentences={[...new Set(waits.map((wait) => wait.message))]} />
        </Clamped>
      </Notice>
      {limits && <Notice>Within the signed limits it goes on without asking: {reveal(limits)}.</Notice>}
      {budget && (
        <Notice tone="caution" title="The budget is raised.">
          {budgetInWords(budget)}.
        </Notice>
      )}
    </>
  );
}

/** The steps that one signature lets a waiting run do, and those before which it asks again. */
export function RunSteps({ request: { batch, calls, later = [], risk } }: { request: RunRequest }) {
  return (
    <>
      {batch && <Items batch={batch} />}
      {calls.length > 0 && (
        <Stack gap={2}>
          <Row>
            <h3 className={css.label}>{batch ? "Also goes ahead" : "What goes ahead"}</h3>
            <Spacer />
            {risk && !batch && calls.length > 1 && <RiskBadge risk={risk} />}
          </Row>
          <Calls label="What will happen" calls={calls} />
        </Stack>
      )}
      {later.length > 0 && (
        <Stack gap={2}>
          <h3 className={css.label}>The run asks again before</h3>
          <Calls label="The run asks again before" calls={later} />
        </Stack>
      )}
    </>
  );
}

/** All that there is to see of the items where a request came without an outcome, as an earlier release's does. */
function Items({ batch: { tables, totals, notes = [] } }: { batch: Batch }) {
  return (
    <>
      {tables.map(({ number, title, risk, rows }) => (
        <Stack key={number} gap={2}>
          <Row>
            <h3>
              Step {number}: {reveal(title)}
            </h3>
            <RiskBadge risk={risk} />
          </Row>
          <LongList label={`Items of step ${number}`} items={rows}>
            {({ packet, sentence, left_out, warning, cells }) => (
              <StepRow
                key={packet}
                noun="item"
                number={String(packet)}
                text={reveal(sentence)}
                struck={left_out}
                remarks={<p className="muted">{reveal([warning, ...cells].filter(Boolean).join(" · "))}</p>}
              />
            )}
          </LongList>
        </Stack>
      ))}
      {notes.length > 0 && <Sentences sentences={notes} />}
      {totals.length > 0 && <strong>Total {totals.map(amountInWords).join(" and ")}</strong>}
    </>
  );
}

export function Calls({ label, calls }: { label: string; calls: AskedCall[] }) {
  return (
    <LongList label={label} items={calls}>
      {(call) => (
        <StepRow
          key={calls.indexOf(call)}
          number={call.number}
          text={<VisibleText text={call.sentence} />}
          remarks={call.remarks?.[0] && <p className="muted">{reveal(call.remarks.join(" · "))}</p>}
          badges={<RiskBadge short risk={call.risk} />}
          details={call.tool && <ValueView value={call.with} />}
        />
      )}
    </LongList>
  );
}
