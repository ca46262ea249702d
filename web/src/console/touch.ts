// A joystick, a fire button and a few keys for a touch screen, and a way to the phone's own keyboard.

import type { Panel } from "../../generated/xb99";
import { make } from "../dom";

/** The field always holds this, so that there is something for the phone's Backspace to delete. */
const FILLER = " ";

/** Calls `hold` as a finger lands and moves, and without an event as it lifts. */
function follow(element: HTMLElement, hold: (event?: PointerEvent) => void): void {
  element.onpointerdown = (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    element.classList.add("held");
    hold(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && hold(event);
  element.onlostpointercapture = () => {
    element.classList.remove("held");
    hold();
  };
  element.oncontextmenu = (event) => event.preventDefault();
}

export class TouchControls {
  readonly element: HTMLElement;
  private lean = [0, 0];
  private isFiring = false;
  /** A tap may be over between two frames. */
  private hasFired = false;

  constructor(private panel: Panel) {
    const knob = make("span");
    const stick = make("div", { className: "stick", role: "img", ariaLabel: "Joystick" }, knob);
    follow(stick, (event) => {
      const { left, top, width } = stick.getBoundingClientRect();
      const offsets = event ? [event.clientX - left, event.clientY - top] : [width / 2, width / 2];
      this.lean = offsets.map((offset) => Math.max(-1, Math.min(1, (offset / width - 0.5) * 4)));
      knob.style.translate = this.lean.map((lean) => `${lean * 45}%`).join(" ");
    });
    const fire = make("button", { className: "fire" }, "Fire");
    follow(fire, (event) => (this.hasFired = (this.isFiring = event !== undefined) || this.hasFired));
    const keys = make("div", { className: "keys" }, this.key("Space", " "), this.key("Enter", "Enter"), this.keyboard());
    this.element = make("div", { className: "touch" }, stick, keys, fire);
  }

  private key(code: string, key: string): HTMLElement {
    const button = make("button", {}, code);
    follow(button, (event) => (event ? this.panel.keyDown(code, key) : this.panel.keyUp(code)));
    return button;
  }

  private keyboard(): HTMLElement {
    const field = make("textarea", { value: FILLER, autocapitalize: "characters", spellcheck: false, autocomplete: "off" });
    let seen = FILLER;
    field.onfocus = () => field.setSelectionRange(seen.length, seen.length);
    // A phone's keyboard may rewrite a whole word, so the keys are worked out from how the text changed.
    field.oninput = () => {
      const text = field.value;
      let same = 0;
      while (same < seen.length && seen[same] === text[same]) same++;
      for (let extra = same; extra < seen.length; extra++) this.panel.rubOut();
      this.panel.tap(text.slice(same));
      seen = text || (field.value = FILLER);
    };
    return make("label", {}, "Keyboard", field);
  }

  addPad(): void {
    this.panel.addPad(0, this.lean[0], this.lean[1], Number(this.hasFired));
    this.hasFired = this.isFiring;
  }
}
