/**
 * Makes the bundles, which are committed so that installing the package needs no Node.
 *
 * With --check, it changes nothing, and fails if any bundle is out of date.
 */

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

// Each bundle is made from one file in web/static, with all that it imports.
const BUNDLES = {
  "web/widget.bundle.js": "widget.js",
  "standalone/loader.bundle.js": "standalone/loader.js",
  "standalone/page.bundle.js": "standalone/main.js",
  "standalone/page.bundle.css": "standalone/page.css",
};

for (const [bundle, source] of Object.entries(BUNDLES)) {
  const path = `src/conwaylab/${bundle}`;
  const banner = `/* Made from static/${source} by npm run bundle. */`;
  const [{ text }] = buildSync({
    entryPoints: [`src/conwaylab/web/static/${source}`],
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    banner: { js: banner, css: banner },
  }).outputFiles;
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date: npm run bundle`);
    process.exitCode = 1;
  }
}
