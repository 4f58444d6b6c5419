// Puts the page together.

import { Graphics } from "./graphics.js";
import { Page } from "./page.js";
import { startPython } from "./python.js";
import { Storage } from "./storage.js";

export async function start() {
  const manifest = JSON.parse(document.getElementById("manifest").textContent);
  const page = new Page(new Graphics(document.getElementById("screen")));
  const storage = new Storage(manifest.storage, manifest.home, (text) => page.showNotice(text));
  const { editor } = manifest.play;
  const [pyodide, modding] = await Promise.all([
    startPython(manifest, (share) => page.showProgress(share)),
    editor && import(new URL(`${editor}/modding.js`, document.baseURI).href),
  ]);
  await storage.attach(pyodide.FS);
  await page.showProgress(0.9);
  const query = new URLSearchParams(location.search);
  const options = { ...manifest.play, seed: query.get("seed") ?? "", language: query.get("language") ?? "" };
  if (modding) options.mod = modding.linkInAddress();
  page.play(pyodide.pyimport("tomlplay.player.web_app").WebApp(page, JSON.stringify(options)), storage);
  if (modding) await modding.startModding(page, storage);
  return page;
}
