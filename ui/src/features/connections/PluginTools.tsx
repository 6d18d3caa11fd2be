import type { Effect, McpTool } from "../../bindings";
import { List, ListRow, reveal, Section, Select } from "../../kit";
import css from "./Connections.module.css";
import { CHANGES } from "./kinds";

const CLASSES: { value: Effect | "open"; label: string }[] = [
  { value: "open", label: "Not classed" },
  { value: "read", label: "Only reads" },
  ...CHANGES,
];

interface Props {
  tools: McpTool[];
  isListed: boolean;
  onChange: (tools: McpTool[]) => void;
}

export function PluginTools({ tools, isListed, onChange }: Props) {
  const setClass = (tool: McpTool, effect: Effect | null) =>
    onChange(tools.map((other) => (other === tool ? { ...tool, effect } : other)));
  const description = isListed
    ? "Say what each one does. Until you do it is High risk, and one that only reads needs no approval."
    : "Test the plug-in to see its tools.";
  return (
    <div className={css.wide}>
      <Section title="Tools" description={description}>
        {isListed && (
          <List label="Tools">
            {tools.map((tool) => (
              <ListRow
                key={tool.name}
                title={reveal(tool.title)}
                detail={<span title={tool.description}>{reveal(tool.description)}</span>}
              >
                <Select
                  aria-label={`What ${tool.title} does`}
                  className={css.toolClass}
                  options={CLASSES}
                  value={tool.effect ?? "open"}
                  onChange={(effect) => setClass(tool, effect === "open" ? null : effect)}
                />
              </ListRow>
            ))}
          </List>
        )}
      </Section>
    </div>
  );
}
