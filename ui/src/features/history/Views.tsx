import { Bookmark, BookmarkCheck, BookmarkPlus, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type RunQuery } from "../../bindings";
import {
  ActionDialog,
  Button,
  Field,
  Input,
  Menu,
  MenuHeading,
  MenuItem,
  MenuSeparator,
  reveal,
  toast,
  toastError,
  useAction,
} from "../../kit";
import css from "./history.module.css";
import { useSavedViews } from "./queries";
import { isEverything, setQuery, useShownQuery, withoutBlanks } from "./state";

export function Views() {
  const [query, views] = [useShownQuery(), useSavedViews().data ?? []];
  const [isSaving, setIsSaving] = useState(false);
  const current = views.find((view) => JSON.stringify(withoutBlanks(view.query)) === JSON.stringify(query));
  const remove = useAction(async (name: string) => {
    await commands.removeView(name);
    const undo = () => void commands.saveView(name, query).catch(toastError);
    toast("The view is removed.", { label: "Undo", onSelect: undo });
  });
  const trigger = (
    <Button icon={current ? BookmarkCheck : Bookmark} className={css.views}>
      <span className="truncate">{current ? reveal(current.name) : "Views"}</span>
    </Button>
  );
  return (
    <>
      <Menu align="start" trigger={trigger}>
        {views.length === 0 && <MenuHeading>Search or filter, then save it to come back to it.</MenuHeading>}
        {views.map((view) => (
          <MenuItem
            key={view.name}
            icon={view === current ? BookmarkCheck : Bookmark}
            onSelect={() => setQuery(view.query)}
          >
            {reveal(view.name)}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={BookmarkPlus} disabled={isEverything(query)} onSelect={() => setIsSaving(true)}>
          Save this view…
        </MenuItem>
        {current && (
          <MenuItem icon={Trash2} danger onSelect={() => remove.mutate(current.name)}>
            Remove this view
          </MenuItem>
        )}
      </Menu>
      {isSaving && (
        <SaveDialog query={query} taken={views.map((view) => view.name)} onClose={() => setIsSaving(false)} />
      )}
    </>
  );
}

function SaveDialog({ query, taken, onClose }: { query: RunQuery; taken: string[]; onClose: () => void }) {
  const [name, setName] = useState("");
  const replaces = taken.some((other) => other.toLowerCase() === name.trim().toLowerCase());
  return (
    <ActionDialog
      title="Save this view"
      description="It keeps the search and the filters, and always shows the runs that fit them now."
      confirm={replaces ? "Replace the view" : "Save the view"}
      disabled={!name.trim()}
      action={() => commands.saveView(name, query)}
      onClose={onClose}
    >
      <Field label="Name">
        <Input autoFocus maxLength={60} value={name} onValue={setName} />
      </Field>
    </ActionDialog>
  );
}
