export type Point = [x: number, y: number];

export const ink = '#22272e';
export const palette = ['#3b78c4', '#e08a2e', '#3f9d69', '#a05cb8'];

export function picture(...shapes: string[]): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480" font-family="DejaVu Sans, sans-serif">
    <rect width="640" height="480" fill="#fff"/>${shapes.join('')}${label([632, 472], 'synthetic', 11, '#8a929b', 'end')}</svg>`;
}

export function label(
  [x, y]: Point,
  text: string | number,
  size = 18,
  fill = ink,
  anchor = 'middle',
): string {
  return `<text x="${x}" y="${y + size * 0.35}" font-size="${size}" fill="${fill}" text-anchor="${anchor}">${text}</text>`;
}

export function path(points: Point[], stroke = ink, width = 2.5, fill = 'none'): string {
  return `<polyline points="${points.join(' ')}" stroke="${stroke}" stroke-width="${width}" fill="${fill}" stroke-linejoin="round"/>`;
}

export function polygon(points: Point[], fill: string, stroke = ink): string {
  return path([...points, points[0]], stroke, 2.5, fill);
}

export function box([x, y]: Point, width: number, height: number, fill: string): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
}

export function circle([x, y]: Point, radius: number, fill: string, stroke = 'none'): string {
  return `<circle cx="${x}" cy="${y}" r="${radius}" fill="${fill}" stroke="${stroke}" stroke-width="2.5"/>`;
}

/** Degrees run anticlockwise from the right, as on paper. */
export function polar([x, y]: Point, radius: number, degrees: number): Point {
  const radians = (degrees * Math.PI) / 180;
  return [x + radius * Math.cos(radians), y - radius * Math.sin(radians)];
}

export function angleMark(vertex: Point, from: number, to: number, text: string): string {
  const arc = Array.from({ length: 17 }, (_, at) => polar(vertex, 34, from + ((to - from) * at) / 16));
  return path(arc, palette[1]) + label(polar(vertex, 64, (from + to) / 2), text);
}

/** A title, and a labelled grid from 0 to `top`. */
export function chartFrame(
  title: string,
  top: number,
  tick: number,
): { frame: string; y: (value: number) => number } {
  const y = (value: number): number => 410 - (value / top) * 330;
  const grid = Array.from({ length: top / tick + 1 }, (_, at) => at * tick).map(
    (value) =>
      path(
        [
          [70, y(value)],
          [600, y(value)],
        ],
        value ? '#d9dde2' : ink,
        1.2,
      ) + label([60, y(value)], value, 15, ink, 'end'),
  );
  return { frame: label([320, 36], title, 21) + grid.join(''), y };
}
