import { backslash, firstMarked, hexAt, letterU, quote, readSlack, specialBytes, viewOf } from './json-bytes';
import type { Text, TextSpan } from './json-span';

/** A float as Python's `repr` spells it. */
export function pythonFloat(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16))
    return value.toExponential().replace(/(e[+-])(\d)$/, '$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** JSON with Python's separators. */
export function pythonJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(', ')}]`;
  const members = Object.entries(value).map(
    ([key, member]) => `${JSON.stringify(key)}: ${pythonJson(member)}`,
  );
  return `{${members.join(', ')}}`;
}

/** Builds JSON in bytes, spelling text as Python's `json.dumps(…, ensure_ascii=False)` does. */
export class JsonWriter {
  length = 0;
  private bytes: Buffer;
  private view: DataView;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = viewOf(this.bytes);
  }

  get written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Adds a short piece of ASCII as it is. */
  syntax(piece: string): void {
    this.reserve(piece.length);
    const { view, length } = this;
    for (let at = 0; at < piece.length; at++) view.setUint8(length + at, piece.charCodeAt(at));
    this.length += piece.length;
  }

  verbatim(content: string | Uint8Array): void {
    this.reserve(typeof content === 'string' ? 3 * content.length : content.length);
    if (typeof content === 'string') this.length += this.bytes.write(content, this.length);
    else {
      this.bytes.set(content, this.length);
      this.length += content.length;
    }
  }

  /** Adds text for the inside of a string. */
  text(text: Text): void {
    if (typeof text === 'string') this.verbatim(JSON.stringify(text).slice(1, -1));
    else this.respell(text);
  }

  /** No escape grows when it is respelled. */
  private respell({ view: source, from, to }: TextSpan): void {
    this.reserve(to - from);
    const { view } = this;
    let end = this.length;
    for (let at = from; at < to;) {
      const word = source.getInt32(at, true);
      view.setInt32(end, word, true);
      const marks = specialBytes(word);
      const plain = marks === 0 ? 4 : firstMarked(marks);
      at += plain;
      end += plain;
      if (marks === 0 || at === to) continue;
      const escaped = source.getUint8(at + 1);
      if (escaped === letterU) {
        let code = hexAt(source, at + 2);
        at += 6;
        const paired =
          code >> 10 === 0x36 && source.getUint16(at) === 0x5c75 && hexAt(source, at + 2) >> 10 === 0x37;
        if (paired) {
          code = 0x10000 + ((code & 0x3ff) << 10) + (hexAt(source, at + 2) & 0x3ff);
          at += 6;
        }
        end = this.putCodePoint(code, end);
      } else {
        if (escaped !== 0x2f) view.setUint8(end++, backslash);
        view.setUint8(end++, escaped);
        at += 2;
      }
    }
    this.length = end;
  }

  private putCodePoint(code: number, at: number): number {
    const { view } = this;
    if (code < 0x80 || code >> 11 === 0x1b) {
      const plain = code >= 0x20 && code < 0x80 && code !== quote && code !== backslash;
      if (!plain) return at + this.bytes.write(JSON.stringify(String.fromCharCode(code)).slice(1, -1), at);
      view.setUint8(at, code);
      return at + 1;
    }
    const trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    view.setUint8(at++, (0xff80 >> trailing) | (code >> (6 * trailing)));
    for (let shift = 6 * trailing - 6; shift >= 0; shift -= 6)
      view.setUint8(at++, 0x80 | ((code >> shift) & 0x3f));
    return at;
  }

  private reserve(more: number): void {
    if (this.length + more + readSlack <= this.bytes.length) return;
    const { written } = this;
    this.bytes = Buffer.allocUnsafeSlow(2 * (this.length + more + readSlack));
    this.bytes.set(written);
    this.view = viewOf(this.bytes);
  }
}
