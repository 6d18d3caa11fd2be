/** The words for what a formula does, and the kinds of value that each operation suits. */
import type { Expression, Operation } from "../../bindings";

export type Kind = "yes_no" | "number" | "date" | "text" | "list" | "record" | "table";

/** `same` is the kind of the value that is worked on. The last four are texts that are chosen from a list. */
export type Place = Kind | "same" | "any" | "column" | "currency" | "money_style" | "date_style";

export interface Meaning {
  /** `$0` is the value that is worked on, and `$1` and `$2` are what it takes. */
  words: string;
  /** As the next line of a formula, where that is not the words after `$0`. */
  line?: string;
  /** In a chip, where the words are too long for one. */
  brief?: string;
  /** For a comparison of dates. */
  ofDates?: string;
  /** The kinds for which menus offer it. */
  on: Kind[];
  takes: Place[];
  gives: Kind | "same";
  /** The number that it starts with, if not 0. */
  first?: number;
}

type More = Partial<Meaning>;
const does = (words: string, on: Kind[], takes: Place[], gives: Meaning["gives"], more?: More): Meaning => ({
  words,
  on,
  takes,
  gives,
  ...more,
});
const test = (words: string, on: Kind[], takes: Place[] = [], more?: More) =>
  does(`$0 ${words}`, on, takes, "yes_no", more);
const period = (words: string) => test(words, ["date"], ["number"], { first: 7 });
const ranks = (words: string, ofDates: string) =>
  test(`${words} $1`, ["number", "date"], ["same"], { ofDates: `$0 ${ofDates} $1` });
const sum = (words: string, first = 0) => does(words, ["number"], ["number"], "number", { first });
const shift = (words: string) => does(`$0, $1 ${words}`, ["date"], ["number"], "date", { first: 1 });

const MANY: Kind[] = ["list", "table", "record"];

/** In the order of the menus. The first that suits a kind is the one that a new condition starts with. */
export const TESTS = {
  yes: test("is yes", ["yes_no"]),
  no: test("is no", ["yes_no"]),
  days_ago: period("is more than $1 days ago"),
  in_last_days: period("is in the last $1 days"),
  not_in_last_days: period("is not in the last $1 days"),
  in_next_days: period("is in the next $1 days"),
  days_ahead: period("is more than $1 days ahead"),
  above: ranks("is more than", "is after"),
  at_least: ranks("is at least", "is on or after"),
  below: ranks("is less than", "is before"),
  at_most: ranks("is at most", "is on or before"),
  filled: test("is not empty", ["text", "number", "date", ...MANY]),
  empty: test("is empty", ["text", "number", "date", ...MANY]),
  equal: test("is $1", ["text", "number", "date"], ["same"]),
  unequal: test("is not $1", ["text", "number", "date"], ["same"]),
  like: test("is, whatever the capitals, $1", ["text"], ["text"]),
  same: test("is, letter for letter, $1", ["text"], ["text"]),
  contains: test("contains $1", ["text", ...MANY], ["text"]),
  mentions: test("contains, whatever the capitals, $1", ["text"], ["text"]),
  lacks: test("does not contain $1", ["text", ...MANY], ["text"]),
  counts: test("has a length of $1", MANY, ["number"]),
  longer: test("has a length above $1", ["text", ...MANY], ["number"]),
  no_longer: test("has a length of at most $1", ["text", ...MANY], ["number"]),
  is_number: test("is a number", ["text"]),
  is_date: test("is a date", ["text"]),
} satisfies Partial<Record<Operation, Meaning>>;

/** Those that carry a formula one line further. */
export const LINES = {
  plus: { ...sum("$0 + $1"), line: "plus $1" },
  minus: { ...sum("$0 − $1"), line: "minus $1" },
  times: { ...sum("$0 × $1", 1), line: "times $1" },
  over: { ...sum("$0 ÷ $1", 1), line: "divided by $1" },
  rounded: sum("$0, rounded to $1 places", 2),
  whole: does("$0, rounded to a whole number", ["number"], [], "number"),
  cents: does("$0, in cents", ["number"], [], "number"),
  unsigned: does("$0, without its sign", ["number"], [], "number"),
  negated: does("$0, with the opposite sign", ["number"], [], "number"),
  capped: sum("$0, but at most $1"),
  floored: sum("$0, but at least $1"),
  money: does("$0, as money in $1", [], ["currency"], "text", { brief: "$0, as money" }),
  styled_money: does("$0, as money in $1 written like $2", ["number"], ["currency", "money_style"], "text", {
    brief: "$0, as money",
  }),
  days_until: does("the days from $0 until $1", ["date"], ["date"], "number", {
    line: "days from then until $1",
  }),
  days_later: shift("days later"),
  days_earlier: shift("days earlier"),
  working_days_later: shift("working days later"),
  working_days_earlier: shift("working days earlier"),
  months_later: shift("months later"),
  months_earlier: shift("months earlier"),
  start_of_month: does("$0, the start of its month", ["date"], [], "date"),
  end_of_month: does("$0, the end of its month", ["date"], [], "date"),
  date: does("$0, as a date in words", [], [], "text"),
  styled_date: does("$0, as a date written like $1", ["date"], ["date_style"], "text", {
    brief: "$0, as a date",
  }),
  joined: does("$0 followed by $1", ["text", "number", "date"], ["text"], "text"),
  upper: does("$0, in capitals", ["text"], [], "text"),
  lower: does("$0, in small letters", ["text"], [], "text"),
  trimmed: does("$0, without spaces around it", ["text"], [], "text"),
  replaced: does("$0, with $1 replaced by $2", ["text"], ["text", "text"], "text"),
  length: does("the length of $0", ["text", "list", "table"], [], "number", { line: "its length" }),
  total: does("$0, the total of $1", ["table"], ["column"], "number"),
  column: does("$0, each row's $1", ["table"], ["column"], "list"),
  listed: does("$0, listed with $1 between", ["list"], ["text"], "text"),
} satisfies Partial<Record<Operation, Meaning>>;

export const OPERATIONS: Record<Operation, Meaning> = {
  today: does("Today", [], [], "date"),
  now: does("Now", [], [], "date"),
  both: does("$0, and $1", [], [], "yes_no"),
  either: does("$0, or $1", [], [], "yes_no"),
  choice: does("if $0, then $1, otherwise $2", [], [], "same"),
  ...TESTS,
  ...LINES,
};

export type Worked = Extract<Expression, { is: "worked" }>;

export const worked = (by: Operation, ...parts: Expression[]): Worked => ({ is: "worked", by, parts });
export const TODAY = worked("today");

export const isTest = (it: Expression) => it.is === "worked" && it.by in TESTS;
export const isJunction = (it: Expression) => it.is === "worked" && (it.by === "both" || it.by === "either");
export const isLine = (it: Expression) => it.is === "worked" && it.by in LINES;
export const givesDate = (it: Expression) => it.is === "worked" && OPERATIONS[it.by].gives === "date";
