import type { Problem } from "../../bindings";
import { count, Notice, reveal } from "../../kit";
import css from "./import.module.css";

export function ProblemWords({ problem: { line, message, hint } }: { problem: Problem }) {
  return (
    <>
      {line !== null && <strong>Line {line}: </strong>}
      {reveal(message)} {reveal(hint)}
    </>
  );
}

/** Errors, which keep a file from being imported, and then what is only worth a look. */
export function Problems({ problems }: { problems: Problem[] }) {
  return (["error", "warning"] as const).map((severity) => {
    const those = problems.filter((problem) => problem.severity === severity);
    if (those.length === 0) return null;
    const isError = severity === "error";
    return (
      <Notice
        key={severity}
        tone={isError ? "danger" : "caution"}
        title={isError ? "This cannot be imported yet" : `${count(those.length, "thing")} to check`}
      >
        <ul className={css.problems}>
          {those.map((problem, index) => (
            <li key={index}>
              <ProblemWords problem={problem} />
            </li>
          ))}
        </ul>
      </Notice>
    );
  });
}
