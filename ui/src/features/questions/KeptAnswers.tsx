import { Fragment } from "react";
import { reveal, ValueView, VisibleText } from "../../kit";
import { useFormsOf } from "./queries";
import css from "./questions.module.css";

/** What was asked and answered while the plan was made. */
export function KeptAnswers({ plan, headingClass }: { plan: string; headingClass?: string }) {
  const answered = useFormsOf(plan).data?.filter((form) => form.state === "answered") ?? [];
  if (answered.length === 0) return null;
  return (
    <section>
      <div className={headingClass}>
        <h2>Questions and answers</h2>
      </div>
      {answered.map(({ form, questions, answers, asked_by, closed_by }) => (
        <div key={form} className={css.kept}>
          <dl>
            {questions.map(({ id, text }) => {
              const answer = Object.hasOwn(answers, id) ? answers[id] : "Not answered";
              return (
                <Fragment key={id}>
                  <dt className="muted">
                    <VisibleText text={text} />
                  </dt>
                  <dd>
                    <ValueView value={Array.isArray(answer) ? answer.join(", ") : answer} />
                  </dd>
                </Fragment>
              );
            })}
          </dl>
          <p className="muted small">{reveal(`Asked by ${asked_by}, answered by ${closed_by ?? ""}.`)}</p>
        </div>
      ))}
    </section>
  );
}
