// A page in the Chromium that is on the PATH. Its requests are answered from folders, and none leaves the machine.
const { execSync } = require("child_process");
const path = require("path");
const { chromium } = require("playwright-core");

module.exports = async function withPage(folders, viewport, use) {
  const browser = await chromium.launch({
    executablePath: execSync("command -v chromium").toString().trim(),
    args: ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"],
  });
  const page = await browser.newPage({ viewport });
  page.on("pageerror", (error) => console.error(error));
  await page.route("http://localhost/**", (route) => {
    const [, folder, ...rest] = new URL(route.request().url()).pathname.split("/");
    if (!folders[folder]) return route.fulfill({ contentType: "text/html", body: "<body style='margin:0'>" });
    return route.fulfill({ path: path.join(folders[folder], ...rest) });
  });
  try {
    console.log(JSON.stringify(await use(page)));
  } finally {
    await browser.close();
  }
};
