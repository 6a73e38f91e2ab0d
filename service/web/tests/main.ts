// Runs the tests in one process, so that they share one demo. Arguments name files, as in "review".
import { readdirSync } from "node:fs";

const named = process.argv.slice(2).map((name) => `${name}.test.ts`);
const all = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.ts"));
await Promise.all((named.length > 0 ? named : all).map((name) => import(`./${name}`)));
