// Runs every test in one process, so that they share one demo.
import { readdirSync } from "node:fs";

const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.ts"));
await Promise.all(files.map((name) => import(`./${name}`)));
