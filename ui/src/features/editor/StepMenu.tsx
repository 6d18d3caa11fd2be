import { Ellipsis } from "lucide-react";
import { memo } from "react";
import { IconButton, Menu, MenuItem } from "../../kit";
import { keyCaps } from "../palette/shortcuts";
import { stepActions } from "./actions";
import { useSession } from "./session";

export const StepMenu = memo(function StepMenu({
  id,
  label,
  tabIndex,
}: {
  id: string;
  label: string;
  tabIndex?: number;
}) {
  return (
    <Menu trigger={<IconButton small icon={Ellipsis} label={label} tabIndex={tabIndex} />}>
      <Items id={id} />
    </Menu>
  );
});

function Items({ id }: { id: string }) {
  return stepActions(useSession(), [id]).map(({ id: action, title, icon, shortcut, disabled, run }) => (
    <MenuItem
      key={action}
      icon={icon}
      shortcut={shortcut && keyCaps(shortcut)[0]?.join("+")}
      danger={action === "step.delete"}
      disabled={disabled}
      onSelect={run}
    >
      {title}
    </MenuItem>
  ));
}
