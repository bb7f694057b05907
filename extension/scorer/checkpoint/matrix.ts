/** Weights that are read a few rows at a time, so that no whole tensor need be in memory. */
export interface Matrix {
  name: string;
  rows: number;
  columns: number;
  read: (firstRow: number, count: number) => Float32Array;
}

export interface Weights {
  names: string[];
  /** A vector is one column. Further axes are flattened into the columns. */
  matrix: (name: string, rows: number, columns: number) => Matrix;
  shapeOf: (name: string) => number[];
}

/** Runs of `length` rows, one from each start, put end to end. */
export function pickRows(source: Matrix, starts: number[], length: number): Matrix {
  const { columns } = source;
  return {
    name: `${source.name}[${starts.join()}]`,
    rows: starts.length * length,
    columns,
    read(firstRow, count) {
      const values = new Float32Array(count * columns);
      for (let done = 0; done < count;) {
        const row = firstRow + done;
        const taken = Math.min(count - done, length - (row % length));
        values.set(source.read(starts[Math.floor(row / length)] + (row % length), taken), done * columns);
        done += taken;
      }
      return values;
    },
  };
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, at) => at);
}

export function valueCount(shape: number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}
