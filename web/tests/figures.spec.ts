// Prints the timings of docs/playground.md. They depend on the machine, so `npm test` leaves them out.

import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { download, editorOf, listen, test, visit } from "./page";

const TIMES = 7;

function report(what: string, values: number[]): void {
  const sorted = values.map(Math.round).toSorted((a, b) => a - b);
  console.log(`${what}: median ${sorted[sorted.length >> 1]} ms, of ${sorted.join(" ")}`);
}

function marks(page: Page, name: string): Promise<number[]> {
  return page.evaluate((it) => performance.getEntriesByName(it).map((mark) => mark.startTime), name);
}

test("from loading to the running example @figures", async ({ browser, baseURL }) => {
  const times = [];
  while (times.length < TIMES) {
    const page = await browser.newPage({ baseURL });
    await visit(page);
    times.push(...(await marks(page, "started")));
    await page.close();
  }
  report("load", times);
});

test("from an edit to the running program @figures", async ({ page }) => {
  await visit(page);
  await editorOf(page).press("End");
  for (let count = 2; count <= TIMES + 1; count++) {
    await page.keyboard.type(".");
    await expect.poll(async () => (await marks(page, "started")).length).toBe(count);
    await page.waitForTimeout(1000);
  }
  const started = await marks(page, "started");
  report("edit", (await marks(page, "edited")).map((time, at) => started[at + 1] - time));
});

test("a game from a file @figures", async ({ page }) => {
  await visit(page);
  const [path, heard] = [await download(page, "Web page"), await listen(page)];
  await page.goto(pathToFileURL(path).href);
  await page.locator(".screen[data-frames]").click();
  await page.waitForTimeout(2000);
  const before = await heard();
  const { seconds, frames, pictures } = await page.evaluate(async () => {
    const screen = document.querySelector(".screen") as HTMLElement;
    const look = () => new Promise<number[]>((done) => {
      new MutationObserver(() => done([performance.now(), Number(screen.dataset.frames), shown])).observe(screen, { attributes: true });
    });
    let shown = 0;
    requestAnimationFrame(function count() {
      shown++;
      requestAnimationFrame(count);
    });
    const first = await look();
    await new Promise((done) => setTimeout(done, 10_000));
    const [time, ran, drawn] = (await look()).map((value, at) => value - first[at]);
    return { seconds: time / 1000, frames: ran, pictures: drawn };
  });
  const samples = (await heard()).samples - before.samples;
  console.log(`${(frames / seconds).toFixed(1)} frames and ${(pictures / seconds).toFixed(1)} pictures a second; ${samples} samples in ${seconds.toFixed(1)} s`);
});
