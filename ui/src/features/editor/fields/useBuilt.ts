import { useState } from "react";
import type { Expression, Formula } from "../../../bindings";
import { useFormula } from "../../plan/formulas";
import { isJunction, isTest } from "../../plan/operations";
import { useWritten } from "./useWritten";

/** Where yes or no is wanted, the menus have only tests. */
export function fitsMenus(expression: Expression, isCondition: boolean): boolean {
  if (isCondition && !isTest(expression) && !isJunction(expression)) return false;
  if (expression.is !== "worked") return true;
  const wantsCondition = (at: number) => isJunction(expression) || (expression.by === "choice" && at === 0);
  return expression.parts.every((part, at) => fitsMenus(part, wantsCondition(at)));
}

/**
 * A text as the expression that menus edit. What was built stays as it was built for as long as the text is the one
 * that it gave, so "times 100" does not turn into "in cents" under the person's hands.
 */
export function useBuilt(
  text: string,
  writeAs: (expression: Expression) => Promise<Formula>,
  onChange: (text: string, isTyping?: boolean) => void,
) {
  const formula = useFormula(text);
  /** It has no text until the backend has written it. */
  const [built, setBuilt] = useState<{ expression: Expression | null; text?: string } | null>(null);
  const write = useWritten((written, { next, isTyping }: { next: Expression | null; isTyping?: boolean }) => {
    onChange(written, isTyping);
    setBuilt((last) => (last?.expression === next ? { expression: next, text: written } : last));
  });
  const isOwn = built !== null && (built.text ?? text) === text;
  const read = text.trim() ? (formula?.whole.expression ?? null) : null;
  return {
    formula,
    expression: isOwn ? built.expression : read,
    /** Whether there is a text, which the menus cannot say. */
    isBeyond: !isOwn && text.trim() !== "" && Boolean(formula?.text.trim()) && read === null,
    change: (next: Expression | null, isTyping?: boolean) => {
      setBuilt({ expression: next });
      const blank = { text: "", whole: { written: "", expression: null }, placeholders: {} };
      write(() => (next ? writeAs(next) : Promise.resolve(blank)), { next, isTyping });
    },
  };
}
