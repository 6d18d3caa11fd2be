/** One open editor: its undo history, its selection, and the saving that follows every edit. */
import { createContext, use } from "react";
import { createStore, useStore } from "zustand";
import { queryClient } from "../../shell/queries";
import {
  commands,
  type Draft,
  type DraftCheck,
  type LinkEnd,
  type Plan,
  type Problem,
  type Restructuring,
  type Step,
  type StepAnswer,
} from "../../bindings";
import { toastError } from "../../kit/toast";
import { TypedNumbers } from "../../kit/typedNumbers";
import type { Positions } from "../graph";
import type { Finding } from "../plan/findings";
import { expressionsOf, readFormulas, templatesIn } from "../plan/formulas";
import { outlineOf, type Row } from "../plan/outline";
import { positionsQuery } from "../plan/queries";
import { begin, type History, record, redo, undo } from "./model/history";
import { changeStep, sharing } from "./model/tree";
import { editPlan, type Work } from "./model/work";

/** The first edit is saved at once, and further ones this often. */
const SAVE_EVERY_MS = 250;
/** A check's answer is as large as the plan. It waits for a pause in the typing, but no longer than this. */
const CHECK_EVERY_MS = 1000;
const TYPING_PAUSE_MS = 150;

interface State {
  history: History<Work>;
  selected: readonly string[];
  /** Of the draft as it was last saved. */
  check: DraftCheck | null;
  /** The columns that the steps name and their data lacks. */
  missing: Finding[];
  /** Grows whenever what the steps read may have changed. */
  edition: number;
  sourceProblems: Problem[];
  saving: boolean;
  /** Why the draft could not be saved. */
  failure: unknown;
}

/** The saving of the editor that was closed last, which the next one must not overtake. */
let closing: Promise<unknown> = Promise.resolve();

function inTurn<T>(work: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return () => (last = last.then(work, work));
}

export class Session {
  readonly store;
  readonly plan: string;
  readonly numbers = new TypedNumbers();
  private revision: number;
  private stored: Work;
  private tried: Work["source"] = null;
  private following = false;
  private checksAsked = 0;
  private checkShown = 0;
  private isUnchecked = false;
  private checkedAt = 0;
  private editedAt = 0;
  /** The last of the edits that wait for the backend. */
  private asking: Promise<void> | null = null;

  private constructor(draft: Draft, positions: Positions, step: string | undefined) {
    const source = draft.source === null ? null : { text: draft.source, unread: true };
    this.plan = draft.plan;
    this.revision = draft.revision;
    this.stored = { plan: draft.content, base: draft.base, positions, source };
    this.store = createStore<State>(() => ({
      history: begin(this.stored),
      selected: step !== undefined && outlineOf(draft.content).byId.has(step) ? [step] : [],
      check: null,
      missing: [],
      edition: 0,
      sourceProblems: [],
      saving: false,
      failure: null,
    }));
  }

  static async open(plan: string, step?: string): Promise<Session> {
    await closing;
    const [draft, positions] = await Promise.all([commands.draft(plan), commands.positions(plan)]);
    void readFormulasOf(draft.content);
    return new Session(draft, positions, step);
  }

  get work(): Work {
    return this.store.getState().history.present;
  }

  get selected(): readonly string[] {
    return this.store.getState().selected;
  }

  readonly select = (ids: readonly string[]) => {
    const { selected } = this;
    if (ids.length !== selected.length || ids.some((id, at) => id !== selected[at]))
      this.store.setState({ selected: ids });
  };

  /** `field` names what is being typed in, so that a word is undone as one edit. */
  edit(change: (plan: Plan) => Plan, field?: string) {
    this.advance((history) => editPlan(history, change, typingIn(field)));
  }

  editStep(id: string, fields: Partial<Step>, field?: string) {
    this.edit((plan) => changeStep(plan, id, (step) => ({ ...step, ...fields })), field && `${id}/${field}`);
  }

  /** Makes an edit that needs an answer from the backend, after those that were asked for before it. */
  ask(edit: () => Promise<void> | void): Promise<void> {
    const turn = (this.asking ?? Promise.resolve())
      .then(edit)
      .catch(toastError)
      .finally(() => {
        if (this.asking === turn) this.asking = null;
      });
    return (this.asking = turn);
  }

  /** Has the backend make an edit, which is chosen when its turn comes. `show` is handed the function that applies it. */
  restructure(
    choose: (plan: Plan) => Restructuring | undefined,
    { field, show = (apply) => apply() }: { field?: string; show?: (apply: () => void) => void } = {},
  ) {
    const attempt = async (): Promise<void> => {
      const { plan } = this.work;
      const change = choose(plan);
      if (!change) return;
      const next = sharing(plan, await commands.restructure(plan, change));
      await readFormulasOf(next);
      // What was typed meanwhile would be lost.
      if (this.work.plan !== plan) return attempt();
      show(() => this.edit(() => next, field));
    };
    return this.ask(attempt);
  }

  /** The steps that cannot be the other end of a link, each with the reason. */
  async refusals(end: LinkEnd) {
    await this.asking;
    return new Map(Object.entries(await commands.linkRefusals(this.work.plan, end)));
  }

  /** Whether the step is there to take it. */
  answer(id: string, { key, value }: StepAnswer) {
    const step = outlineOf(this.work.plan).byId.get(id)?.step;
    if (step?.tool) this.editStep(id, { with: { ...step.with, [key]: value } });
    return Boolean(step?.tool);
  }

  replace(parts: Partial<Work>, field?: string) {
    this.advance((history) => record(history, { ...history.present, ...parts }, typingIn(field)));
  }

  readonly undo = () => this.inOrder(() => this.advance(undo));
  readonly redo = () => this.inOrder(() => this.advance(redo));

