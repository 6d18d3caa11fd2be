import type { ReactNode } from "react";
import type { Request } from "../../bindings";
import { budgetInWords, count, CountField, Facts, Field, reveal, Select } from "../../kit";
import css from "./signing.module.css";
import { type Choosing, EXPIRIES, workSteps } from "../approval/choices";

import { filesInWords } from "./files";
import { Limits } from "./Limits";

/** How far the signature goes. */
export function Terms({ request, choices, choose }: Choosing & { request: Request }) {
  const work = workSteps(request.assessment.steps);
  const facts: [string, ReactNode][] = [
    [
      "Scope",
      choices.scope
        ? `${choices.scope.length} of ${count(work.length, "step")}; the rest is skipped`
        : `The whole plan, ${count(work.length, "step")}`,
    ],
    ["Budget", budgetInWords(request.budget)],
    [
      "Folder",
      <span className={css.path}>
        {request.folder === null ? "You choose it when you sign" : reveal(request.folder)}
      </span>,
    ],
  ];
  if (request.files.length > 0)
    facts.push(["Files", <span className={css.path}>{reveal(filesInWords(request.files))}, unchanged</span>]);
  if (choices.binding) facts.push(["Data", "Exactly as rehearsed"]);

  return (
    <>
      <div className={css.pair}>
        <Field label="Expires in">
          <Select
            options={EXPIRIES}
            value={String(choices.expires_in)}
            onChange={(span) => choose({ expires_in: Number(span) })}
          />
        </Field>
        <CountField
          label="Number of runs"
          required
          value={choices.runs}
          onChange={(runs) => runs && choose({ runs })}
        />
      </div>
      <Facts facts={facts} />
      <Limits steps={work} choices={choices} choose={choose} />
    </>
  );
}
