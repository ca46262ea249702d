import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";

test("all that the page loads is at most 1.5 MB compressed", () => {
  const loaded = readdirSync("dist").filter((name) => name !== "player.html");
  const bytes = loaded.reduce((sum, name) => sum + gzipSync(readFileSync(`dist/${name}`)).length, 0);
  console.log(`${bytes} bytes`);
  expect(bytes).toBeLessThanOrEqual(1_500_000);
});
