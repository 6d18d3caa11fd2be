import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Appearance = "system" | "light" | "dark";

export const useAppearance = create(
  persist<{ appearance: Appearance }>(() => ({ appearance: "system" }), { name: "appearance" }),
);

export function setAppearance(appearance: Appearance) {
  useAppearance.setState({ appearance });
}

export function followAppearance() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { appearance } = useAppearance.getState();
    const ofSystem = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = appearance === "system" ? ofSystem : appearance;
  };
  apply();
  useAppearance.subscribe(apply);
  systemIsDark.addEventListener("change", apply);
}
