/** Steps joined by this give back their solution. */
export const stepSeparator = '\n\n';

/** Cuts a solution at blank lines, leaving no step empty. */
export function splitSteps(solution: string): string[] {
  return solution
    .trimEnd()
    .split(/\r?\n(?:[ \t]*\r?\n)+/)
    .filter((piece) => piece.trim() !== '');
}

/** Joins runs of ceil(pieces / cap), as VisualPRM's generator does: 13 pieces under a cap of 12 give 7 steps. */
export function capSteps(pieces: readonly string[], cap: number): string[] {
  const run = Math.max(1, Math.ceil(pieces.length / cap));
  return Array.from({ length: Math.ceil(pieces.length / run) }, (_, step) =>
    pieces.slice(step * run, (step + 1) * run).join(stepSeparator),
  );
}
