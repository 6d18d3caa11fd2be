import { useEffect } from "react";
import type { Command } from "./commands";

const IS_MAC = navigator.userAgent.includes("Mac");
const SEQUENCE_MILLISECONDS = 1500;
const TAKES_KEYS = "input, textarea, [contenteditable], [role=combobox], [role=listbox], [role=menu]";

const KEY_NAMES: Record<string, string> = {
  mod: IS_MAC ? "⌘" : "Ctrl",
  alt: IS_MAC ? "⌥" : "Alt",
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
  escape: "Esc",
};

/** The keys of each stroke, as this computer's keyboard labels them. */
export function keyCaps(shortcut: string) {
  const cap = (key: string) => KEY_NAMES[key.toLowerCase()] ?? key.charAt(0).toUpperCase() + key.slice(1);
  return shortcut.split(" ").map((stroke) => stroke.split("+").map(cap));
}

function strokeOf(event: KeyboardEvent) {
  // On a Cyrillic or Greek keyboard, a shortcut is the key in the Latin letter's place.
  const isOtherScript = /^[^\P{L}\p{Script=Latin}]$/u.test(event.key);
  const key = (isOtherScript ? event.code.replace("Key", "") : event.key).toLowerCase();
  // Shift is how a sign such as "?" is typed, so it counts only with letters and named keys.
  const shift = event.shiftKey && /^[a-z]/.test(key);
  const mod = IS_MAC ? event.metaKey : event.ctrlKey;
  return [mod && "mod", event.altKey && "alt", shift && "shift", key].filter(Boolean).join("+");
}

/** Runs the command whose shortcut is pressed. A dialog keeps all keys, and a field those without `mod`. */
export function useShortcuts(commands: () => Command[]) {
  useEffect(() => {
    let last = { stroke: "", at: 0 };
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.isComposing || document.querySelector("[role=dialog]")) return;
      const stroke = strokeOf(event);
      const isTyping = event.target instanceof Element && event.target.closest(TAKES_KEYS);
      if (isTyping && !stroke.startsWith("mod+")) return;
      const bound = commands().filter(({ handled, disabled }) => !handled && !disabled);
      const find = (keys: string) => bound.find(({ shortcut }) => shortcut?.toLowerCase() === keys);
      const follows = event.timeStamp - last.at < SEQUENCE_MILLISECONDS;
      const command = (follows ? find(`${last.stroke} ${stroke}`) : undefined) ?? find(stroke);
      last = { stroke: command ? "" : stroke, at: event.timeStamp };
      if (!command) return;
      event.preventDefault();
      command.run();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [commands]);
}
