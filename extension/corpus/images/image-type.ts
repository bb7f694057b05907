const signatures: [RegExp, string][] = [
  [/^\x89PNG/, 'png'],
  [/^\xff\xd8\xff/, 'jpeg'],
  [/^GIF8[79]a/, 'gif'],
  [/^RIFF[^]{4}WEBP/, 'webp'],
  [/^BM[^]{12}[^]\0\0\0/, 'bmp'],
];

/** By content: many of VisualProcessBench's `.png` files are JPEG. */
export function imageTypeOf(bytes: Buffer): string | undefined {
  const head = bytes.toString('latin1', 0, 18);
  return signatures.find(([signature]) => signature.test(head))?.[1];
}
