import { imageFields } from './fields';
import type { JsonRecord } from './format';
import {
  closeList,
  closeObject,
  comma,
  firstMarked,
  openList,
  openObject,
  quote,
  refused,
  skipColon,
  skipNumber,
  skipSpaces,
  skipString,
  skipValue,
  specialBytes,
  viewOf,
} from './json-bytes';
import type { TextSpan } from './json-span';
import { limits } from './limits';

/** Finds which of some names a key is, without making a string of it. */
class KeyTable {
  /** The index of the last key that was passed, or −1 for an unknown one. */
  found = -1;
  private readonly names: DataView;
  private readonly lengths: number[];
  private static readonly stride = 32;

  constructor(names: readonly string[]) {
    this.names = viewOf(Buffer.from(names.map((name) => name.padEnd(KeyTable.stride)).join('')));
    this.lengths = names.map((name) => name.length);
  }

  /** Passes a key and its colon. A key with an escape might spell any name, and is refused. */
  skip(view: DataView, at: number): number {
    if (view.getUint8(at++) !== quote) return refused;
    let end = at;
    let marks;
    while ((marks = specialBytes(view.getInt32(end, true))) === 0) end += 4;
    end += firstMarked(marks);
    if (view.getUint8(end) !== quote) return refused;
    this.found = this.indexOf(view, at, end - at);
    return skipColon(view, end + 1);
  }

  private indexOf(view: DataView, at: number, length: number): number {
    const { names, lengths } = this;
    for (let index = 0; index < lengths.length; index++) {
      if (lengths[index] !== length) continue;
      const name = index * KeyTable.stride;
      // Every name has at least four bytes, so the last four may overlap the ones before.
      const last = length - 4;
      let difference = view.getInt32(at + last, true) ^ names.getInt32(name + last, true);
      for (let byte = 0; byte < last; byte += 4)
        difference |= view.getInt32(at + byte, true) ^ names.getInt32(name + byte, true);
      if (difference === 0) return index;
    }
    return -1;
  }
}

/** The fields that say which question a row answers. */
const questionFields = ['question', 'question_orig', ...imageFields];
const rowFields = ['steps_with_score', 'prm_lens_fields', 'response', ...questionFields];
const [stepsField, mappingField] = [0, 1];
const stepFields = ['step', 'score', 'num_mc_correct', 'num_mc_total'];
const [textField, scoreField] = [0, 1];

/** A double holds every whole number of this many digits, so one division rounds a decimal correctly. */
const exactDigits = 15;
/** Longer lines may pass the limits on what one line holds, which the plain reader checks. */
const longestLine = 1_000_000;

/**
 * Reads a line of the raw format without building its strings. It checks the whole line as JSON, and refuses whatever
 * is wrong or unusual, which the plain reader then judges. The caller checks that the bytes are UTF-8.
 */
export class RawScanner {
  stepCount = 0;
  /** For each step: its text's start and end, inside the quotes. */
  readonly texts = new Int32Array(2 * limits.stepsInRollout);
  /** For each step: its score, k and N, each NaN where it is absent. */
  readonly numbers = new Float64Array(3 * limits.stepsInRollout);
  bytes: Buffer = Buffer.alloc(0);
  view = viewOf(this.bytes);
  /** For each of `rowFields`: its value's start and end, or 0 where it is absent. */
  private readonly values = new Int32Array(2 * rowFields.length);
  private readonly rowKeys = new KeyTable(rowFields);
  private readonly stepKeys = new KeyTable(stepFields);

  /** Returns where the line's line feed is, or `refused`. */
  scan(bytes: Buffer, from: number): number {
    if (bytes !== this.bytes) [this.bytes, this.view] = [bytes, viewOf(bytes)];
    const { view, values, rowKeys } = this;
    for (let slot = 0; slot < values.length; slot++) values[slot] = 0;
    if (view.getUint8(from) !== openObject) return refused;
    let at = from;
    do {
      const start = rowKeys.skip(view, skipSpaces(view, at + 1));
      const field = rowKeys.found;
      if (start === refused || field === mappingField) return refused;
      at = field === stepsField ? this.scanSteps(start) : skipValue(view, start);
      if (at === refused) return refused;
      if (field >= 0) {
        values[2 * field] = start;
        values[2 * field + 1] = at;
      }
    } while (view.getUint8(at) === comma);
    if (view.getUint8(at++) !== closeObject || values[2 * stepsField] === 0) return refused;
    if (view.getUint8(at) === 0x0d) at++;
    return view.getUint8(at) === 0x0a && at - from < longestLine ? at : refused;
  }

