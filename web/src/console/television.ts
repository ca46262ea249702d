// The console as a player meets it: picture, sound and controls, and the loop that runs a machine in real time.

import { format, type Machine, Panel } from "../../generated/xb99";
import { make } from "../dom";
import { addGamepads } from "./gamepads";
import { listenToKeys } from "./keyboard";
import { Speaker } from "./speaker";
import "./television.css";
import { TouchControls } from "./touch";

const MOST_SCALE = 4;
/** How often the screen's text and the program's files are looked at, in milliseconds. */
const GLANCE = 200;

export class Television {
  readonly panel = new Panel();
  readonly format = format();
  readonly speaker = new Speaker(this.format);
  readonly touch = new TouchControls(this.panel);
  readonly screen: HTMLElement;
  isPaused = false;
  onFrame?: (machine: Machine) => void;
  /** A few times a second, and as the page is left. */
  onGlance?: (machine: Machine) => void;
  onFailure?: (error: unknown) => void;
  private running?: Machine;
  private canvas = make("canvas", { ariaHidden: "true" });
  private dots = make("canvas", { width: this.format.width, height: this.format.height });
  private text = make("pre", { className: "screen-text" });
  private frames = 0;
  private last = { refresh: 0, glance: 0 };

  constructor() {
    const ariaLabel = "The TI's screen. Keys go to the program; Shift and Tab leave it.";
    this.screen = make("div", { className: "screen", tabIndex: 0, role: "application", ariaLabel }, this.canvas, this.text);
    listenToKeys(this.screen, this.panel);
    // Whole dots, which the browser then fits to the page: sharp, and all of one size.
    new ResizeObserver(() => {
      const scale = Math.ceil((this.canvas.clientWidth * devicePixelRatio) / this.format.width) || 1;
      this.canvas.width = Math.min(scale, MOST_SCALE) * this.format.width;
      this.canvas.height = Math.min(scale, MOST_SCALE) * this.format.height;
      this.draw();
    }).observe(this.screen);
    document.addEventListener("visibilitychange", () => this.glance());
    requestAnimationFrame((time) => this.refresh(time));
  }

  get machine(): Machine | undefined {
    return this.running;
  }

  /** The one before is given a last glance, and freed. */
  show(machine?: Machine): void {
    this.glance();
    this.running?.free();
    this.running = machine;
    this.isPaused = false;
    this.last.glance = 0;
    this.screen.classList.toggle("off", !machine);
  }

  glance(): void {
    if (!this.running) return;
    const text = this.running.screen();
    if (text !== this.text.textContent) this.text.textContent = text;
    this.screen.dataset.frames = String(this.frames);
    this.onGlance?.(this.running);
  }

  private refresh(time: number): void {
    requestAnimationFrame((next) => this.refresh(next));
    const elapsed = (time - this.last.refresh) / 1000;
    this.last.refresh = time;
    if (!this.running) return;
    try {
      if (!this.isPaused) this.advance(this.running, elapsed);
      if (time - this.last.glance >= GLANCE) {
        this.last.glance = time;
        this.glance();
      }
    } catch (error) {
      this.running = undefined;
      this.onFailure?.(error);
    }
  }

  private advance(machine: Machine, elapsed: number): void {
    this.panel.clearPads();
    addGamepads(this.panel);
    this.touch.addPad();
    this.frames += machine.tick(elapsed, this.speaker.queued);
    this.speaker.play(this.panel.takeSamples());
    this.draw();
    this.onFrame?.(machine);
  }

  private draw(): void {
    const bytes = new Uint8ClampedArray(this.panel.picture().buffer as ArrayBuffer);
    // 80 columns of text have twice the dots in a row.
    const width = bytes.length / 4 / this.format.height;
    if (this.dots.width !== width) this.dots.width = width;
    this.dots.getContext("2d")?.putImageData(new ImageData(bytes, width), 0, 0);
    const context = this.canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.dots, 0, 0, this.canvas.width, this.canvas.height);
  }
}
