import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, type Page } from "@playwright/test";
import { build, download, editorOf, GAME, press, screenOf, test, visit, write } from "./page";

test.beforeEach(({ page }) => visit(page));

async function drop(page: Page, files: Record<string, Uint8Array | string>): Promise<void> {
  const entries = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")] as const);
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    all.forEach(([name, base64]) => transfer.items.add(new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], name)));
    return transfer;
  }, entries);
  await editorOf(page).dispatchEvent("drop", { dataTransfer });
}

async function ownPrograms(page: Page, count: number): Promise<void> {
  await press(page, "Programs");
  await expect(page.locator("#own li")).toHaveCount(count);
}

test("the text and what the program saved survive a reload", async ({ page }) => {
  await write(page, GAME);
  await expect(screenOf(page)).toContainText("RUN 1");
  await page.reload();
  await expect(screenOf(page)).toContainText("RUN 2");
  await expect(editorOf(page)).toContainText("CALL JOYST");
  await page.getByRole("tab", { name: "Files" }).click();
  await expect(page.locator("#file-list td").first()).toHaveText("RUNS");
});

test("a link brings its program, as text, and overwrites nothing", async ({ page }) => {
  const theirs = '10 PRINT "<B>THEIRS</B>" ! <img src=x> é';
  await write(page, theirs);
  await press(page, "Share");
  const link = await page.locator("#link").inputValue();
  await editorOf(page).fill('10 PRINT "MINE"');
  await expect(screenOf(page)).toContainText("MINE");

  await page.goto("about:blank");
  await page.goto(link);
  await expect(screenOf(page)).toContainText("<B>THEIRS</B>");
  await expect(editorOf(page)).toHaveText(theirs);
  await page.goto(link.slice(0, -9));
  await expect(page.locator("#notices")).toHaveText("This link is damaged or cut short");
  await page.goto(link);
  await ownPrograms(page, 2);
  await page.locator("#own .entry").last().click();
  await expect(screenOf(page)).toContainText("MINE");
});

test("two tabs that change one program both keep their text", async ({ page, context }) => {
  await write(page, '10 PRINT "BOTH"');
  await expect(screenOf(page)).toContainText("BOTH");
  const other = await context.newPage();
  await visit(other);
  for (const [tab, word] of [[other, "SECOND"], [page, "FIRST"]] as const) {
    await editorOf(tab).fill(`10 PRINT "${word}"`);
    await expect(screenOf(tab)).toContainText(word);
  }
  await other.reload();
  await expect(screenOf(other)).toContainText("SECOND");
  await ownPrograms(page, 2);
});

test("the disk and the cartridge have the same bytes as the command's", async ({ page }) => {
  const text = readFileSync("../examples/crystal-cave.bas", "utf8");
  for (const form of ["Disk", "Cartridge"]) {
    const path = await download(page, form);
    expect(readFileSync(path).equals(readFileSync(build("crystal-cave.bas", text, basename(path)))), form).toBe(true);
  }
});

test("a disk, a cartridge, and a program with its files can be dropped", async ({ page }) => {
  for (const name of ["one.dsk", "two8.bin"]) {
    await drop(page, { [name]: readFileSync(build("it.bas", `10 PRINT "FROM ${name}"\n20 GOTO 20`, name)) });
    await expect(screenOf(page)).toContainText(`FROM ${name}`);
  }
  await drop(page, {
    "a.bas": '\uFEFF10 RUN "DSK1.PART"\r\n',
    "part.bas": '10 OPEN #1:"DSK1.WORDS",INPUT :: LINPUT #1:A$ :: PRINT A$',
    words: "FROM BESIDE\r\n",
  });
  await expect(screenOf(page)).toContainText("FROM BESIDE");
  await expect(editorOf(page)).toHaveText('10 RUN "DSK1.PART"');
  await drop(page, { "again.dsk": readFileSync(await download(page, "Disk")) });
  await expect(page.locator("#name")).toHaveValue("again");
  await expect(screenOf(page)).toContainText("FROM BESIDE");
});

test("a dropped file that is no program is refused, and neither kept nor opened", async ({ page }) => {
  await write(page, '10 PRINT "MINE"');
  const refused = [
    ["game.html", readFileSync(await download(page, "Web page")), "the file is a web page"],
    ["picture.png", await page.screenshot(), "the file is neither text nor a saved BASIC program"],
    ["empty.bas", "", "the file holds no BASIC lines"],
  ] as const;
  for (const [name, bytes, why] of refused) {
    await drop(page, { [name]: bytes });
    await expect(page.locator("#notices")).toContainText(`Cannot open ${name}: ${why}`);
    await expect(editorOf(page)).toHaveText('10 PRINT "MINE"');
  }
  await ownPrograms(page, 1);
});

test("what can't be shared or built gets a notice, and throws nothing", async ({ page }) => {
  await drop(page, { "code.dsk": readFileSync(await download(page, "Disk")) });
  await expect(page.locator("#status")).toHaveText("Machine code");
  await press(page, "Share");
  await expect(page.locator("#notices")).toHaveText("This needs a BASIC program");
  await write(page, "10 NEXT I");
  await press(page, "Download");
  await page.getByRole("button", { name: /^Disk/ }).click();
  await expect(page.locator("#notices")).toContainText("error");
});
