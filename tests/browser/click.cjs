// Open an SVG as it is, click some of its pixels, and tell which path each click made the page's target.
const path = require("path");
const withPage = require("./chromium.cjs");

const { file, size, pixels } = JSON.parse(process.argv[2]);

withPage({ own: path.dirname(file) }, { width: size[0], height: size[1] }, async (page) => {
  await page.goto(`http://localhost/own/${path.basename(file)}`);
  const found = [];
  for (const [x, y] of pixels) {
    await page.evaluate(() => (location.hash = ""));
    await page.mouse.click(x, y);
    found.push(await page.evaluate(() => document.querySelector(":target")?.dataset.object ?? null));
  }
  await page.screenshot({ path: `${file}.png` });
  return found;
});
