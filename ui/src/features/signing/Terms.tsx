import type { ReactNode } from "react";
import type { Choices, Request, Signing } from "../../bindings";
import { budgetInWords, count, CountField, Facts, Field, formatDuration, reveal, Select } from "../../kit";
import { type Choosing, EXPIRIES, workSteps } from "../approval";
import { Limits, limitsInWords } from "./Limits";
import css from "./signing.module.css";

const MOST_NAMED = 8;

/** The budget, folder and files that a signature binds. A command's folder can hold hundreds of files. */
export function boundFacts({ budget, folder, files }: Request) {
  const path = (text: string) => <span className={css.path}>{reveal(text)}</span>;
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  const facts: [string, ReactNode][] = [
    ["Budget", budgetInWords(budget)],
    ["Folder", path(folder ?? "You choose it when you set up")],
  ];
  if (files.length > 0)
    facts.push(["Files", path(`${files.slice(0, MOST_NAMED).join(", ")}${more}, unchanged`)]);
  return facts;
}

export function scopeInWords({ assessment }: Pick<Request, "assessment">, scope: Choices["scope"]) {
  const all = count(workSteps(assessment.steps).length, "step");
  return scope ? `${scope.length} of ${all}; the rest is skipped` : `The whole plan, ${all}`;
}

export function termsInWords(request: Request, choices: Choices, signing: Signing | undefined) {
  const limits = limitsInWords(choices.limits);
  return [
    scopeInWords(request, choices.scope),
    choices.runs === 1 || choices.again ? "once" : count(choices.runs, "run"),
    `expires in ${formatDuration(Math.min(choices.expires_in, signing?.policy.longest ?? Infinity))}`,
    ...(limits ? [`allowed: ${limits}`] : []),
  ];
}

/** How far the signature goes. */
export function Terms({ request, choices, choose }: Choosing & { request: Request }) {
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
      <Limits steps={workSteps(request.assessment.steps)} choices={choices} choose={choose} />
      <Facts facts={[["Scope", scopeInWords(request, choices.scope)], ...boundFacts(request)]} />
    </>
  );
}
