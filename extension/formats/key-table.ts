import { firstMarked, quote, refused, skipColon, skipSpaces, specialBytes } from './json-bytes';

const rememberedMembers = 16;
const [shortestLead, longestLead] = [8, 24];

/**
 * Tells which of some names an object's keys are. Rows mostly repeat their keys in one order, so what led up to each
 * member's value last time, such as `, "score": `, is tried first, eight bytes at a time.
 */
export class KeyTable {
  /** The index of the last key that was passed, or −1 for an unknown one. */
  found = -1;
  /** For each member: the first, middle and last eight bytes of its lead. NaN equals nothing. */
  private readonly words = new Float64Array(3 * rememberedMembers).fill(NaN);
  private readonly lengths = new Int32Array(rememberedMembers).fill(shortestLead);
  private readonly fields = new Int32Array(rememberedMembers);
  private readonly names: Buffer[];

  constructor(names: readonly string[]) {
    this.names = names.map((name) => Buffer.from(name));
  }

  /** Passes from the brace or comma before an object's member, counted from 0, to its value. */
  skip(view: DataView, at: number, member: number): number {
    const { words } = this;
    const slot = member % rememberedMembers;
    const last = this.lengths[slot] - 8;
    if (
      view.getFloat64(at, true) !== words[3 * slot] ||
      view.getFloat64(at + (last >> 1), true) !== words[3 * slot + 1] ||
      view.getFloat64(at + last, true) !== words[3 * slot + 2]
    )
      return this.read(view, at, slot);
    this.found = this.fields[slot];
    return at + last + 8;
  }

  /** A key with an escape might spell any name, and is refused. */
  private read(view: DataView, lead: number, slot: number): number {
    let start = skipSpaces(view, lead + 1);
    if (view.getUint8(start++) !== quote) return refused;
    let end = start;
    while (specialBytes(view.getInt32(end, true)) === 0) end += 4;
    end += firstMarked(specialBytes(view.getInt32(end, true)));
    const value = view.getUint8(end) === quote ? skipColon(view, end + 1) : refused;
    if (value === refused) return refused;
    this.found = this.indexOf(view, start, end - start);
    if (value - lead >= shortestLead && value - lead <= longestLead) {
      const last = value - lead - 8;
      this.words[3 * slot] = view.getFloat64(lead, true);
      this.words[3 * slot + 1] = view.getFloat64(lead + (last >> 1), true);
      this.words[3 * slot + 2] = view.getFloat64(lead + last, true);
      this.lengths[slot] = value - lead;
      this.fields[slot] = this.found;
    }
    return value;
  }

  private indexOf(view: DataView, start: number, length: number): number {
    for (let index = 0; index < this.names.length; index++) {
      const name = this.names[index];
      if (name.length !== length) continue;
      let same = 0;
      while (same < length && name[same] === view.getUint8(start + same)) same++;
      if (same === length) return index;
    }
    return -1;
  }
}
