import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";
import { gzipSync } from "node:zlib";
import { defineConfig } from "vite";

const server = env.SUREFOOT_SERVER ?? "127.0.0.1:50051";
const target = server.includes("://") ? server : `http://${server}`;

/** Puts a .gz beside each text file, for the service to send as it is. */
const precompress = {
  name: "precompress",
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => !name.endsWith(".woff2"))) {
      const path = join(dir, name);
      writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
    }
  },
};

export default defineConfig({
  plugins: [precompress],
  // Relative, so that a reverse proxy may serve the dashboard under any path.
  base: "./",
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // three.js is that large, in kB. Only the screens that draw a level load it.
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
    license: { fileName: "licenses.txt" },
  },
  server: { proxy: { "/surefoot.v1.": target } },
});
