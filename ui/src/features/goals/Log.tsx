import type { Checkpoint, GoalEntry } from "../../bindings";
import { Disclosure, Facts, LongList, reveal, Section, Time } from "../../kit";
import css from "./goals.module.css";

export function Log({ entries }: { entries: GoalEntry[] }) {
  return (
    <Section title="Progress log">
      <LongList label="Progress log" items={[...entries.entries()].reverse()}>
        {([position, { at, text, checkpoint }]) => (
          <li key={position} className={css.entry}>
            {checkpoint ? (
              <Disclosure label={reveal(checkpoint.name ? `Checkpoint: ${text}` : text)}>
                <Report {...checkpoint} />
              </Disclosure>
            ) : (
              <p>{reveal(text)}</p>
            )}
            <span className="muted small">
              <Time at={at} />
            </span>
          </li>
        )}
      </LongList>
    </Section>
  );
}

function Report({ done, evidence, remains, risks, next_action }: Checkpoint) {
  const lines = (texts: string[], none: string) =>
    texts.length === 0 ? none : texts.map((text, at) => <p key={at}>{reveal(text)}</p>);
  return (
    <Facts
      facts={[
        ["What was done", reveal(done)],
        ["Evidence", lines(evidence, "None")],
        ["What remains", lines(remains, "Nothing")],
        ["Risks", lines(risks, "None found")],
        ["Next", reveal(next_action)],
      ]}
    />
  );
}
