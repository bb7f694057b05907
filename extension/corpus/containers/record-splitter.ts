const [lineFeed, space, quote, comma, backslash] = Buffer.from('\n ",\\');
const [openList, closeList, openObject, closeObject] = Buffer.from('[]{}');

/**
 * Rewrites a JSON array, or a run of indented objects, as JSON Lines: record n becomes line n. It only follows
 * brackets and quotes, so a bad record is found later, as a bad line, and memory stays at one chunk.
 */
export class RecordSplitter {
  private depth = 0;
  private inArray = false;
  private inRecord = false;
  private inString = false;
  private escaped = false;
  private spaced = false;

  push(chunk: Uint8Array): Buffer {
    const out = Buffer.allocUnsafe(2 * chunk.length);
    let length = 0;
    let { depth, inRecord, inString, escaped, spaced } = this;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        // No string holds a line feed, so one that seems to has lost its quote. A NUL keeps the record invalid.
        out[length++] = byte === lineFeed ? 0 : byte;
        inString = byte !== lineFeed && (escaped || byte !== quote);
        escaped = !escaped && byte === backslash;
        continue;
      }
      if (byte === space || (byte >= 0x09 && byte <= 0x0d)) {
        if (inRecord && !spaced) out[length++] = space;
        spaced = true;
        continue;
      }
      spaced = false;
      if (depth === 0) {
        const arrayEdge = byte === (this.inArray ? closeList : openList);
        if (inRecord && (arrayEdge || byte === comma || byte === openObject)) {
          out[length++] = lineFeed;
          inRecord = false;
        }
        if (arrayEdge) this.inArray = !this.inArray;
        if (arrayEdge || byte === comma) continue;
      }
      out[length++] = byte;
      inRecord = true;
      if (byte === quote) inString = true;
      else if (byte === openObject || byte === openList) depth++;
      else if ((byte === closeObject || byte === closeList) && depth > 0 && --depth === 0) {
        out[length++] = lineFeed;
        inRecord = false;
      }
    }
    Object.assign(this, { depth, inRecord, inString, escaped, spaced });
    return out.subarray(0, length);
  }

  /** An array that was cut between two records ends on an unclosed one, so that the cut is reported. */
  end(): Buffer {
    return Buffer.from(this.inRecord ? '\n' : this.inArray ? '{\n' : '');
  }
}
