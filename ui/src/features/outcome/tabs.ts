import { useQuery } from "@tanstack/react-query";
import { commands, type EffectQuery, type EffectTable, type OutcomeSummary } from "../../bindings";

/** One repeated step, or all the steps that do one thing each. */
export interface EffectTab {
  value: string;
  name: string;
  tables: [EffectTable, ...EffectTable[]];
  isRepeated: boolean;
}

export const EVERY_ROW: Omit<EffectQuery, "step"> = {
  search: "",
  sort: null,
  descending: false,
  only: null,
  offset: 0,
  limit: 0,
};

const isRepeated = ({ ticked, unticked, failing, columns }: EffectTable) =>
  ticked + unticked + failing > 1 || columns.some((column) => !column.is_sent);

/** In the order of the steps. Ten steps that write a file each make one tab, and not ten. */
export function tabsOf(tables: EffectTable[]): EffectTab[] {
  const [repeated, single] = [tables.filter(isRepeated), tables.filter((it) => !isRepeated(it))];
  return tables.flatMap((table): EffectTab[] => {
    const { label, number } = table;
    if (repeated.includes(table)) {
      const isShared = tables.some((other) => other !== table && other.label === label);
      const name = isShared ? `${label} (step ${number})` : label;
      return [{ value: `step-${number}`, name, tables: [table], isRepeated: true }];
    }
    if (table !== single[0]) return [];
    const areAlike = single.every((it) => it.deed !== null && it.label === label);
    const name = areAlike ? label : repeated.length > 0 ? "Other actions" : "Actions";
    return [{ value: "single", name, tables: [table, ...single.slice(1)], isRepeated: false }];
  });
}

/** The tables that hold any of these rows, or all of them. Absent until that is known. */
export function useTablesWith(summary: OutcomeSummary | undefined, only: number[] | null) {
  const steps = useQuery({
    queryKey: ["steps with rows", summary?.outcome, only],
    queryFn: async () => {
      if (!summary) return [];
      const { outcome, tables } = summary;
      const pages = tables.map(({ step }) => commands.outcomeRows(outcome, { ...EVERY_ROW, step, only }));
      return (await Promise.all(pages)).flatMap(({ total }, at) => (total > 0 && tables[at]?.step) || []);
    },
    enabled: only !== null,
    gcTime: 0,
  });
  if (only === null || steps.isError) return summary?.tables;
  return steps.data && summary?.tables.filter(({ step }) => steps.data.includes(step));
}
