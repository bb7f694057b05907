export interface Angles {
  cosines: Float32Array;
  sines: Float32Array;
}

/** Rotary angles come from the host, because a GPU's sine is poor at thousands of radians. */
export class RotaryTable {
  private readonly rows: Angles[] = [];

  /** `axisOfPair` says which axis of a position each frequency follows. */
  constructor(
    private readonly frequencies: number[],
    private readonly axisOfPair = frequencies.map(() => 0),
  ) {}

  /** Takes each axis's positions, and gives [tokens, frequencies]. */
  anglesAt(axes: number[][]): Angles {
    const { axisOfPair } = this;
    const tokens = axes[0].length;
    const cosines = new Float32Array(tokens * axisOfPair.length);
    const sines = new Float32Array(cosines.length);
    for (let token = 0, out = 0; token < tokens; token++) {
      for (let pair = 0; pair < axisOfPair.length; pair++, out++) {
        const position = axes[axisOfPair[pair]][token];
        const row = this.rows[position] ?? this.addRow(position);
        cosines[out] = row.cosines[pair];
        sines[out] = row.sines[pair];
      }
    }
    return { cosines, sines };
  }

  private addRow(position: number): Angles {
    const angles = Float32Array.from(this.frequencies, (frequency) => position * frequency);
    return (this.rows[position] = { cosines: angles.map(Math.cos), sines: angles.map(Math.sin) });
  }
}
