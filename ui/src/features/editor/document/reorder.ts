/** Dragging a step to another place in the list. It uses pointer events, since the window takes drops for files. */
import type { PointerEvent } from "react";
import type { Plan, StepPlace } from "../../../bindings";
import { outlineOf } from "../../plan/outline";
import { placeAfter, placeBefore } from "../model/tree";
import type { Session } from "../session";

const DRAG_STARTS_AT = 4;
const SCROLL_ZONE = 48;
const SCROLL_SPEED = 12;

interface Drop {
  row: HTMLElement;
  side: "above" | "below";
}

function dropAt(sheet: Element, y: number): Drop | undefined {
  const rows = [...sheet.querySelectorAll<HTMLElement>("[data-step]")];
  const row = rows.find((it) => it.getBoundingClientRect().bottom > y) ?? rows.at(-1);
  if (!row) return undefined;
  const { top, height } = row.getBoundingClientRect();
  return { row, side: y < top + height / 2 ? "above" : "below" };
}

function placeOf(plan: Plan, { row, side }: Drop): StepPlace {
  const id = row.dataset.step ?? "";
  if (side === "above") return placeBefore(plan, id);
  const next = row.nextElementSibling?.getAttribute("data-step") ?? "";
  const isOpenPhase = outlineOf(plan).byId.get(next)?.parent?.step.id === id;
  return isOpenPhase ? { phase: id, after: null } : placeAfter(plan, id);
}

export function startReorder(session: Session, id: string, start: PointerEvent<HTMLElement>) {
  const sheet = start.currentTarget.closest("[data-sheet]");
  if (start.button !== 0 || !sheet) return;
  const listening = new AbortController();
  const { signal } = listening;
  let [y, drop]: [number, Drop | undefined] = [start.clientY, undefined];
  const mark = (next: Drop | undefined) => {
    drop?.row.removeAttribute("data-drop");
    next?.row.setAttribute("data-drop", next.side);
    drop = next;
  };
  const scrollAtEdges = () => {
    if (signal.aborted) return;
    const { top, bottom } = sheet.getBoundingClientRect();
    const direction = Number(y > bottom - SCROLL_ZONE) - Number(y < top + SCROLL_ZONE);
    if (drop && direction !== 0) {
      sheet.scrollTop += direction * SCROLL_SPEED;
      mark(dropAt(sheet, y));
    }
    requestAnimationFrame(scrollAtEdges);
  };
  const end = (place?: StepPlace) => {
    mark(undefined);
    listening.abort();
    if (!place) return;
    void session.restructure(() => ({ kind: "move", id, place }));
    session.select([id]);
  };
  const follow = (event: MouseEvent) => {
    y = event.clientY;
    if (drop ?? Math.abs(y - start.clientY) > DRAG_STARTS_AT) mark(dropAt(sheet, y));
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", () => end(drop && placeOf(session.work.plan, drop)), { signal });
  addEventListener("pointercancel", () => end(), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
  scrollAtEdges();
}
