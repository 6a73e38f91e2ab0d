// The real binary, playing its demo on a database of its own.
import { spawn, execFile } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { env } from "node:process";
import { promisify } from "node:util";
import type { DescService } from "@bufbuild/protobuf";
import { createClient, type Client } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

/** Far longer than anything should take, in ms. It only turns a hang into a failure. */
export const DEADLINE = 180_000;

const BINARY = resolve(env.SUREFOOT_TEST_BINARY ?? "../../target/debug/surefoot");

export interface Service {
  url: string;
  /** The analyst's token in the link that the demo prints. */
  token: string;
  /** Calls the API as an admin. */
  client: <S extends DescService>(service: S) => Client<S>;
  /** Runs a command as an admin, and gives what it printed. */
  command: (...args: string[]) => Promise<string>;
  /** A directory that is removed with the service. */
  scratch: string;
  stop: () => Promise<void>;
}

/** "demo" has matches, incidents and cases. "serve" has nothing, and its `token` is the admin's. */
export async function startService(mode: "demo" | "serve"): Promise<Service> {
  const scratch = await mkdtemp(join(tmpdir(), "surefoot-web-"));
  // Under root, Postgres runs as another user, who must get in.
  await chmod(scratch, 0o755);
  const dataDir = join(scratch, "data");
  const ports = ["--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"];
  const child = spawn(BINARY, [mode, "--data-dir", dataDir, ...ports], {
    env: { ...env, DATABASE_URL: undefined, RUST_LOG: undefined },
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.once("exit", () => child.kill());
  const stop = async () => {
    if (child.kill()) await once(child, "exit");
    await rm(scratch, { recursive: true, force: true });
  };

  let log = "";
  const readiness = mode === "demo" ? /http:\/\/(\S+)\/#token=(\S+)\n/ : / listen=(\S+) /;
  const [, address = "", linkToken] = await new Promise<RegExpExecArray>((ready, fail) => {
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      const found = readiness.exec((log += text));
      if (found) ready(found);
    });
    const giveUp = () => fail(new Error(`${BINARY} ${mode} did not get ready:\n${log}`));
    child.on("error", fail).on("exit", giveUp);
    setTimeout(giveUp, DEADLINE).unref();
  }).catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  const url = `http://${address}`;
  const admin = (await readFile(join(dataDir, "admin-token"), "utf8")).trim();
  const transport = createGrpcWebTransport({
    baseUrl: url,
    interceptors: [
      (next) => (request) => {
        request.header.set("authorization", `Bearer ${admin}`);
        return next(request);
      },
    ],
  });
  const asAdmin = { env: { ...env, SUREFOOT_SERVER: url, SUREFOOT_TOKEN: admin } };
  return {
    url,
    token: linkToken ?? admin,
    client: (service) => createClient(service, transport),
    command: async (...args) => (await promisify(execFile)(BINARY, args, asAdmin)).stdout.trim(),
    scratch,
    stop,
  };
}

/** Polls until `probe` gives a value. */
export async function eventually<T>(what: string, probe: () => Promise<T | undefined>): Promise<T> {
  for (const began = Date.now(); Date.now() - began < DEADLINE;) {
    const value = await probe();
    if (value !== undefined) return value;
    await new Promise((resume) => setTimeout(resume, 250));
  }
  throw new Error(`gave up waiting until ${what}`);
}
