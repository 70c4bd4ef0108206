// browser.js URL ENGINE: keeps VS Code's page open, clicks what a user would, and prints a JSON line for each turn.
const { chromium } = require('playwright-core');
const { execSync } = require('child_process');
const fs = require('fs');
const copilot = require('./copilot');
const file = (name) => `${process.env.ADDI_E2E_EXCHANGE}/${name}`;

(async () => {
  const browser = await chromium.launch({
    executablePath: execSync('command -v chromium').toString().trim(),
    args: ['--disable-background-networking', '--disable-quic', '--disable-component-update'],
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  if (process.argv[3] === 'copilot') await copilot.exposeHandler(page);
  await page.goto(process.argv[2], { timeout: 180000 });
  let engine;
  for (let n = 0; ; n++) {
    while (!fs.existsSync(file(`outcome-${n}.json`))) {
      await page.waitForTimeout(500);
      if (fs.existsSync(file('escape'))) {
        await page.keyboard.press('Escape');
        fs.unlinkSync(file('escape'));
      }
      const allow = page.locator('.interactive-session .monaco-button', { hasText: /^Allow/ }).first();
      if (await allow.isVisible()) await allow.click({ timeout: 2000 }).catch(() => {});
    }
    const outcome = JSON.parse(fs.readFileSync(file(`outcome-${n}.json`)));
    if (process.argv[3] === 'copilot' && !outcome.error) {
      const { model, prompt } = JSON.parse(fs.readFileSync(file(`turn-${n}.json`)));
      engine ??= await copilot.startEngine(page, new URL(process.argv[2]).searchParams.get('folder'));
      console.log(JSON.stringify(await engine(model, prompt)));
      continue;
    }
    await page.waitForTimeout(2000);
    const screenshot = file(`turn-${n}.png`);
    await page.screenshot({ path: screenshot });
    const text = (await page.locator('.interactive-response').allInnerTexts()).join('\n');
    const statusBar = await page.locator('.part.statusbar').innerText();
    console.log(JSON.stringify({ text, statusBar, screenshot, error: null, ...outcome }));
  }
})();
