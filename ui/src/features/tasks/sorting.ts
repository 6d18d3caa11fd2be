import type { FoundItem } from "../../bindings";

export interface Order {
  /** One of the items' details, or null for their names. */
  detail: string | null;
  isDescending: boolean;
}

const MOST_COLUMNS = 5;
const COLLATOR = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

const isBlank = (value: unknown) => value === null || value === undefined;

export function cellText(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string" || typeof value === "number") return String(value);
  return isBlank(value) ? "" : JSON.stringify(value);
}

export function columnsOf(items: FoundItem[]) {
  return [...new Set(items.flatMap(({ details }) => Object.keys(details)))].slice(0, MOST_COLUMNS);
}

function folded(text: string) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** The items that hold every word, in the order asked for or else as they were found. Blanks go last. */
export function arranged(items: FoundItem[], search: string, order: Order | null) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  const matching = items.filter(({ name, description, details }) => {
    const text =
      words.length > 0 && folded([name, description, ...Object.values(details).map(cellText)].join("\n"));
    return !text || words.every((word) => text.includes(word));
  });
  if (!order) return matching;
  const valueOf = (item: FoundItem) => (order.detail === null ? item.name : item.details[order.detail]);
  return matching.sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (isBlank(a) || isBlank(b)) return Number(isBlank(a)) - Number(isBlank(b));
    const ascending =
      typeof a === "number" && typeof b === "number" ? a - b : COLLATOR.compare(cellText(a), cellText(b));
    return order.isDescending ? -ascending : ascending;
  });
}
