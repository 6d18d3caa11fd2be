import { create } from "zustand";
import { persist } from "zustand/middleware";
import { commands } from "../bindings";
import { toastError } from "../kit";

const USUAL = 100;
export const ZOOMS = [90, USUAL, 125, 150, 175, 200];
const STEP_OF_KEY = new Map([
  ["+", 1],
  ["=", 1],
  ["-", -1],
]);

export const useZoom = create(persist(() => ({ percent: USUAL }), { name: "zoom" }));

export function setZoom(percent: number) {
  useZoom.setState({ percent });
}

export function stepZoom(by: number) {
  const { percent } = useZoom.getState();
  setZoom(ZOOMS[ZOOMS.indexOf(percent) + by] ?? percent);
}

export function followZoom() {
  const apply = () => void commands.setZoom(useZoom.getState().percent).catch(toastError);
  if (useZoom.getState().percent !== USUAL) apply();
  useZoom.subscribe(apply);
  // Unlike other shortcuts, these work in dialogs too: that is where the small print is.
  addEventListener("keydown", (event) => {
    const step = STEP_OF_KEY.get(event.key);
    if (!step || event.altKey || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    stepZoom(step);
  });
}
