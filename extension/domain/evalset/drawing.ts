import { shuffle, type Random } from '../random';

/** A stratum is given up after this many unusable questions in a row, as when a source's images are absent. */
const patience = 200;

/** A question is cut to a random part only where it would take the sample far past its size. */
function fitting(rows: number[], room: number, size: number, random: Random): number[] {
  if (rows.length - room <= Math.max(32, size / 10)) return rows;
  return shuffle(rows, random, room)
    .slice(0, room)
    .sort((a, b) => a - b);
}

/**
 * Draws whole questions, each from the stratum that has the fewest rollouts so far, until there are `size`.
 * A question may stand in several strata. `take` gives the stratum of each rollout that it kept, or undefined
 * for an unusable question.
 */
export async function drawBalanced(
  { strata, rowsOf }: { strata: number[][]; rowsOf: (question: number) => number[] },
  size: number,
  random: Random,
  take: (rows: number[], question: number) => Promise<number[] | undefined> | number[],
): Promise<void> {
  const states = strata.map((questions) => ({ left: [...questions], rollouts: 0, failures: 0 }));
  // Where the size does not reach round, chance and not the order of the files decides who is left out.
  let open = shuffle([...states], random);
  const tried = new Set<number>();
  for (let drawn = 0; drawn < size;) {
    open = open.filter(({ left, failures }) => left.length > 0 && failures < patience);
    if (open.length === 0) return;
    const state = open.reduce((fewest, other) => (other.rollouts < fewest.rollouts ? other : fewest));
    const at = Math.floor(random() * state.left.length);
    const question = state.left[at];
    state.left[at] = state.left[state.left.length - 1];
    state.left.pop();
    if (tried.has(question)) continue;
    tried.add(question);
    const kept = await take(fitting(rowsOf(question), size - drawn, size, random), question);
    state.failures = kept ? 0 : state.failures + 1;
    for (const stratum of kept ?? []) states[stratum].rollouts++;
    drawn += kept?.length ?? 0;
  }
}