  /** At once, unless an earlier edit still waits for the backend. */
  inOrder(act: () => void) {
    if (this.asking) void this.ask(act);
    else act();
  }

  private advance(step: (history: History<Work>) => History<Work>) {
    const { history: before, selected, edition } = this.store.getState();
    const history = step(before);
    if (history === before) return;
    const { byId } = outlineOf(history.present.plan);
    const remaining = selected.filter((id) => byId.has(id));
    this.store.setState({
      history,
      saving: true,
      edition: edition + Number(!doesTheSame(before.present.plan, history.present.plan)),
      selected: remaining.length < selected.length ? remaining : selected,
    });
    this.editedAt = Date.now();
    void this.follow();
  }

  /** Source that was typed while the text before it was being read may be stored, and is yet to be read. */
  private get isBehind() {
    return this.stored !== this.work || this.untried !== null;
  }

  private get untried() {
    const { source } = this.work;
    return source?.unread && source !== this.tried ? source : null;
  }

  private get isCheckDue() {
    const now = Date.now();
    return (
      this.isUnchecked && (now - this.editedAt >= TYPING_PAUSE_MS || now - this.checkedAt >= CHECK_EVERY_MS)
    );
  }

  /** Saves and checks until the backend has caught up. */
  async follow() {
    if (this.following) return;
    this.following = true;
    try {
      do {
        // The edit is drawn first.
        await pause(0);
        await this.save();
        if (this.isCheckDue) await this.check();
        await pause(SAVE_EVERY_MS);
      } while (this.isBehind || this.isUnchecked);
    } catch {
      // `save` and `check` have put the failure on show, and the next edit tries again.
    } finally {
      this.following = false;
    }
  }

  async check() {
    const turn = ++this.checksAsked;
    this.isUnchecked = false;
    this.checkedAt = Date.now();
    void readFormulasOf(this.stored.plan);
    const check = await this.reporting(commands.checkDraft(this.plan));
    if (turn < this.checkShown) return;
    this.checkShown = turn;
    this.store.setState({ check });
  }

  /** Resolves once the check on show covers all edits made so far. */
  async catchUp() {
    await this.numbers.read();
    await this.asking;
    await this.save();
    await this.check();
  }

  /** Resolves, with the draft's revision, once all edits made so far are on disk. */
  readonly save = inTurn(async () => {
    await this.reporting(this.readSource().then(() => this.write(this.work)));
    this.store.setState({ saving: this.isBehind, failure: null });
    return this.revision;
  });

  private async reporting<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (failure) {
      this.store.setState({ failure });
      throw failure;
    }
  }

  private async write(work: Work) {
    const { plan: content, base, positions, source } = work;
    if (content !== this.stored.plan || base !== this.stored.base || source !== this.stored.source) {
      const unread = source?.unread ? source.text : null;
      this.revision = await commands.saveDraft({
        plan: this.plan,
        revision: this.revision,
        base,
        content,
        source: unread,
      });
      this.isUnchecked ||= content !== this.stored.plan;
    }
    if (positions !== this.stored.positions) {
      await commands.setPositions(this.plan, positions);
      queryClient.setQueryData(positionsQuery(this.plan).queryKey, positions);
    }
    this.stored = work;
  }

  private async readSource() {
    const source = this.untried;
    if (!source) return;
    const { content, problems } = await commands.readSource(source.text, this.work.plan);
    if (this.work.source !== source) return;
    this.tried = content ? null : source;
    this.store.setState({ sourceProblems: problems });
    if (!content) return;
    this.advance((history) => ({
      ...history,
      present: { ...history.present, plan: content, source: { ...source, unread: false } },
    }));
  }

  /** Goes on from a draft that the backend has. Undo brings back what was here before. */
  adopt({ revision, base, content, source }: Draft) {
    const parts = { plan: content, base, source: source === null ? null : { text: source, unread: true } };
    this.revision = revision;
    this.stored = { ...this.stored, ...parts };
    this.isUnchecked = true;
    this.replace(parts);
  }

  /** After another window changed the draft: puts this one's in its place. */
  async overwrite() {
    this.revision = (await commands.draft(this.plan)).revision;
    await this.follow();
  }

  close() {
    closing = Promise.resolve(this.asking)
      .then(this.save)
      .catch(() => undefined);
  }
}

/** Ahead of need, so that a step's settings open with their chips in place. */
function readFormulasOf(plan: Plan) {
  const ofStep = (step: Step) => [...expressionsOf(step), ...templatesIn({ ...step, children: null })];
  return readFormulas(outlineOf(plan).rows.flatMap(({ step }) => ofStep(step)));
}

const WORDS_ONLY = new Set(["title", "description", "expect", "children"]);

/** An edit shares what it leaves alone, so nothing is compared in depth. */
function doesTheSame(one: Plan, other: Plan) {
  const [rows, others] = [outlineOf(one).rows, outlineOf(other).rows];
  const isSame = ({ step, number }: Row, at: number) => {
    const twin = others[at];
    const has = ([key, value]: [string, unknown]) => WORDS_ONLY.has(key) || Reflect.get(step, key) === value;
    return twin?.number === number && (twin.step === step || Object.entries(twin.step).every(has));
  };
  return one.inputs === other.inputs && rows.length === others.length && rows.every(isSame);
}

function typingIn(field: string | undefined) {
  return field === undefined ? null : { field, at: Date.now() };
}

function pause(milliseconds: number) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("This belongs inside an editor.");
  return session;
}

export function useEditor<T>(select: (state: State) => T): T {
  return useStore(useSession().store, select);
}

export function usePlan<T>(select: (plan: Plan) => T): T {
  return useEditor((state) => select(state.history.present.plan));
}
