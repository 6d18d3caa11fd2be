import { Bot } from "lucide-react";
import type { AgentCall } from "../../bindings";
import { count, Disclosure, formatDateTime, ListRow, LongList, Notice, reveal, Section } from "../../kit";
import css from "./runs.module.css";

/** The agents' own names for what they do most. */
const DEEDS: [RegExp, string][] = [
  [/^(Bash|PowerShell|run_shell_command)$/, "Run a command"],
  [/^(Write|write_file)$/, "Write a file"],
  [/^(Edit|NotebookEdit|replace|apply_patch)$/, "Change a file"],
  [/^(WebFetch|web_fetch)$/, "Fetch a web page"],
];

export function AgentCalls({ label, calls }: { label: string; calls: AgentCall[] }) {
  return (
    <LongList label={label} items={[...calls.entries()]}>
      {([at, call]) => (
        <ListRow
          key={at}
          title={DEEDS.find(([name]) => name.test(call.tool))?.[1] ?? reveal(call.tool)}
          detail={<span className={css.whole}>{reveal(call.detail)}</span>}
        >
          <span className={css.took}>{formatDateTime(call.at)}</span>
        </ListRow>
      )}
    </LongList>
  );
}

export function UnreportedCalls({ calls }: { calls: AgentCall[] }) {
  return (
    calls.length > 0 && (
      <Section
        title="Outside the reported steps"
        description="The agent did this too, and has reported no step for it."
      >
        <AgentCalls label="Calls outside the reported steps" calls={calls} />
      </Section>
    )
  );
}

/** An agent that is held by hooks may never start a run, so the plan has them all. */
export function CallsOfPlan({ calls }: { calls: AgentCall[] }) {
  return (
    calls[0] && (
      <Notice icon={Bot}>
        <Disclosure
          label={reveal(`${calls[0].by} has made ${count(calls.length, "call")} with its own tools`)}
        >
          <div className={css.calls} tabIndex={0}>
            <AgentCalls label="The agent's own calls" calls={calls} />
          </div>
        </Disclosure>
      </Notice>
    )
  );
}
