// Writes the page, the worker, the manual and the engine as one HTML file, at the path that it is given.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "esbuild";
import { manual } from "./manual.js";

/** @param {string} path */
const own = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** @param {string} entry @param {Record<string, unknown>} constants */
async function bundle(entry, constants) {
  const { outputFiles } = await build({
    entryPoints: [own(entry)],
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
    loader: { ".odds": "text" },
    ...{ bundle: true, minify: true, write: false, outdir: "out", target: "es2023", legalComments: "eof" },
  });
  const text = (/** @type {string} */ ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  return { script: text(".js"), style: text(".css") };
}

const worker = await bundle("src/engine/worker.ts", { "import.meta.url": "" });
const page = await bundle("src/main.tsx", { WORKER_SOURCE: worker.script, MANUAL: manual() });
// Inside a script, this would change how a browser looks for its end.
const script = page.script.replaceAll("<!--", "\\x3c!--");
// Zopfli writes plain gzip, a twentieth smaller than zlib does.
const packed = await gzipAsync(readFileSync(own("generated/engine_bg.wasm")), { numiterations: 1 });
const engine = Buffer.from(packed).toString("base64");

// A link is a stranger's text: only this one script may run, and nothing may be fetched or sent.
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
  "worker-src blob:",
  "connect-src data:",
  "img-src data: blob:",
  "style-src 'unsafe-inline'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

// What has `data-own` is what Share copies into a file of its own.
const html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta data-own charset="utf-8">
<meta data-own http-equiv="Content-Security-Policy" content="${policy}">
<meta data-own name="viewport" content="width=device-width, initial-scale=1">
<link data-own rel="icon" href="data:image/svg+xml,${encodeURIComponent(readFileSync(own("src/icon.svg"), "utf8"))}">
<title>oddsmith</title>
<style data-own>${page.style}</style>
</head>
<body>
<noscript data-own>oddsmith needs JavaScript to work out the odds.</noscript>
<script data-own type="application/gzip" id="engine">${engine}</script>
<script data-own>${script}</script>
</body>
</html>
`;
const path = process.argv[2] ?? "index.html";
writeFileSync(path, html);
console.log(
  `${path}: ${(html.length / 1e6).toFixed(2)} MB, and ${(gzipSync(html).length / 1e6).toFixed(2)} MB compressed`,
);
