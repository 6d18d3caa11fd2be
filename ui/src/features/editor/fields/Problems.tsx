import { use } from "react";
import { FixButton } from "../../plan/StepBadges";
import css from "./fields.module.css";
import { ScopeContext } from "./references";

/** The problems of these fields and, with `deep`, of all inside them. */
export function useFieldProblems(fields: string[], deep = false) {
  const isOwn = (field: string) =>
    fields.some((own) => field === own || (deep && field.startsWith(`${own}.`)));
  return use(ScopeContext).problems.filter(({ field }) => isOwn(field ?? ""));
}

export function Problems({ of, deep }: { of: string[]; deep?: boolean }) {
  const messages = new Map(useFieldProblems(of, deep).map(({ message, fix }) => [message, fix]));
  return [...messages].map(([message, fix]) => (
    <p key={message} className={css.problem}>
      {message} <FixButton fix={fix} />
    </p>
  ));
}
