// Game controllers and plain joysticks, of which the first two are the TI's.

import type { Panel } from "../../generated/xb99";

/** Where the standard layout's cross begins: up, down, left, right. */
const CROSS = 12;

export function addGamepads(panel: Panel): void {
  // There are none on a page that is not served securely.
  const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
  pads.forEach(({ axes, buttons, mapping }, joystick) => {
    const pressed = buttons.map((button) => Number(button.pressed));
    const [up = 0, down = 0, left = 0, right = 0] = mapping === "standard" ? pressed.splice(CROSS) : [];
    const bits = pressed.slice(0, 31).reduce((all, bit, button) => all | (bit << button), 0);
    panel.addPad(joystick, right - left || (axes[0] ?? 0), down - up || (axes[1] ?? 0), bits);
  });
}
