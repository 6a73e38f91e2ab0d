interface Part {
  chunk: Uint8Array;
  fileName?: string;
  mediaType?: string;
}

/** Collects a streamed export. It is called `name` unless its first part names it. */
async function collect(parts: AsyncIterable<Part>, name: string): Promise<File> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let first: Part | undefined;
  for await (const part of parts) {
    first ??= part;
    chunks.push(part.chunk.slice());
  }
  const type = first?.mediaType || "application/octet-stream";
  return new File(chunks, first?.fileName || name.replace(/[^\w.-]+/g, "_"), { type });
}

/** Long enough for the browser to have read the file, in ms. */
const URL_LIFETIME = 60_000;

/** Saves a streamed export. Nothing is saved if the stream fails part way. */
export async function download(parts: AsyncIterable<Part>, name: string): Promise<void> {
  save(await collect(parts, name));
}

export function save(file: File): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME);
}
