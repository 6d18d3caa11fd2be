/**
 * A problem that comes or goes can move a control between WebDriver's aiming and its click. This script, given the
 * control, keeps such a click from whatever is there instead.
 */
export const AIM = `
  const [target] = arguments;
  target.scrollIntoView({ block: "nearest" });
  window.endAim?.();
  let missed = false;
  const opensOnPress = target.matches("[role=combobox], [aria-haspopup=menu]");
  const kinds = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
  const watch = (event) => {
    const isBeside = !target.contains(event.target);
    if (event.type === "pointerdown") missed = isBeside;
    if (event.type === "pointerup" && target.isConnected && !opensOnPress) missed ||= isBeside;
    if (!missed || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const kind of kinds) addEventListener(kind, watch, true);
  window.endAim = () => {
    for (const kind of kinds) removeEventListener(kind, watch, true);
    window.endAim = undefined;
    return missed;
  };`;

/** Says whether the click missed. */
export const END_AIM = "return window.endAim?.() ?? false";
