import { useQuery } from "@tanstack/react-query";
import { Check, CircleAlert, Eraser, Hand, Link2, TextCursorInput, Undo2 } from "lucide-react";
import { useState } from "react";
import { commands, type Conformity, type ExecutedCall, type LedgerEntry } from "../../bindings";
import {
  Badge,
  Button,
  count,
  Disclosure,
  humanize,
  Loaded,
  LongList,
  type Look,
  Notice,
  RealValues,
  reveal,
  Row,
  Stack,
  StatusBadge,
  ValueView,
  VisibleText,
} from "../../kit";

import css from "./run.module.css";

const CALLS_AT_FIRST = 5;

const LOOKS: Record<Conformity, Look> = {
  as_approved: { label: "As approved", tone: "good", icon: Check },
  filled_in: { label: "Filled in at run time", tone: "accent", icon: TextCursorInput },
  differs: { label: "Differs", tone: "danger", icon: CircleAlert },
  kept: { label: "Done by the earlier run", tone: "neutral", icon: Link2 },
  by_hand: { label: "Done by hand", tone: "neutral", icon: Hand },
  undo: { label: "Undo", tone: "neutral", icon: Undo2 },
  erased: { label: "Values erased", tone: "neutral", icon: Eraser },
};

export function Ledger({ run }: { run: string }) {
  const query = useQuery({ queryKey: ["runs", "ledger", run], queryFn: () => commands.runLedger(run) });
  return (
    <Loaded query={query}>
      {({ signed, differing, entries }) => (
        <Stack>
          {differing > 0 && (
            <Notice tone="danger" title={`${count(differing, "action")} did not have the approved values.`}>
              Check the record under Settings, General.
            </Notice>
          )}
          {!signed && <p className="muted">The plan only reads, so it needed no approval.</p>}
          <LongList label="Approved and executed" items={entries}>
            {(entry) => <Entry key={entry.step} entry={entry} left={signed ? "Approved" : "Planned"} />}
          </LongList>
        </Stack>
      )}
    </Loaded>
  );
}

function Entry({ entry: { number, title, approved, executed }, left }: { entry: LedgerEntry; left: string }) {
  const [shown, setShown] = useState(CALLS_AT_FIRST);
  return (
    <li className={css.entry}>
      <h3 className={css.title}>
        {number}. {reveal(title)}
      </h3>
      <div className={css.pair}>
        <div>
          <p className={css.side}>{left}</p>
          {approved === null ? (
            <p className="muted">Left out of the approval</p>
          ) : (
            <VisibleText text={approved} />
          )}
        </div>
        <div>
          <p className={css.side}>Executed</p>
          <Stack>
            {executed.length === 0 && <p className="muted">Nothing</p>}
            {executed.slice(0, shown).map((call, at) => (
              <Call key={at} call={call} left={left} />
            ))}
            {executed.length > shown && (
              <Button small variant="ghost" onClick={() => setShown(shown * 10)}>
                Show more ({count(executed.length - shown, "action")} left)
              </Button>
            )}
          </Stack>
        </div>
      </div>
    </li>
  );
}

function Call({ call, left }: { call: ExecutedCall; left: string }) {
  const { label, ...look } = LOOKS[call.verdict];
  return (
    <Stack gap={1}>
      <p>
        {call.item > 0 && <span className="muted">Item {call.item}: </span>}
        {reveal(call.sentence)}
      </p>
      <Row wrap gap={1}>
        <Badge {...look}>{label}</Badge>
        {call.status !== "completed" && <StatusBadge status={call.status} />}
      </Row>
      {call.because && <p className="muted small">{reveal(call.because)}</p>}
      {call.arguments.length > 0 && (
        <Disclosure label="Values">
          {call.arguments.map(({ name, approved, executed, verdict }) => (
            <div key={name} className="small">
              <p className={css.side}>{reveal(humanize(name))}</p>
              <RealValues>
                <ValueView value={executed} />
              </RealValues>
              {verdict !== "as_approved" && approved !== null && (
                <div className="muted">
                  {left}: <ValueView value={approved} />
                </div>
              )}
            </div>
          ))}
        </Disclosure>
      )}
    </Stack>
  );
}
