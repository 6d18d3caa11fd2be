import { Dialog, Section, Stack } from "../../kit";
import type { Command } from "./commands";
import { Keys } from "./Keys";
import css from "./Palette.module.css";

export function ShortcutSheet({ groups, onClose }: { groups: [string, Command[]][]; onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" size="medium" onClose={onClose}>
      <Stack gap={4} tabIndex={0} role="group" aria-label="Shortcuts">
        {groups
          .filter(([, commands]) => commands.some(({ shortcut }) => shortcut))
          .map(([title, commands]) => (
            <Section key={title} title={title}>
              <dl className={css.sheet}>
                {commands.map(
                  ({ id, title, shortcut }) =>
                    shortcut && (
                      <div key={id}>
                        <dt>{title}</dt>
                        <dd>
                          <Keys shortcut={shortcut} />
                        </dd>
                      </div>
                    ),
                )}
              </dl>
            </Section>
          ))}
      </Stack>
    </Dialog>
  );
}
