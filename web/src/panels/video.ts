// Live views of the video chip's patterns and sprites.

import { type Machine, palette } from "../../generated/xb99";
import { byId, make } from "../dom";

/** What BASIC adds to a character's code to find its pattern. */
const BASIC_OFFSET = 96;
const LAST_SPRITE = 0xd0;
/** A pattern and the gap after it. */
const CELL = 9;
const COLUMNS = 32;

class Chip {
  readonly vram: Uint8Array;
  readonly registers: Uint8Array;
  readonly offset: number;
  private colours = palette();

  constructor(machine: Machine) {
    this.vram = machine.vram();
    this.registers = machine.registers();
    this.offset = machine.isCompiled ? BASIC_OFFSET : 0;
  }

  get isBitmap(): boolean {
    return (this.registers[0] & 2) !== 0;
  }

  /** A character's eight rows, and a row's two colours as the colour table has them. */
  character(code: number): { rows: Uint8Array; colours: (row: number) => number } {
    const { vram, registers } = this;
    if (this.isBitmap) {
      const at = ((registers[4] & 4) << 11) + ((8 * code) & (((registers[4] & 3) << 11) | 0x7ff));
      const mask = ((registers[3] & 0x7f) << 6) | 0x3f;
      return { rows: vram.subarray(at, at + 8), colours: (row) => vram[((registers[3] & 0x80) << 6) + ((8 * code + row) & mask)] };
    }
    const name = (code + this.offset) & 255;
    const at = ((registers[4] & 7) << 11) + 8 * name;
    const isText = registers[1] & 0x10;
    return { rows: vram.subarray(at, at + 8), colours: () => (isText ? registers[7] : vram[(registers[3] << 6) + (name >> 3)]) };
  }

  /** `colour` gives a dot's, or nothing to leave it clear. */
  paint(image: ImageData, left: number, top: number, rows: Uint8Array, colour: (isSet: boolean, row: number) => number | undefined): void {
    rows.forEach((bits, y) => {
      for (let x = 0; x < 8; x++) {
        const index = colour(Boolean(bits & (0x80 >> x)), y);
        const at = 4 * ((top + y) * image.width + left + x);
        if (index === undefined) continue;
        image.data.set(this.colours.subarray(3 * index, 3 * index + 3), at);
        image.data[at + 3] = 255;
      }
    });
  }
}

function show(canvas: HTMLCanvasElement, image: ImageData): HTMLCanvasElement {
  Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

export function showPatterns(machine: Machine): void {
  const [chip, canvas] = [new Chip(machine), byId<HTMLCanvasElement>("pattern-sheet")];
  const count = chip.isBitmap ? 768 : 256;
  const image = new ImageData(COLUMNS * CELL, (count / COLUMNS) * CELL);
  for (let code = 0; code < count; code++) {
    const { rows, colours } = chip.character(code);
    const colour = (isSet: boolean, row: number) => (colours(row) >> (isSet ? 4 : 0)) & 15 || chip.registers[7] & 15;
    chip.paint(image, (code % COLUMNS) * CELL, Math.floor(code / COLUMNS) * CELL, rows, colour);
  }
  show(canvas, image).onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const [column, row] = [offsetX, offsetY].map((offset) => Math.floor((offset * COLUMNS) / canvas.clientWidth));
    const code = Math.max(0, Math.min(row * COLUMNS + column, count - 1));
    const hex = Array.from(chip.character(code).rows, (bits) => bits.toString(16).padStart(2, "0")).join("");
    byId("pattern-caption").textContent = `${code}, "${hex.toUpperCase()}"`;
  };
}

export function showSprites(machine: Machine): void {
  const chip = new Chip(machine);
  const { vram, registers } = chip;
  const size = registers[1] & 2 ? 16 : 8;
  const cards = [];
  for (let number = 0; number < 32; number++) {
    const [row, column, name, colour] = vram.subarray(((registers[5] & 0x7f) << 7) + 4 * number);
    if (row === LAST_SPRITE) break;
    // Programs put the sprites that they don't use below the screen, with no colour.
    if (row >= 192 && (colour & 15) === 0) continue;
    const image = new ImageData(size, size);
    for (let part = 0; part < (size * size) / 64; part++) {
      const at = ((registers[6] & 7) << 11) + 8 * ((size === 16 ? name & ~3 : name) + part);
      chip.paint(image, 8 * (part >> 1), 8 * (part & 1), vram.subarray(at, at + 8), (isSet) => (isSet ? colour & 15 : undefined));
    }
    // BASIC counts from 1, and the chip shows a sprite one row below its number.
    const from = Number(machine.isCompiled);
    const facts = `row ${((row + 1) & 255) + from}, col ${column + from}\nchar ${(name - chip.offset) & 255}, colour ${(colour & 15) + from}`;
    cards.push(make("li", {}, show(make("canvas"), image), make("span", {}, make("b", {}, `#${number + from}\n`), facts)));
  }
  byId("sprite-list").replaceChildren(...cards);
}
