import { flushSync } from "react-dom";

const MOST_FRAMES = 60;
let request = 0;

/** The selector of a step's number or title in the document, or of its card in the graph. */
export function stepControl(id: string, part: "number" | "title"): string {
  const step = CSS.escape(id);
  return `[data-step="${step}"] [data-part="${part}"], .react-flow__node[data-id="${step}"]`;
}

export const PANEL_TITLE = '[data-panel] [data-part="title"]';
export const PANEL_ACTION = '[data-panel] [data-part="action"]';

/**
 * Makes a change and moves the focus before the next key arrives.
 * A row of a long list, or a card, exists only once it is in view, so it is waited for.
 */
export function changeAndFocus(change: () => void, selector: () => string, { selectText = false } = {}) {
  flushSync(change);
  const mine = ++request;
  const attempt = (frames: number) => {
    if (mine !== request) return;
    const target = document.querySelector<HTMLElement>(selector());
    target?.focus({ preventScroll: target.matches(".react-flow__node") });
    if (selectText && target && "select" in target) (target as HTMLInputElement).select();
    if (!target && frames < MOST_FRAMES) requestAnimationFrame(() => attempt(frames + 1));
  };
  attempt(0);
}

export function focusOn(selector: string) {
  changeAndFocus(
    () => undefined,
    () => selector,
  );
}
