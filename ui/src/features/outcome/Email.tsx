import clsx from "clsx";
import { Fragment } from "react";
import type { EmailBlock, EmailTable, EmailView, TextPart } from "../../bindings";
import { Facts, reveal, VisibleText } from "../../kit";
import css from "./email.module.css";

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
      <div className={css.body}>
        {body.map((block, at) => (
          <Block key={at} block={block} />
        ))}
      </div>
    </article>
  );
}

function Block({ block }: { block: EmailBlock }) {
  if (block.kind === "table") return <Rows table={block.table} />;
  if (block.kind === "list") {
    const items = block.items.map((item, at) => (
      <li key={at}>
        <Parts parts={item} />
      </li>
    ));
    return block.first === null ? <ul>{items}</ul> : <ol start={block.first}>{items}</ol>;
  }
  // The email's headings are not the page's.
  return (
    <p className={clsx(block.kind === "heading" && [css.heading, !block.is_small && css.large])}>
      <Parts parts={block.text} />
    </p>
  );
}

function Rows({ table: { columns, rows, total } }: { table: EmailTable }) {
  const side = (at: number) => clsx(columns[at]?.is_number && css.number);
  const row = (cells: string[], key?: number) => (
    <tr key={key}>
      {cells.map((cell, at) => (
        <td key={at} className={side(at)}>
          {reveal(cell)}
        </td>
      ))}
    </tr>
  );
  return (
    <div className={css.table} role="group" aria-label="Table in the email" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name }, at) => (
              <th key={at} scope="col" className={side(at)}>
                {reveal(name)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.map(row)}</tbody>
        {total && <tfoot>{row(total)}</tfoot>}
      </table>
    </div>
  );
}

function Parts({ parts }: { parts: TextPart[] }) {
  return parts.map(({ text, varies, bold }, at) => {
    const Weight = bold ? "strong" : Fragment;
    return (
      <Weight key={at}>
        {varies ? (
          <mark>
            <VisibleText text={text} />
          </mark>
        ) : (
          reveal(text)
        )}
      </Weight>
    );
  });
}
