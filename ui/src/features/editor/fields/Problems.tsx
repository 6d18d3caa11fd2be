import { use } from "react";
import css from "./fields.module.css";
import { ScopeContext } from "./references";

/** The problems of these fields and, with `deep`, of all inside them. */
export function useFieldProblems(fields: string[], deep = false) {
  const isOwn = (field: string) =>
    fields.some((own) => field === own || (deep && field.startsWith(`${own}.`)));
  return use(ScopeContext).problems.filter(({ field }) => isOwn(field ?? ""));
}

export function Problems({ of, deep }: { of: string[]; deep?: boolean }) {
  const messages = new Set(useFieldProblems(of, deep).map(({ message }) => message));
  return [...messages].map((message) => (
    <p key={message} className={css.problem}>
      {message}
    </p>
  ));
}
