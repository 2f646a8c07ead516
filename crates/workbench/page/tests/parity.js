// The browser's build must give the command line's figures, to the last digit, or else refuse at the same line.
// `ODDSMITH` is the program. `PARITY=all` adds the shipped scenarios with their studies, which take minutes.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { ask, initSync } from "../generated/engine.js";

const REPOSITORY = fileURLToPath(new URL("../../../../", import.meta.url));
const PROGRAM = process.env.ODDSMITH ?? `${REPOSITORY}target/debug/oddsmith`;

initSync({ module: readFileSync(new URL("../generated/engine_bg.wasm", import.meta.url)) });

const folders = (parent) =>
  readdirSync(REPOSITORY + parent, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${parent}/${name}`);

function onCommandLine(folder, path, { engine, trials, seed }, studies, sets) {
  const options = [`--engine=${engine}`, `--seed=${seed}`, trials && `--trials=${trials}`, !studies && "--no-studies"];
  const words = ["run", path, "--format=json", ...options.filter(Boolean), ...sets.map((set) => `--set=${set}`)];
  return new Promise((done) =>
    execFile(PROGRAM, words, { cwd: REPOSITORY + folder, maxBuffer: 1 << 30 }, (_, out, err) =>
      done(out ? JSON.parse(out) : { line: Number(/--> .*:(\d+):/.exec(err)?.[1] ?? 0) }),
    ),
  );
}

function inBrowser(folder, path, method, studies, settings) {
  const paths = new Set([path, ...readdirSync(REPOSITORY + folder)]);
  const files = [...paths].map((path) => ({ path, bytes: readFileSync(`${REPOSITORY}${folder}/${path}`) }));
  const run = { project: { files, settings, method }, stage: { draft: null, studies }, pinned: null };
  const { found, mistakes } = ask({ run }, () => {});
  if (!found) return { line: mistakes[0].line };
  return JSON.parse(new TextDecoder().decode(ask({ json: found.results }, () => {}).bytes));
}

async function agree(folder, path, method, { studies = false, settings = [] } = {}) {
  const sets = settings.map(({ name, value }) => `${name}=${value}`);
  const wanted = onCommandLine(folder, path, method, studies, sets);
  const figures = (results) => ({ ...results, command: "", examples: [] });
  assert.deepEqual(figures(inBrowser(folder, path, method, studies, settings)), figures(await wanted));
}

function each(folder, method, options) {
  for (const path of readdirSync(REPOSITORY + folder).filter((name) => name.endsWith(".odds"))) {
    test(`${folder}/${path}, ${method.engine}`, () => agree(folder, path, method, options));
  }
}

for (const folder of folders("crates/oddsmith/tests/cases")) {
  const isLarge = folder.endsWith("large");
  each(folder, { engine: "simulate", trials: isLarge ? "2000" : "20000", seed: "3" });
  if (!isLarge) each(folder, { engine: "exact", trials: "", seed: "1" });
}
// So many trials that these are compiled.
each("benches/real", { engine: "simulate", trials: "50000", seed: "1" });
for (const folder of folders("scenarios")) {
  each(folder, { engine: "auto", trials: "", seed: "1" }, { studies: process.env.PARITY === "all" });
}

test("sliders give the figures of --set", () =>
  agree(
    "scenarios/gieden",
    "healing_triage.odds",
    { engine: "simulate", trials: "30000", seed: "5" },
    {
      settings: [
        { name: "dots", value: "5", over: "4" },
        { name: "severed_share", value: "60%", over: "35%" },
      ],
    },
  ));

test("assumptions are tried at the same points of a long sweep", () =>
  agree(
    "crates/workbench/page/tests",
    "tried_points.odds",
    { engine: "auto", trials: "", seed: "1" },
    { studies: true },
  ));
