// The keys that are pressed while the screen has the focus.

import type { Panel } from "../../generated/xb99";

function isTheBrowsers({ code, metaKey, ctrlKey, shiftKey }: KeyboardEvent): boolean {
  const isShortcut = metaKey || (ctrlKey && ["KeyV", "KeyR"].includes(code));
  return isShortcut || ["F5", "F11", "F12"].includes(code) || (shiftKey && code === "Tab");
}

export function listenToKeys(screen: HTMLElement, panel: Panel): void {
  screen.addEventListener("keydown", (event) => {
    if (isTheBrowsers(event) || !event.code) return;
    event.preventDefault();
    panel.keyDown(event.code, event.key);
  });
  screen.addEventListener("keyup", (event) => {
    panel.keyUp(event.code);
    // On a Mac, no key comes up while Command is down.
    if (event.key === "Meta") panel.releaseAll();
  });
  screen.addEventListener("blur", () => panel.releaseAll());
  document.addEventListener("paste", (event) => {
    if (document.activeElement !== screen) return;
    event.preventDefault();
    panel.releaseAll();
    panel.paste(event.clipboardData?.getData("text") ?? "");
  });
}
