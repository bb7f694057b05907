import { seededRandom, type Random } from '../../../extension/domain/random';

const vocabulary = (
  'the of a is to and in we that so value angle triangle chart bar line total area given from figure image shows ' +
  'therefore equal sum find length side point function graph number objects year percent between since calculate ' +
  'option table axis radius circle left right each first next which has with be can this by are at as'
).split(' ');

/** Rare words, so that a text search has few hits to find. About one step in 50,000 holds each. */
export const rareWords = ['zeppelin', 'quokka', 'marzipan'];

/** A JSON string's inside as Python's json.dumps spells it, which escapes all but ASCII. */
const escape = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\u0080-\uffff]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);

const below = (random: Random, limit: number) => Math.floor(random() * limit);

function english(random: Random) {
  const words = Array.from(
    { length: 6 + below(random, 13) },
    () => vocabulary[below(random, vocabulary.length)],
  );
  const [a, b] = [below(random, 90), below(random, 90)];
  const ornaments = [
    ` \\( ${a} + ${b} = ${a + b} \\)`,
    `:\n\\[ x = \\frac{${a}}{${b + 1}} \\]\nas shown`,
    ` **${a}**`,
    ` "${words[0]}"`,
    ` ${a}°`,
  ];
  const text = words.join(' ') + (ornaments[below(random, 12)] ?? '');
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

function chinese(random: Random) {
  const letters = Array.from({ length: 10 + below(random, 20) }, () => 0x4e00 + below(random, 3000));
  return `${String.fromCharCode(...letters)}。`;
}

function sentencePool(write: (random: Random) => string) {
  const random = seededRandom(1);
  return Array.from({ length: 20_000 }, () => escape(write(random)));
}

/** Successes in 16 for each step. Over the corpus about 7.7 % of rollouts are mixed and 3.6 % of steps are 0. */
function drawCounts(random: Random, steps: number, meanScore: number) {
  const hardness = (1 - meanScore) / (1 - 0.8566);
  const kind = random() / hardness;
  const firstZero =
    kind < 0.004 ? 0 : kind < 0.088 ? 1 + below(random, steps - 1) + Number(random() < 0.45) : steps;
  // A uniform number to the power p has the mean 1 / (p + 1).
  const shortfall = random() ** (1 / (0.1 * hardness) - 1);
  return Array.from({ length: steps }, (_, step) => {
    if (kind < 0.088 && step >= Math.min(firstZero, Math.max(1, steps - 1))) return 0;
    if (kind < 0.004) return 0;
    const rate = kind < 0.088 ? random() ** 1.1 : 1 - shortfall * (0.6 + 0.8 * random());
    return Math.max(1, Math.min(16, Math.round(16 * rate)));
  });
}

export interface SourcePlan {
  seed: number;
  rollouts: number;
  meanSteps: number;
  meanScore: number;
  sentencesAStep: number;
  chineseShare: number;
  /** The JSON of the `image` field for the question with this number. */
  image: (question: number) => string;
}

let pools: { english: string[]; chinese: string[] } | undefined;

/** The lines of one source in the raw VisualPRM400K format, in batches. */
export function* sourceLines(plan: SourcePlan) {
  pools ??= { english: sentencePool(english), chinese: sentencePool(chinese) };
  const random = seededRandom(plan.seed);
  const instruction = escape(
    '\nYour task is to answer the question below. Give step by step reasoning before you answer, and when you are ready, write "Final answer: .."',
  );
  let batch = '';
  for (let row = 0, question = 0; row < plan.rollouts; question++) {
    const pool = random() < plan.chineseShare ? pools.chinese : pools.english;
    const sentences = (count: number) =>
      Array.from({ length: count }, () => pool[below(random, pool.length)]).join(' ');
    const asked = `${sentences(1 + below(random, 3))} (${question})`;
    const answer = below(random, 200);
    for (let siblings = 2 + below(random, 3); siblings > 0 && row < plan.rollouts; siblings--, row++) {
      const stepCount = Math.min(24, Math.max(1, Math.round(plan.meanSteps * (random() + random()))));
      const counts = drawCounts(random, stepCount, plan.meanScore);
      const steps = counts.map((count, step) => {
        if (step > 0 && step === stepCount - 1) return `Final answer: ${count ? answer : answer + 1}`;
        const rare = rareWords[below(random, 50_000)];
        return sentences(1 + below(random, 2 * plan.sentencesAStep)) + (rare ? ` ${rare}` : '');
      });
      const scored = counts.map((count, step) => {
        const score = count % 16 ? count / 16 : (count / 16).toFixed(1);
        return `{"step": "${steps[step]}", "score": ${score}, "num_mc_correct": ${count}, "num_mc_total": 16}`;
      });
      batch +=
        `{"image": ${plan.image(question)}, "question": "<image>\\n${asked}${instruction}", "question_orig": "${asked}", ` +
        `"answer": "${answer}", "response": "${steps.join('\\n\\n')}", "steps_with_score": [${scored.join(', ')}], ` +
        `"num_mc_sequences": 16}\n`;
    }
    if (batch.length > 1 << 20) {
      yield batch;
      batch = '';
    }
  }
  yield batch;
}
