import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { commands, type Plan } from "../../bindings";
import { Session } from "./session";

vi.mock("../../bindings", () => ({
  commands: Object.fromEntries(
    ["draft", "positions", "saveDraft", "checkDraft", "readSource"].map((name) => [name, vi.fn()]),
  ),
}));

const backend = vi.mocked(commands);
const titled = (title: string) => ({ title, steps: [] }) as unknown as Plan;
const after = <T>(milliseconds: number, answer: T) =>
  new Promise<T>((resolve) => setTimeout(() => resolve(answer), milliseconds));

beforeEach(() => {
  vi.useFakeTimers();
  backend.draft.mockResolvedValue({ plan: "p", revision: 0, base: 1, content: titled(""), source: null });
  backend.positions.mockResolvedValue({});
  backend.saveDraft.mockImplementation(({ revision }) => after(5, revision + 1));
  backend.readSource.mockImplementation((text) => after(50, { content: titled(text), problems: [] }));
});

afterEach(() => {
  vi.resetAllMocks();
  vi.useRealTimers();
});

test("source that is typed while the text before it is being read is read too", async () => {
  const session = await Session.open("p");
  session.replace({ source: { text: "Refu", unread: true } }, "source");
  await vi.advanceTimersByTimeAsync(10);
  session.replace({ source: { text: "Refunds", unread: true } }, "source");
  await vi.advanceTimersByTimeAsync(2000);
  expect(backend.saveDraft.mock.lastCall?.[0]).toMatchObject({ content: { title: "Refunds" }, source: null });
  expect(session.store.getState().saving).toBe(false);
});

test("steady typing is checked at its start, once a second, and at its end", async () => {
  const session = await Session.open("p");
  const checked: string[] = [];
  backend.checkDraft.mockImplementation(() => {
    checked.push(backend.saveDraft.mock.lastCall?.[0].content.title ?? "");
    return Promise.resolve(null as never);
  });
  for (let key = 1; key <= 30; key++) {
    session.edit(() => titled(String(key)), "title");
    await vi.advanceTimersByTimeAsync(60);
  }
  await vi.advanceTimersByTimeAsync(2000);
  expect(checked).toEqual(["1", "18", "30"]);
});

test("catching up ends with a check of the last edit, whichever answer arrives first", async () => {
  for (const delays of [
    [400, 10, 10],
    [10, 10, 400],
    [10, 400, 900],
  ]) {
    const session = await Session.open("p");
    backend.checkDraft.mockImplementation(() =>
      after(delays.shift() ?? 10, { of: backend.saveDraft.mock.lastCall?.[0].content.title } as never),
    );
    session.edit(() => titled("Broken"));
    await vi.advanceTimersByTimeAsync(20);
    session.edit(() => titled("Mended"));
    const caughtUp = session.catchUp().then(() => session.store.getState().check);
    await vi.advanceTimersByTimeAsync(10);
    void session.check();
    await vi.advanceTimersByTimeAsync(2000);
    expect(await caughtUp).toEqual({ of: "Mended" });
    expect(session.store.getState().check).toEqual({ of: "Mended" });
  }
});
