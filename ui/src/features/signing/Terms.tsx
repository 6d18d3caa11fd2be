import type { ReactNode } from "react";
import type { Request } from "../../bindings";
import { budgetInWords, count, CountField, Facts, Field, reveal, Select } from "../../kit";
import css from "./signing.module.css";
import { type Choosing, EXPIRIES, workSteps } from "../approval";
import { Limits } from "./Limits";

const MOST_NAMED = 8;

/** The budget, folder and files that a signature binds. A command's folder can hold hundreds of files. */
export function boundFacts({ budget, folder, files }: Request) {
  const path = (text: string) => <span className={css.path}>{reveal(text)}</span>;
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  const facts: [string, ReactNode][] = [
    ["Budget", budgetInWords(budget)],
    ["Folder", path(folder ?? "You choose it when you sign")],
  ];
  if (files.length > 0)
    facts.push(["Files", path(`${files.slice(0, MOST_NAMED).join(", ")}${more}, unchanged`)]);
  return facts;
}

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
    ...boundFacts(request),
  ];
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
