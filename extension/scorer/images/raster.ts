/** Bytes of red, green and blue, row by row. */
export interface Raster {
  width: number;
  height: number;
  pixels: Uint8Array;
}

const fractionBits = 22;
const half = 1 << (fractionBits - 1);

function cubic(distance: number): number {
  const x = Math.abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

const filters = {
  bilinear: { radius: 1, weigh: (x: number): number => Math.max(0, 1 - Math.abs(x)) },
  bicubic: { radius: 2, weigh: cubic },
  lanczos: { radius: 3, weigh: (x: number): number => (-3 <= x && x < 3 ? sinc(x) * sinc(x / 3) : 0) },
};

export type Filter = keyof typeof filters;

interface Taps {
  first: number;
  weights: Int32Array;
}

function tapsOf(from: number, to: number, filter: Filter): Taps[] {
  const { radius, weigh } = filters[filter];
  const scale = from / to;
  const spread = Math.max(1, scale);
  return Array.from({ length: to }, (_, at) => {
    const centre = (at + 0.5) * scale;
    const first = Math.max(0, Math.trunc(centre - radius * spread + 0.5));
    const length = Math.min(from, Math.trunc(centre + radius * spread + 0.5)) - first;
    const shares = Array.from({ length }, (_, tap) => weigh((first + tap - centre + 0.5) / spread));
    const sum = shares.reduce((a, b) => a + b);
    const weights = Int32Array.from(
      shares,
      (share) => (share / sum) * 2 ** fractionBits + Math.sign(share) / 2,
    );
    return { first, weights };
  });
}

/** Changes one side of the image, and leaves the other as it is. */
function stretch(image: Raster, width: number, height: number, filter: Filter): Raster {
  const { pixels } = image;
  const across = width !== image.width;
  if (!across && height === image.height) return image;
  const taps = across ? tapsOf(image.width, width, filter) : tapsOf(image.height, height, filter);
  const stride = image.width * 3;
  const step = across ? 3 : stride;
  const result = new Uint8ClampedArray(width * height * 3);
  for (let y = 0, out = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const { first, weights } = taps[across ? x : y];
      let at = (across ? y * stride : x * 3) + first * step;
      let red = half;
      let green = half;
      let blue = half;
      for (let tap = 0; tap < weights.length; tap++, at += step) {
        const weight = weights[tap];
        red = (red + Math.imul(pixels[at], weight)) | 0;
        green = (green + Math.imul(pixels[at + 1], weight)) | 0;
        blue = (blue + Math.imul(pixels[at + 2], weight)) | 0;
      }
      result[out++] = red >> fractionBits;
      result[out++] = green >> fractionBits;
      result[out++] = blue >> fractionBits;
    }
  }
  return { width, height, pixels: new Uint8Array(result.buffer) };
}

/** Gives the very bytes of Pillow's filters, which the models were trained on. libvips's differ by up to 69. */
export function resize(image: Raster, width: number, height: number, filter: Filter = 'bicubic'): Raster {
  // Each pass rounds to bytes, so their order matters. This is Pillow 13's.
  const downFirst = image.height - height > Math.max(0, 2 * (image.width - width));
  const halfway = downFirst
    ? stretch(image, image.width, height, filter)
    : stretch(image, width, image.height, filter);
  return stretch(halfway, width, height, filter);
}

/** Puts each image in the middle of its own cell of a white sheet. */
export function contactSheet(images: Raster[], maxColumns: number): Raster {
  if (images.length === 1) return images[0];
  const columns = Math.min(maxColumns, images.length);
  const cellWidth = Math.max(...images.map(({ width }) => width));
  const cellHeight = Math.max(...images.map(({ height }) => height));
  const width = columns * cellWidth;
  const height = Math.ceil(images.length / columns) * cellHeight;
  const pixels = new Uint8Array(width * height * 3).fill(255);
  images.forEach((image, index) => {
    const left = (index % columns) * cellWidth + ((cellWidth - image.width) >> 1);
    const top = Math.floor(index / columns) * cellHeight + ((cellHeight - image.height) >> 1);
    const stride = image.width * 3;
    for (let y = 0; y < image.height; y++) {
      pixels.set(image.pixels.subarray(y * stride, (y + 1) * stride), ((top + y) * width + left) * 3);
    }
  });
  return { width, height, pixels };
}
