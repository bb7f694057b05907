// A wording is a question's text without case, spacing and image markers, as UTF-8. It is never stored with labels.

const [space, lineFeed] = [0x20, 0x0a];
const gramBytes = 8;
/** A text of this length holds a whole gram however it is aligned. */
const alwaysHoldsGram = 2 * gramBytes - 1;

export function wordingOf(question: string): Buffer {
  const plain = question.normalize('NFKC').toLowerCase();
  // A loop drops the common white space several times faster than a pattern does.
  const bytes = Buffer.from(plain.replace(/<image ?\d*>?|[^\S \n]/g, ''));
  let length = 0;
  for (let at = 0; at < bytes.length; at++)
    if (bytes[at] !== space && bytes[at] !== lineFeed) bytes[length++] = bytes[at];
  return bytes.subarray(0, length);
}

/** The wordings of the question and of the prompt as sent. One without words or images asks nothing. */
export function wordingsOf(asked: { question: string; prompt?: string; images: unknown[] }): Buffer[] {
  const texts = new Set([asked.question, asked.prompt ?? asked.question]);
  return [...texts].map(wordingOf).filter(({ length }) => length > 0 || asked.images.length > 0);
}

/** Wordings end to end. Each is padded to whole grams with line feeds, which no wording holds, and at least one. */
export interface WordingList {
  bytes: Uint8Array;
  lengths: Uint32Array;
}

const padded = (length: number): number => gramBytes * (Math.floor(length / gramBytes) + 1);

export function listWordings(wordings: Uint8Array[]): WordingList {
  const lengths = Uint32Array.from(wordings, ({ length }) => length);
  const bytes = new Uint8Array(lengths.reduce((sum, length) => sum + padded(length), 0)).fill(lineFeed);
  let start = 0;
  for (const wording of wordings) {
    bytes.set(wording, start);
    start += padded(wording.length);
  }
  return { bytes, lengths };
}

/**
 * Finds the wordings that contain a text or are contained in it. The list is cut into grams of 8 bytes, which are
 * hashed. A search starts from the rarest gram, so a template that all prompts share costs it nothing.
 */
export class WordingSearch {
  private readonly bytes: Buffer;
  private readonly lengths: number[];
  private readonly starts: number[] = [];
  private readonly shift: number;
  /** For each hash: how many grams have it, and the first of their chain. Chains count from 1, and end in 0. */
  private readonly counts: Uint32Array;
  private readonly firstGram: Uint32Array;
  private readonly nextGram: Uint32Array;
  /** Each wording is chained under the hash of its rarest gram, whose offset in it is its anchor. */
  private readonly firstWording: Uint32Array;
  private readonly nextWording: Uint32Array;
  private readonly anchors: Uint32Array;
  private readonly withoutGram: number[] = [];

  constructor(lists: WordingList[]) {
    this.bytes = Buffer.concat(lists.map(({ bytes }) => bytes));
    this.lengths = lists.flatMap(({ lengths }) => Array.from(lengths));
    const grams = this.bytes.length / gramBytes;
    const bits = Math.min(Math.ceil(Math.log2(grams + 2)), 21);
    this.shift = 32 - bits;
    [this.counts, this.firstGram, this.firstWording] = [0, 0, 0].map(() => new Uint32Array(2 ** bits));
    [this.nextWording, this.anchors] = [0, 0].map(() => new Uint32Array(this.lengths.length));
    this.nextGram = new Uint32Array(grams);
    const view = viewOf(this.bytes);
    for (let gram = 0; gram < grams; gram++) {
      const hash = this.hashAt(view, gram * gramBytes);
      this.counts[hash]++;
      this.nextGram[gram] = this.firstGram[hash];
      this.firstGram[hash] = gram + 1;
    }
    let start = 0;
    for (const [wording, length] of this.lengths.entries()) {
      this.starts.push(start);
      if (length < gramBytes) this.withoutGram.push(wording);
      else {
        const rarest = this.rarestGram(view, start, start + length);
        const hash = this.hashAt(view, rarest);
        this.anchors[wording] = rarest - start;
        this.nextWording[wording] = this.firstWording[hash];
        this.firstWording[hash] = wording + 1;
      }
      start += padded(length);
    }
  }

  /** Positions in the lists, counted through. One may come more than once. */
  *overlapping(text: Buffer): Generator<number> {
    yield* text.length < alwaysHoldsGram ? this.containingShort(text) : this.containing(text);
    yield* this.containedIn(text);
  }

  private *containing(text: Buffer): Generator<number> {
    const view = viewOf(text);
    for (let alignment = 0; alignment < gramBytes; alignment++) {
      const anchor = this.rarestGram(view, alignment, text.length);
      for (let link = this.firstGram[this.hashAt(view, anchor)]; link > 0; link = this.nextGram[link - 1]) {
        const start = (link - 1) * gramBytes - anchor;
        if (sameBytes(text, 0, this.bytes, start, text.length)) yield this.wordingAt(start);
      }
    }
  }

  private *containingShort(text: Buffer): Generator<number> {
    for (let from = 0; from < this.bytes.length;) {
      const start = this.bytes.indexOf(text, from);
      if (start < 0) return;
      const wording = this.wordingAt(start);
      yield wording;
      from = this.starts.at(wording + 1) ?? this.bytes.length;
    }
  }

  private *containedIn(text: Buffer): Generator<number> {
    const view = viewOf(text);
    const standsAt = (wording: number, at: number): boolean =>
      sameBytes(this.bytes, this.starts[wording], text, at, this.lengths[wording]);
    for (let at = 0; at + gramBytes <= text.length; at++)
      for (let link = this.firstWording[this.hashAt(view, at)]; link > 0; link = this.nextWording[link - 1])
        if (standsAt(link - 1, at - this.anchors[link - 1])) yield link - 1;
    for (const wording of this.withoutGram) {
      const start = this.starts[wording];
      if (text.includes(this.bytes.subarray(start, start + this.lengths[wording]))) yield wording;
    }
  }

  private hashAt(view: DataView, at: number): number {
    const first = Math.imul(view.getInt32(at, true), 0x9e3779b1);
    return Math.imul((first >>> 15) ^ first ^ view.getInt32(at + 4, true), 0x85ebca6b) >>> this.shift;
  }

  private rarestGram(view: DataView, from: number, to: number): number {
    let [rarest, fewest] = [from, Infinity];
    for (let at = from; at + gramBytes <= to; at += gramBytes) {
      const count = this.counts[this.hashAt(view, at)];
      if (count >= fewest) continue;
      rarest = at;
      fewest = count;
    }
    return rarest;
  }

  private wordingAt(position: number): number {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.starts[middle] <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

function sameBytes(ours: Buffer, from: number, theirs: Buffer, at: number, length: number): boolean {
  if (at < 0 || at + length > theirs.length) return false;
  for (let done = 0; done < length; done++) if (ours[from + done] !== theirs[at + done]) return false;
  return true;
}