  stepText(step: number): TextSpan {
    return { bytes: this.bytes, view: this.view, from: this.texts[2 * step], to: this.texts[2 * step + 1] };
  }

  /** A field's text. It is undefined where the field is absent, and null where it is not a string. */
  text(name: string): TextSpan | null | undefined {
    const { bytes, view, values } = this;
    const slot = 2 * rowFields.indexOf(name);
    if (values[slot] === 0) return undefined;
    return bytes[values[slot]] === quote
      ? { bytes, view, from: values[slot] + 1, to: values[slot + 1] - 1 }
      : null;
  }

  /** The JSON of a record with only the question and the images. */
  questionJson(): string {
    let members = '';
    for (const name of questionFields) {
      const slot = 2 * rowFields.indexOf(name);
      if (this.values[slot] !== 0)
        members += `,"${name}":${this.bytes.toString('utf8', this.values[slot], this.values[slot + 1])}`;
    }
    return `{${members.slice(1)}}`;
  }

  questionRecord(): JsonRecord {
    return JSON.parse(this.questionJson()) as JsonRecord;
  }

  private scanSteps(at: number): number {
    const { view } = this;
    if (view.getUint8(at) !== openList) return refused;
    let step = 0;
    do {
      if (step === limits.stepsInRollout) return refused;
      at = this.scanStep(skipSpaces(view, at + 1), step++);
      if (at === refused) return refused;
    } while (view.getUint8(at) === comma);
    this.stepCount = step;
    return view.getUint8(at) === closeList ? at + 1 : refused;
  }

  private scanStep(at: number, step: number): number {
    const { view, texts, numbers, stepKeys } = this;
    if (view.getUint8(at) !== openObject) return refused;
    texts[2 * step] = texts[2 * step + 1] = 0;
    numbers[3 * step] = numbers[3 * step + 1] = numbers[3 * step + 2] = NaN;
    do {
      const start = stepKeys.skip(view, skipSpaces(view, at + 1));
      if (start === refused) return refused;
      const field = stepKeys.found;
      if (field >= scoreField) at = this.scanNumber(start, 3 * step + field - scoreField);
      else if (field !== textField) at = skipValue(view, start);
      else {
        at = view.getUint8(start) === quote ? skipString(view, start + 1) : refused;
        texts[2 * step] = start + 1;
        texts[2 * step + 1] = at - 1;
      }
      if (at === refused) return refused;
    } while (view.getUint8(at) === comma);
    return view.getUint8(at) === closeObject ? at + 1 : refused;
  }

  private scanNumber(start: number, slot: number): number {
    const { view } = this;
    let at = start;
    let digits = 0;
    let scale = 1;
    let byte = view.getUint8(at);
    if (byte === 0x30) byte = view.getUint8(++at);
    else for (; (byte - 0x30) >>> 0 < 10; byte = view.getUint8(++at)) digits = 10 * digits + (byte - 0x30);
    if (byte === 0x2e && at > start) {
      for (byte = view.getUint8(++at); (byte - 0x30) >>> 0 < 10; byte = view.getUint8(++at)) {
        digits = 10 * digits + (byte - 0x30);
        scale *= 10;
      }
      if (scale === 1) return refused;
    }
    if (at === start || at - start > exactDigits || (byte | 0x20) === 0x65)
      return this.scanRareNumber(start, slot);
    this.numbers[slot] = digits / scale;
    return at;
  }

  private scanRareNumber(start: number, slot: number): number {
    const end = skipNumber(this.view, start);
    const number = end === refused ? NaN : Number(this.bytes.toString('latin1', start, end));
    this.numbers[slot] = number;
    return Number.isFinite(number) ? end : refused;
  }
}
