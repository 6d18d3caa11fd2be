import { Fragment } from "react";
import type { EmailView, TextPart } from "../../bindings";
import { Facts, reveal, VisibleText } from "../../kit";
import css from "./effects.module.css";

/** An email as its reader will get it. What is filled in for them is marked. */
export function Email({ email: { from, to, cc, bcc, attachments, subject, body } }: { email: EmailView }) {
  const lines = Object.entries({ From: [from], To: to, Copy: cc, "Hidden copy": bcc, Attached: attachments });
  return (
    <article className={css.email} aria-label="Email">
      <header>
        <h4>
          <Parts parts={subject} />
        </h4>
        <Facts
          facts={lines
            .filter(([, values]) => values.some(Boolean))
            .map(([label, values]) => [label, <VisibleText text={values.join(", ")} />])}
        />
      </header>
      <p>
        <Parts parts={body} />
      </p>
    </article>
  );
}

function Parts({ parts }: { parts: TextPart[] }) {
  return parts.map(({ text, varies }, at) =>
    varies ? (
      <mark key={at}>
        <VisibleText text={text} />
      </mark>
    ) : (
      <Fragment key={at}>{reveal(text)}</Fragment>
    ),
  );
}
