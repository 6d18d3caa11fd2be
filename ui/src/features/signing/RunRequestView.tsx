import type { AskedCall, RunRequest } from "../../bindings";
import {
  budgetInWords,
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
import { BatchTables, type LeavingOut } from "./BatchTables";
import css from "./signing.module.css";

interface Props extends LeavingOut {
  request: RunRequest;
  /** How long a renewal lasts, unless the terms say. */
  lasts?: string;
}

/** All that one signature lets a waiting run do. */
export function RunRequestView({ request, lasts, ...leavingOut }: Props) {
  const { waits, batch, calls, later = [], risk, limits, renews, budget } = request;
  return (
    <>
      {!(batch && waits.length === 1) && (
        <Sentences sentences={[...new Set(waits.map((wait) => wait.message))]} />
      )}
      {batch && <BatchTables batch={batch} {...leavingOut} />}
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
      {limits && <Notice>Within the signed limits it goes on without asking: {reveal(limits)}.</Notice>}
      {later.length > 0 && (
        <Stack gap={2}>
          <h3 className={css.label}>The run asks again before</h3>
          <Calls label="The run asks again before" calls={later} />
        </Stack>
      )}
      {renews && (
        <Notice>This renews the approval for the rest of the run{lasts && `, for ${lasts}`}.</Notice>
      )}
      {budget && (
        <Notice tone="caution" title="The budget is raised.">
          {budgetInWords(budget)}.
        </Notice>
      )}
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
