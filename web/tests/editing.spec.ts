import { expect } from "@playwright/test";
import { editorOf, press, screenOf, test, visit, write } from "./page";

test.beforeEach(({ page }) => visit(page));

test("a program is typed, its error is shown and mended, and it runs", async ({ page }) => {
  await write(page, "");
  await page.keyboard.type('10 PRINT "IT IS";(6*7');
  await expect(page.locator("#problems .warning b")).toHaveText("10");
  await expect(screenOf(page)).toContainText("SYNTAX ERROR IN 10");
  await page.keyboard.type(")\n20 NEXT I");
  await expect(page.locator("#status")).toHaveText("1 error");
  await expect(page.locator("#problems .error")).toContainText("this NEXT has no FOR");
  await expect(page.locator(".cm-lintRange-error")).not.toHaveCount(0);
  await page.keyboard.type("\n15 FOR I=1 TO 2");
  await expect(page.locator("#status")).toContainText("Compiled");
  await expect(screenOf(page)).toContainText("IT IS 42");
  await expect(page.locator("#problems li")).toHaveCount(0);
});

test("a name is completed, and explained under the pointer", async ({ page }) => {
  await write(page, "10 CALL ");
  await page.keyboard.type("MAGN");
  await expect(page.getByRole("option")).toHaveText(["MAGNIFY"]);
  await page.getByRole("option").click();
  await page.keyboard.type("(2)");
  await expect(editorOf(page)).toHaveText("10 CALL MAGNIFY(2)");
  await editorOf(page).getByText("MAGNIFY").hover();
  await expect(page.locator(".cm-tooltip .help")).toContainText("1 to 4");
});

test("it stops at a breakpoint, and steps both ways", async ({ page }) => {
  await write(page, "10 FOR I=1 TO 3\n20 S=S+I\n30 NEXT I\n40 PRINT S");
  await expect(screenOf(page)).toContainText("6");
  await page.locator(".breakpoints .cm-gutterElement:visible").nth(1).click();
  const shows = async (where: string, variables: string[]) => {
    await expect(page.locator("#variables tr")).toHaveText(variables);
    await expect(page.locator("#where")).toHaveText(where);
  };
  await shows("Breakpoint · Line 20", ["I1", "S0"]);
  await expect(page.locator(".cm-line.stopped")).toHaveText("20 S=S+I");
  await press(page, "Continue");
  await shows("Breakpoint · Line 20", ["I2", "S1"]);
  await press(page, "Step");
  await shows("Line 30", ["I2", "S3"]);
  await press(page, "Rewind");
  await shows("Breakpoint · Line 20", ["I2", "S1"]);
  await press(page, "Back");
  await shows("Line 30", ["I1", "S1"]);
  await page.locator("#prompt").fill("print S+0.5");
  await page.keyboard.press("Enter");
  await expect(page.locator("#answer")).toHaveText("1.5");
});

const SCREENS = { "a laptop": [1366, 768], "a low laptop": [1366, 650], "a phone": [390, 740], "a phone on its side": [740, 360] };
for (const [name, [width, height]] of Object.entries(SCREENS)) {
  test(`on ${name}, Debug shows the buttons, and they stay in view with the answer`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await write(page, Array.from({ length: 60 }, (_, at) => `${at + 10} V${at}=${at} :: PRINT V${at}`).join("\n"));
    await expect(screenOf(page)).toContainText("59");
    await press(page, "Debug");
    await expect(page.locator("#where")).toContainText("Line 10");
    for (const [command, answer] of [["help", "watch"], ["print V1+7", "7"]]) {
      await page.locator("#prompt").fill(command);
      await page.keyboard.press("Enter");
      await expect(page.locator("#answer")).toContainText(answer);
      for (const part of ["#debugger .steps", "#where", "#values", "#prompt", "#answer"]) {
        await expect(page.locator(part)).toBeInViewport({ ratio: 0.99 });
      }
    }
    if (width > 1000) expect((await page.locator("#debugger").boundingBox())?.height).toBeGreaterThan(280);
  });
}

test("on a phone, a game that comes to a breakpoint shows the debugger", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 740 });
  await write(page, "10 PRINT 1\n20 GOTO 10");
  await page.locator(".breakpoints .cm-gutterElement:visible").nth(1).click();
  await expect(page.locator("#where")).toHaveText("Breakpoint · Line 20");
  await expect(editorOf(page)).toBeVisible();
  await press(page, "Run");
  await expect(page.locator("#debugger .steps")).toBeInViewport();
});

test("the profile stands beside the lines", async ({ page }) => {
  await write(page, "10 FOR I=1 TO 50\n20 S=S+SIN(I)\n30 NEXT I :: PRINT S");
  await page.getByRole("tab", { name: "Profile" }).click();
  await expect(page.locator("#costs tr").first().locator("td")).toHaveText(["20", /%/, /\d/, "50", /./]);
  await expect(page.locator(".shares .share")).toHaveCount(3);
});

test("patterns and sprites are shown as the program has them", async ({ page }) => {
  await write(page, '10 CALL CHAR(32,"0123456789ABCDEF"):: CALL SPRITE(#2,65,9,50,60):: PRINT "SET"\n20 GOTO 20');
  await expect(screenOf(page)).toContainText("SET");
  const sheet = page.locator("#pattern-sheet");
  await sheet.hover({ position: { x: 4, y: ((await sheet.boundingBox())?.height ?? 0) * (1.5 / 8) } });
  await expect(page.locator("#pattern-caption")).toHaveText('32, "0123456789ABCDEF"');
  await page.getByRole("tab", { name: "Sprites" }).click();
  await expect(page.locator("#sprite-list li")).toHaveText(["#2 row 50, col 60 char 65, colour 9"]);
});

test("the deepest expression gets an answer, and not a crash", async ({ page }) => {
  await write(page, `10 PRINT ${"(".repeat(70)}7${")".repeat(70)}`);
  await expect(screenOf(page)).toContainText("7");
  await write(page, `10 PRINT ${"(".repeat(20_000)}`);
  await expect(page.locator("#status")).toContainText("error");
});
