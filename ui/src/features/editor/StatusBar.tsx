import { Check, CircleAlert, CircleCheck, PenLine, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { Button, count, reveal, RiskBadge, Spacer } from "../../kit";
import { outlineOf } from "../plan/outline";
import css from "./editor.module.css";
import { Picker } from "./fields/Picker";
import { useEditor, useSession } from "./session";
import { type Listed, useProblems } from "./useProblems";

const MOST_LISTED = 50;

/** Problems that each lead to their step. */
export function ProblemLinks({ problems, onGo }: { problems: Listed[]; onGo: () => void }) {
  const session = useSession();
  const { byId } = outlineOf(session.work.plan);
  const go = (step: string | null) => {
    onGo();
    session.select(step === null ? [] : [step]);
  };
  return (
    <div>
      {problems.slice(0, MOST_LISTED).map(({ step, severity, message }, index) => (
        <button
          key={index}
          type="button"
          className={css.problem}
          data-tone={severity === "error" ? "danger" : "caution"}
          onClick={() => go(step)}
        >
          <strong>{step === null ? "Plan" : `Step ${byId.get(step)?.number ?? ""}`}</strong> {reveal(message)}
        </button>
      ))}
      {problems.length > MOST_LISTED && <p className="muted">And {problems.length - MOST_LISTED} more.</p>}
    </div>
  );
}

export const StatusBar = memo(function StatusBar() {
  const check = useEditor((state) => state.check);
  const isOutdated = useEditor(
    ({ history, sourceProblems }) => history.present.source?.unread === true && sourceProblems.length > 0,
  );
  const problems = useProblems();
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const trigger = (
    <Button
      small
      variant="ghost"
      icon={errors ? CircleAlert : TriangleAlert}
      className={css.toned}
      data-tone={errors ? "danger" : "caution"}
    >
      {errors ? count(errors, "problem") : count(problems.length, "warning")}
    </Button>
  );
  return (
    <section className={css.status} aria-label="State of the draft">
      {check && !isOutdated && (
        <>
          <span title={check.assessment.reason}>
            <RiskBadge risk={check.assessment.risk} />
          </span>
          {problems.length > 0 ? (
            <Picker label="Problems" trigger={trigger}>
              {(close) => <ProblemLinks problems={problems} onGo={close} />}
            </Picker>
          ) : (
            <span>
              <CircleCheck />
              No problems
            </span>
          )}
          <span role="status">
            {check.needs_new_approval && (
              <>
                <PenLine />
                Saving this will need a new approval
              </>
            )}
            {check.edited && !check.needs_new_approval && "Saving this needs no new approval"}
          </span>
        </>
      )}
      <Spacer />
      <Saving />
    </section>
  );
});

function Saving() {
  const words = useEditor(({ failure, saving }) =>
    failure ? "Draft not saved" : saving ? "Saving…" : "Draft saved",
  );
  return (
    <span>
      {words === "Draft saved" && <Check />}
      {words}
    </span>
  );
}
