/** Python counts U+001C to U+001F and U+0085 as white space, and does not count U+FEFF. */
export function isPythonSpace(code: number): boolean {
  if (code <= 0x20) return code >= 0x1c || (code >= 0x09 && code <= 0x0d);
  if (code < 0x85) return false;
  return (code >= 0x2000 && code <= 0x200a) || wideSpaces.has(code);
}

const wideSpaces = new Set([0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000]);

/** Python's `str.strip()`, which the authors' scripts apply to questions and steps. */
export function strip(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isPythonSpace(text.charCodeAt(start))) start++;
  while (end > start && isPythonSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** The length of Python's `str.split()`. */
export function countWords(text: string): number {
  let words = 0;
  let afterSpace = true;
  for (let at = 0; at < text.length; at++) {
    const space = isPythonSpace(text.charCodeAt(at));
    if (afterSpace && !space) words++;
    afterSpace = space;
  }
  return words;
}
