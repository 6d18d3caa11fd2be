import { ListChecks, X } from "lucide-react";
import { memo } from "react";
import type { CheckKind, PlanCheck } from "../../../bindings";
import { Button, IconButton, Input, Row, Stack } from "../../../kit";
import { ProblemList } from "../../plan/StepBadges";
import { CheckField } from "../fields/FormulaField";
import { changeAndFocus } from "../focus";
import { usePlan, useSession } from "../session";
import { useDraftFindings } from "../useDraftFindings";
import css from "./document.module.css";

const WORDS = {
  assumption: { add: "Have the run test an assumption", claim: "What is assumed, in words" },
  validation: { add: "Have the run test the outcome", claim: "What must be true at the end, in words" },
};

/** The assumptions or validations that the run tests by itself. */
export const PlanChecks = memo(function PlanChecks({ kind }: { kind: CheckKind }) {
  const session = useSession();
  const checks = usePlan((plan) => plan.checks);
  const problems = useDraftFindings().problems.get(null);
  const change = (next: PlanCheck[], field?: string) =>
    session.edit((plan) => ({ ...plan, checks: next }), field);
  const add = () =>
    changeAndFocus(
      () => change([...checks, { kind, text: "", check: "" }]),
      () => `[data-check="${checks.length}"]`,
    );
  const card = (check: PlanCheck, at: number) => (
    <Stack key={at} gap={2} className={css.check} role="group" aria-label={`Test ${at + 1}`}>
      <Row>
        <Input
          data-check={at}
          aria-label={WORDS[kind].claim}
          placeholder={WORDS[kind].claim}
          value={check.text}
          onValue={(text) => change(checks.with(at, { ...check, text }), `check ${at} text`)}
        />
        <IconButton
          small
          icon={X}
          label={`Remove test ${at + 1}`}
          onClick={() => change(checks.toSpliced(at, 1))}
        />
      </Row>
      <CheckField
        name={`checks.${at}`}
        value={check.check}
        onChange={(next, isTyping) =>
          change(checks.with(at, { ...check, check: next }), isTyping ? `check ${at}` : undefined)
        }
      />
      {check.check.trim() ? (
        <ProblemList problems={problems?.filter(({ field }) => field === `checks.${at}`)} />
      ) : (
        <p className="muted small">It needs a condition before the plan can be saved.</p>
      )}
    </Stack>
  );
  return (
    <>
      {checks.map((check, at) => check.kind === kind && card(check, at))}
      <Button small variant="ghost" icon={ListChecks} className={css.quiet} onClick={add}>
        {WORDS[kind].add}
      </Button>
    </>
  );
});
