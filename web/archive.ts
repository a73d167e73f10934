import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { gzipSync } from "node:zlib";
import type { Plugin } from "vite";

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".woff2": "font/woff2",
};

/**
 * Packs the bundle into the one file that the program embeds. Each entry is a path, a content type, the file's size
 * and its gzipped size, each ending in a NUL, and then the gzipped bytes.
 */
export function archive(target: string): Plugin {
  return {
    name: "archive",
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        const entries = Object.values(bundle).flatMap((file) => {
          const type = contentTypes[extname(file.fileName)] ?? this.error(`${file.fileName} has no content type`);
          const bytes = Buffer.from(file.type === "chunk" ? file.code : file.source);
          const gzipped = gzipSync(bytes, { level: 9 });
          return [Buffer.from(`/${file.fileName}\0${type}\0${bytes.length}\0${gzipped.length}\0`), gzipped];
        });
        writeFileSync(target, Buffer.concat(entries));
      },
    },
  };
}
