// What the tests do to a page, as a user would.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

/** Built with its `web` feature. */
const XB99 = process.env.XB99 ?? resolve(import.meta.dirname, "../../target/debug/xb99");

/** Shows where the joystick has moved it to, and what is pressed. It keeps a count of its runs on the disk. */
export const GAME = `100 ON ERROR 120 :: OPEN #1:"DSK1.RUNS",INPUT :: INPUT #1:N :: CLOSE #1
120 OPEN #2:"DSK1.RUNS",OUTPUT :: PRINT #2:N+1 :: CLOSE #2
130 CALL CLEAR :: DISPLAY AT(1,1):"RUN";N+1 :: CALL SPRITE(#1,42,2,90,120)
140 CALL JOYST(1,X,Y):: CALL KEY(1,F,S):: CALL KEY(0,K,S)
150 DISPLAY AT(3,1):"STICK";X;Y;"FIRE";-(F=18);"KEY";K :: CALL SOUND(-200,440,4):: GOTO 140
`;

/** Fails if the page throws, or asks any other host for anything. */
export const test = base.extend({
  context: async ({ context, baseURL }, use) => {
    const faults: string[] = [];
    context.on("weberror", (thrown) => faults.push(thrown.error().message));
    context.on("request", (request) => request.url().startsWith("http") && !request.url().startsWith(baseURL ?? "") && faults.push(request.url()));
    await use(context);
    expect(faults).toEqual([]);
  },
});

export function screenOf(page: Page): Locator {
  return page.locator(".screen-text");
}

export function editorOf(page: Page): Locator {
  return page.getByRole("textbox", { name: "The program", exact: true });
}

export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function visit(page: Page): Promise<void> {
  await page.goto("/");
  await expect(page.locator("#status")).toContainText("Compiled");
}

export async function write(page: Page, text: string): Promise<void> {
  await press(page, "Programs");
  await press(page, "New program");
  await page.keyboard.insertText(text);
}

export async function download(page: Page, form: string): Promise<string> {
  await press(page, "Download");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: new RegExp(`^${form}`) }).click()]);
  const path = test.info().outputPath("downloads", file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

/** Gives the path of what the command builds of a text. */
export function build(name: string, text: string, output: string): string {
  const cwd = test.info().outputPath();
  mkdirSync(cwd, { recursive: true });
  writeFileSync(resolve(cwd, name), text);
  execFileSync(XB99, ["build", name, "-o", output], { cwd, stdio: "pipe" });
  return resolve(cwd, output);
}

/** From now on, `heard` in each page counts the samples that are queued, and those that are not silence. */
export async function listen(page: Page): Promise<() => Promise<{ samples: number; loud: number }>> {
  await page.addInitScript(() => {
    const [heard, { start }] = [{ samples: 0, loud: 0 }, AudioBufferSourceNode.prototype];
    Object.assign(window, { heard });
    AudioBufferSourceNode.prototype.start = function (...when) {
      const samples = this.buffer?.getChannelData(0) ?? new Float32Array();
      heard.samples += samples.length;
      heard.loud += samples.filter((sample) => Math.abs(sample) > 0.01).length;
      start.apply(this, when);
    };
  });
  return () => page.evaluate(() => Reflect.get(window, "heard"));
}
