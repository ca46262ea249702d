import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  webServer: { command: "npm run serve -- --serve=127.0.0.1:8099", url: "http://127.0.0.1:8099/", stderr: "ignore" },
  use: {
    baseURL: "http://127.0.0.1:8099/",
    viewport: { width: 1440, height: 900 },
    // CHROMIUM names a browser that is there already. Without it, `npx playwright install chromium` fetches one.
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
