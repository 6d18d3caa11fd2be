import { useState } from "react";
import type { Effect, McpTool } from "../../bindings";
import { Button, ListRow, LongList, reveal, SearchInput, Section, Select, Stack } from "../../kit";
import css from "./Connections.module.css";
import { CHANGES } from "./kinds";

const CLASSES: { value: Effect; label: string }[] = [{ value: "read", label: "Only reads" }, ...CHANGES];
const FEW = 12;

interface Props {
  /** "Tools" or "Operations". */
  title: string;
  tools: McpTool[];
  isListed: boolean;
  onChange: (tools: McpTool[]) => void;
}

export function PluginTools({ title, tools, isListed, onChange }: Props) {
  const [query, setQuery] = useState("");
  const setClass = (tool: McpTool, effect: Effect | null) =>
    onChange(tools.map((other) => (other === tool ? { ...tool, effect } : other)));
  const found = tools.filter((it) =>
    `${it.title} ${it.name}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const open = found.filter((tool) => !tool.effect && tool.operation);
  const takeSuggestions = () =>
    onChange(
      tools.map((it) => (open.includes(it) ? { ...it, effect: it.operation?.suggested ?? null } : it)),
    );
  const description = isListed
    ? "Say what each one does. Until you do it is High risk or more. One that only reads needs no approval."
    : "Test the connection to see them.";
  return (
    <div className={css.wide}>
      <Section
        title={title}
        description={description}
        actions={
          isListed &&
          open.length > 0 && (
            <Button small onClick={takeSuggestions}>
              Use {open.length === 1 ? "the suggestion" : `the ${open.length} suggestions`}
            </Button>
          )
        }
      >
        {isListed && (
          <Stack gap={2}>
            {tools.length > FEW && <SearchInput label="Search them" value={query} onValue={setQuery} />}
            <LongList label={title} items={found}>
              {(tool) => <Tool key={tool.name} tool={tool} onClass={(effect) => setClass(tool, effect)} />}
            </LongList>
          </Stack>
        )}
      </Section>
    </div>
  );
}

function Tool({ tool, onClass }: { tool: McpTool; onClass: (effect: Effect | null) => void }) {
  const { operation } = tool;
  const suggested = !tool.effect && CLASSES.find(({ value }) => value === operation?.suggested)?.label;
  const about = operation ? `${operation.method} ${operation.path}` : tool.description;
  return (
    <ListRow
      title={reveal(tool.title)}
      detail={
        <span title={tool.description}>
          {suggested && `Suggested: ${suggested.toLowerCase()} · `}
          {reveal(about)}
        </span>
      }
    >
      <Select<Effect | "open">
        aria-label={`What ${tool.title} does`}
        className={css.toolClass}
        options={[{ value: "open", label: "Not classed" }, ...CLASSES]}
        value={tool.effect ?? "open"}
        onChange={(effect) => onClass(effect === "open" ? null : effect)}
      />
    </ListRow>
  );
}
