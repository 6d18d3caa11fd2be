/** "1 step", "1,200 steps". */
export function count(amount: number, noun: string, plural = `${noun}s`) {
  const figure =
    Number.isInteger(amount) && amount >= 0 && amount < 1000 ? amount : amount.toLocaleString("en");
  return `${figure} ${amount === 1 ? noun : plural}`;
}

/** `unit_price` as "Unit price". */
export function humanize(name: string) {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A shortcut as this computer writes it: "⌘K" or "Ctrl+K". */
export function withModifier(key: string) {
  return navigator.userAgent.includes("Mac") ? `⌘${key}` : `Ctrl+${key}`;
}
