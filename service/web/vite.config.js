import { env } from "node:process";
import { defineConfig } from "vite";

const server = env.SUREFOOT_SERVER ?? "127.0.0.1:50051";
const target = server.includes("://") ? server : `http://${server}`;

export default defineConfig({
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
