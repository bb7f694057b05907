/** Room for a block and the line that runs over its end. */
const bufferBytes = 1 << 19;
let spare: Buffer<ArrayBuffer> | undefined;

/** A thread reads through one buffer. A new one for each task would pile up until the next collection. */
export function borrowBuffer(): Buffer<ArrayBuffer> {
  const buffer = spare ?? Buffer.allocUnsafeSlow(bufferBytes);
  spare = undefined;
  return buffer;
}

export function returnBuffer(buffer: Buffer<ArrayBuffer>): void {
  if (buffer.length === bufferBytes) spare = buffer;
}
