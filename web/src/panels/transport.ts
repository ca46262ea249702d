// The buttons under the screen, and the settings of the controls.

import type { Machine } from "../../generated/xb99";
import type { Television } from "../console/television";
import { byId, messageOf, sentence } from "../dom";

const SETTINGS = "xb99 controls";

export class Transport {
  constructor(private television: Television) {
    const { screen, speaker } = television;
    const press = (id: string, action: () => unknown) => {
      byId(id).onclick = () => {
        action();
        screen.focus();
      };
    };
    press("pause", () => (byId("pause").ariaPressed = String((television.isPaused = !television.isPaused))));
    press("mute", () => (byId("mute").ariaPressed = String((speaker.isMuted = !speaker.isMuted))));
    press("enlarge", () => screen.requestFullscreen());
    byId("enlarge").hidden = !document.fullscreenEnabled;
    press("slower", () => this.quicken(-1));
    press("faster", () => this.quicken(1));
    screen.addEventListener("keydown", ({ code }) => code.startsWith("Page") && this.quicken(code === "PageUp" ? 1 : -1));
    byId("bindings").oninput = byId("swap").oninput = () => this.configure();
  }

  /** For a machine that has just been started. */
  reset(machine?: Machine): void {
    byId("pause").ariaPressed = "false";
    byId("pace").textContent = "Pace";
    byId("pacing").textContent = machine?.pacing ? sentence(machine.pacing) : machine?.isCompiled ? "Nothing is paced: it runs at full speed." : "";
    for (const id of ["slower", "faster"]) byId<HTMLButtonElement>(id).disabled = !machine?.pacing;
  }

  private quicken(steps: number): void {
    const pace = this.television.machine?.quicken(steps);
    if (pace === undefined) return;
    byId("pace").textContent = `Pace ${pace}`;
    byId("pacing").textContent = `To keep this speed, give the program a line with the remark !XB99 --pace ${pace}`;
  }

  restoreSettings(): void {
    const { bindings = "", isSwapped = false } = JSON.parse(localStorage.getItem(SETTINGS) ?? "{}");
    byId<HTMLInputElement>("bindings").value = bindings;
    byId<HTMLInputElement>("swap").checked = isSwapped;
    this.configure();
  }

  private configure(): void {
    const [bindings, isSwapped] = [byId<HTMLInputElement>("bindings").value, byId<HTMLInputElement>("swap").checked];
    try {
      this.television.panel.configure(bindings, isSwapped);
    } catch (error) {
      byId("bindings-fault").textContent = messageOf(error);
      return;
    }
    byId("bindings-fault").textContent = "";
    localStorage.setItem(SETTINGS, JSON.stringify({ bindings, isSwapped }));
  }
}
