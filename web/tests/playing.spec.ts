import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { build, download, GAME, listen, press, screenOf, test, visit, write } from "./page";

test("a game is steered by the keys, by keys of the user's choice, and by a controller", async ({ page }) => {
  await visit(page);
  await write(page, GAME);
  await press(page, "Run");
  await expect(screenOf(page)).toContainText("STICK 0 0");
  await page.keyboard.down("ArrowLeft");
  await page.keyboard.down("Space");
  await expect(screenOf(page)).toContainText("STICK-4 0 FIRE 0 KEY 32");

  await page.getByRole("tab", { name: "Controls" }).click();
  await expect(screenOf(page)).toContainText("STICK 0 0 FIRE 0 KEY-1");
  await page.getByLabel("Your own keys").fill("Z=fire1");
  await page.locator(".screen").click();
  await page.keyboard.down("z");
  await expect(screenOf(page)).toContainText("FIRE 1 KEY-1");
  await page.keyboard.up("z");

  await page.evaluate(() => Object.assign(navigator, { getGamepads: () => [null, { mapping: "", axes: [1, -1], buttons: [] }] }));
  await expect(screenOf(page)).toContainText("STICK 4 4 FIRE 0");
});

test("the page says what is paced, and changes the pace", async ({ page }) => {
  await visit(page);
  await write(page, GAME);
  await expect(page.locator("#pacing")).toContainText("Paced to Extended BASIC's speed: game loops in 140");
  await press(page, "Faster");
  await page.keyboard.press("PageUp");
  await page.keyboard.press("PageUp");
  await expect(page.locator("#pace")).toHaveText("Pace 2");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

  test("two fingers steer and fire, and the phone's keyboard types", async ({ page, context }) => {
    await visit(page);
    await write(page, `10 INPUT A$ :: IF A$<>"GO" THEN 10\n${GAME}`);
    await press(page, "Run");
    await expect(screenOf(page)).toContainText("?");
    await page.getByLabel("Keyboard").pressSequentially("GX");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("O\n");
    await expect(screenOf(page)).toContainText("STICK 0 0");
    const finger = async (selector: string, across: number) => {
      const { x = 0, y = 0, width = 0, height = 0 } = (await page.locator(selector).boundingBox()) ?? {};
      return { x: x + across * width, y: y + height / 2 };
    };
    const touchPoints = [await finger(".stick", 0.9), await finger(".fire", 0.5)];
    await (await context.newCDPSession(page)).send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
    await expect(screenOf(page)).toContainText("STICK 4 0 FIRE 1");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});

test("a game from the page plays from a file, with sound, and its title stays text", async ({ page }) => {
  const title = "</title><script>throw 1</script>&amp;{{disk}}";
  await visit(page);
  await write(page, `${GAME}200 ! </script><!--`);
  await page.locator("#name").fill(title);
  const [path, heard] = [await download(page, "Web page"), await listen(page)];
  await page.goto(pathToFileURL(path).href);
  await expect(screenOf(page)).toContainText("RUN 1");
  await expect(page).toHaveTitle(title);
  await page.keyboard.down("ArrowDown");
  await expect(screenOf(page)).toContainText("STICK 0 -4");
  await expect.poll(async () => (await heard()).loud).toBeGreaterThan(10_000);
});

test("the next version of the command's game finds what the last one saved", async ({ page }) => {
  for (const [version, text] of [GAME, `${GAME}200 PRINT "NEW"`].entries()) {
    await page.goto(pathToFileURL(build("game.bas", text, "game.html")).href);
    await expect(screenOf(page)).toContainText(`RUN ${version + 1}`);
    await expect(screenOf(page)).toContainText("STICK");
    await page.goto("about:blank");
  }
});
