import { useState } from "react";
import type { Change, Comparison } from "../../bindings";
import { Button, Dialog, ErrorNotice, Row, Spacer } from "../../kit";
import { Document } from "./Document";
import { beganBlank } from "./looks";
import { type Pair, sinceWords, type useChangesSince } from "./queries";
import { howMany, Sentences, Verdict } from "./Summary";
import css from "./Summary.module.css";

/** What a revised plan's approver sees first. A first version has nothing to show. */
export function ChangesSummary({
  plan,
  version,
  changes: { baseline, comparison, error },
}: {
  plan: string;
  version: number;
  changes: ReturnType<typeof useChangesSince>;
}) {
  if (!baseline || !comparison) return <ErrorNotice error={error} />;
  if (beganBlank(comparison)) return null;
  return (
    <ChangesSince
      since={sinceWords(baseline)}
      comparison={comparison}
      pair={{ plan, from: baseline.version, to: version }}
    />
  );
}

export function ChangesSince({
  since,
  comparison,
  pair,
}: {
  since: string;
  comparison: Comparison;
  pair: Pair;
}) {
  const [detail, setDetail] = useState<Partial<Pick<Change, "part">> | null>(null);
  const title = `${howMany(comparison)} since ${since}`;
  return (
    <section className={css.compact} aria-label="Changes">
      <Row className={css.head}>
        <h3>{title}</h3>
        {!comparison.material && <Verdict comparison={comparison} />}
        <Spacer />
        {comparison.changes.length > 0 && (
          <Button small onClick={() => setDetail({})}>
            See them in the plan
          </Button>
        )}
      </Row>
      <Sentences changes={comparison.changes} first={3} onPick={setDetail} />
      {detail && (
        <Dialog title={title} size="large" onClose={() => setDetail(null)}>
          <Document parts={comparison.parts} pair={pair} wanted={detail} />
        </Dialog>
      )}
    </section>
  );
}
