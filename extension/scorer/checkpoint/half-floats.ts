const scratch = new Float32Array(1);
const scratchBits = new Uint32Array(scratch.buffer);

let float16Table: Float32Array | undefined;

export function fromFloat16(halves: Uint16Array): Float32Array {
  const table = (float16Table ??= Float32Array.from({ length: 0x10000 }, (_, bits) => {
    const exponent = (bits >> 10) & 31;
    const fraction = bits & 1023;
    const sign = bits >> 15 ? -1 : 1;
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
  }));
  const values = new Float32Array(halves.length);
  for (let at = 0; at < halves.length; at++) values[at] = table[halves[at]];
  return values;
}

export function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves.length);
  for (let at = 0; at < halves.length; at++) bits[at] = halves[at] << 16;
  return new Float32Array(bits.buffer);
}

/** Rounds to the nearest, ties to even. Node 20 has no Float16Array. */
export function toFloat16(values: Float32Array): Uint16Array {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  const halves = new Uint16Array(values.length);
  for (let at = 0; at < words.length; at++) {
    const magnitude = words[at] & 0x7fffffff;
    let half;
    if (magnitude >= 0x47800000) half = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    else if (magnitude >= 0x38800000) half = (magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    else {
      // Floats near 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
      scratch[0] = Math.abs(values[at]) + 0.5;
      half = scratchBits[0] - 0x3f000000;
    }
    halves[at] = half | ((words[at] >>> 16) & 0x8000);
  }
  return halves;
}
