import { useQuery } from "@tanstack/react-query";
import { commands, type RunView } from "../../../bindings";
import { ErrorNotice, Facts, formatDateTime, reveal, revealAsText, Section, Stack } from "../../../kit";
import { Rows } from "./Rows";

/** What people entered during the run. */
export function FilledForms({ view: { run, forms } }: { view: RunView }) {
  const { data = [], error } = useQuery({
    queryKey: ["filled forms", run, forms],
    queryFn: () => commands.filledForms(run),
    enabled: forms > 0,
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <>
      <ErrorNotice error={error} />
      {data.map(({ number, by, at, values, tables }, place) => (
        <Section
          key={place}
          title={`Answers to step ${number}`}
          description={`Signed by ${revealAsText(by)}, ${formatDateTime(at)}`}
        >
          <Stack gap={2}>
            {values.length > 0 && (
              <Facts
                facts={values.map(([label, answer]) => [reveal(label), reveal(answer || "No answer")])}
              />
            )}
            {tables.map(([title, table], at) => (
              <Stack key={at} gap={1}>
                {title && <h3>{reveal(title)}</h3>}
                <Rows label={revealAsText(title || "Items")} table={table} />
              </Stack>
            ))}
          </Stack>
        </Section>
      ))}
    </>
  );
}
