/** What a person's step asks for, in words and as the result that later steps can use. */
import type { QuestionType, ReasonRule, StepQuestion } from "../../bindings";
import { humanize } from "../../kit";
import type { Schema } from "./schema";

const text = (title: string, description?: string) => ({ type: "string", title, description });
const table = (title: string) => ({ type: "array", "x-table": true, title });

const ANSWERS: Record<QuestionType, Schema> = {
  text: { type: "string" },
  number: { type: "number" },
  boolean: { type: "boolean" },
  date: { type: "string", format: "date" },
  choice: { type: "string" },
  file: {
    type: "object",
    properties: { path: text("The file", "To read, copy or attach."), name: text("Its name") },
  },
  decisions: {
    type: "object",
    properties: { approved: table("Approved"), rejected: table("Rejected"), rows: table("All rows") },
  },
};

/** In the form of a tool's output. */
export function answersOutput(questions: StepQuestion[]) {
  const answer = ({ name, type, description }: StepQuestion) =>
    [name, { ...ANSWERS[type], title: humanize(name), description }] as const;
  return { type: "object", properties: Object.fromEntries(questions.map(answer)) };
}

const REASONS: Record<ReasonRule, string> = {
  required: ", with a reason",
  if_rejected: ", with a reason for rejecting",
  optional: "",
};

const OR = new Intl.ListFormat("en-GB", { type: "disjunction" });
const AND = new Intl.ListFormat("en-GB");

/** `chip` puts the table to decide on into words. */
export function questionWords(question: StepQuestion, chip: (expression: string) => string) {
  const { name, type, description, required, options, rows, columns, reason } = question;
  const seeing = columns.length > 0 ? `, seeing ${AND.format(columns)}` : "";
  const wanted = {
    text: "text",
    number: "a number",
    boolean: "yes or no",
    date: "a date",
    choice: OR.format(options.map((it) => `“${it}”`)) || "a choice",
    file: "a file",
    decisions: `approve or reject each of ${rows ? chip(rows) : "a table’s rows"}${seeing}${REASONS[reason]}`,
  }[type];
  return `Asks “${description.trim() || humanize(name)}”: ${wanted}${required ? "" : " (optional)"}`;
}
