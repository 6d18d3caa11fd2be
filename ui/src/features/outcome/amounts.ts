import type { Amount } from "../../bindings";

/** "3,479.06 EUR". It is grouped as text, so that no digit is rounded. */
export function amountInWords({ amount, currency }: Amount) {
  const [whole = "", fraction] = amount.replace("-", "").split(".");
  const digits = BigInt(whole).toLocaleString("en") + (fraction ? `.${fraction.padEnd(2, "0")}` : "");
  return `${amount.startsWith("-") ? "−" : ""}${digits} ${currency}`.trim();
}
