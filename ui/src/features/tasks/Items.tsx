import { ArrowDown, ArrowUp } from "lucide-react";
import { useMemo, useState } from "react";
import type { FoundItem } from "../../bindings";
import { Button, Checkbox, humanize, reveal, Row, SearchInput, Spacer, Stack } from "../../kit";
import { arranged, cellText, columnsOf, type Order } from "./sorting";
import css from "./tasks.module.css";

const ROWS_AT_FIRST = 100;

interface ItemsProps {
  items: FoundItem[];
  choice?: { ids: string[]; onChange: (ids: string[]) => void };
}

/** What an agent has found, to search, to sort and, with `choice`, to choose from. */
export function Items({ items, choice }: ItemsProps) {
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState<Order | null>(null);
  const [shown, setShown] = useState(ROWS_AT_FIRST);
  const columns = useMemo(() => columnsOf(items), [items]);
  const rows = useMemo(() => arranged(items, search, order), [items, search, order]);
  const chosen = new Set(choice?.ids);
  const hasAll = rows.every(({ id }) => chosen.has(id));
  const choose = (some: FoundItem[], isChosen: boolean) => {
    for (const { id } of some) chosen[isChosen ? "add" : "delete"](id);
    choice?.onChange([...chosen]);
  };
  const isNumeric = (column: string) => typeof items[0]?.details[column] === "number" || undefined;
  const heading = (detail: string | null) => {
    const isDescending = order?.detail === detail ? order.isDescending : undefined;
    const Arrow = isDescending ? ArrowDown : ArrowUp;
    return (
      <th
        key={detail}
        data-numeric={detail === null ? undefined : isNumeric(detail)}
        aria-sort={isDescending === undefined ? undefined : isDescending ? "descending" : "ascending"}
      >
        <button type="button" onClick={() => setOrder({ detail, isDescending: isDescending === false })}>
          {detail === null ? "Name" : reveal(humanize(detail))}
          {isDescending !== undefined && <Arrow />}
        </button>
      </th>
    );
  };
  return (
    <Stack gap={2}>
      <Row>
        <SearchInput label="Search the items" value={search} onValue={setSearch} />
        <Spacer />
        {choice && rows.length > 0 && (
          <Button small variant="ghost" onClick={() => choose(rows, !hasAll)}>
            {hasAll ? "Clear" : "Choose"} {search ? "these" : "all"}
          </Button>
        )}
      </Row>
      <div className={css.items} tabIndex={0} role="group" aria-label="Items">
        <table>
          <thead>
            <tr>{[null, ...columns].map(heading)}</tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((item) => {
              const [label, hint] = [reveal(item.name), item.description && reveal(item.description)];
              return (
                <tr key={item.id} data-chosen={chosen.has(item.id)}>
                  <td>
                    {choice ? (
                      <Checkbox
                        label={label}
                        hint={hint}
                        checked={chosen.has(item.id)}
                        onChange={(on) => choose([item], on)}
                      />
                    ) : (
                      <>
                        {label}
                        <p className="muted small">{hint}</p>
                      </>
                    )}
                  </td>
                  {columns.map((column) => (
                    <td key={column} data-numeric={isNumeric(column)}>
                      {reveal(cellText(item.details[column]))}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
        {rows.length === 0 && (
          <p className="muted">{search ? "Nothing matches. Try fewer words." : "Nothing was found."}</p>
        )}
      </div>
      {rows.length > shown && (
        <Button variant="ghost" onClick={() => setShown(shown * 3)}>
          Show more ({(rows.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </Stack>
  );
}
