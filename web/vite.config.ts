import { createRequire } from "node:module";
import { defineConfig } from "vite";
import { archive } from "./archive";
import { licenses } from "./licenses";

export default defineConfig(({ command }) => ({
  plugins: [licenses(), archive(process.env.STUDIO_ARCHIVE ?? "generated/studio.archive")],
  // The development server has its address to tell.
  logLevel: command === "build" ? "warn" : "info",
  resolve: {
    // Its build for browsers assigns to innerHTML, which the content security policy forbids.
    alias: {
      "decode-named-character-reference": createRequire(import.meta.url).resolve("decode-named-character-reference"),
    },
  },
  build: {
    write: false,
    target: "es2022",
    // The policy allows no data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    rollupOptions: {
      onwarn: (warning, warn) => {
        // "use client" means nothing without a server that renders.
        if (!["MODULE_LEVEL_DIRECTIVE", "SOURCEMAP_ERROR"].includes(warning.code ?? "")) warn(warning);
      },
    },
  },
  server: {
    fs: { allow: [".", "../docs"] },
    proxy: { "/api": { target: process.env.QUERENT_URL ?? "http://127.0.0.1:7432", changeOrigin: false } },
  },
}));
