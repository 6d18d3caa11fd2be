/** The words of a command. Quotation marks keep spaces together; nothing else is special, so `C:\Tools` stays. */
export function splitCommand(text: string) {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export function joinCommand(words: string[]) {
  const quoted = (word: string) => (/^[^\s"']+$/.test(word) ? word : `"${word.replaceAll('"', `"'"'"`)}"`);
  return words.map(quoted).join(" ");
}

/** Lines like `NAME=value`. */
export function splitVariables(text: string) {
  const lines = text.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line) => line.split("="));
  return Object.fromEntries(pairs.map(([name = "", ...value]) => [name.trim(), value.join("=").trim()]));
}
