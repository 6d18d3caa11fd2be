import type { Amount, EffectColumn, EffectRow } from "../../bindings";

/** "3,479.06 EUR". It is grouped as text, so that no digit is rounded. */
export function amountInWords({ amount, currency }: Amount) {
  const [whole = "", fraction] = amount.replace("-", "").split(".");
  const digits = BigInt(whole).toLocaleString("en") + (fraction ? `.${fraction.padEnd(2, "0")}` : "");
  return `${amount.startsWith("-") ? "−" : ""}${digits} ${currency}`.trim();
}

/**
 * Whether the column holds what each call pays. Its cells are in whole units, so it is shown as "Amount" with the
 * currency, and never under a name such as "Amount cents".
 */
export function isTheAmount({ origins, is_number }: EffectColumn, at: number, rows: EffectRow[]) {
  const paying = rows.filter((row) => row.amount);
  const isPaid = ({ amount, cells }: EffectRow) => Number(cells[at]) === Number(amount?.amount);
  return is_number && origins.length > 0 && paying.length > 0 && paying.every(isPaid);
}
