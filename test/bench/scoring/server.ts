import PQueue from 'p-queue';
import { unwatchedJob } from '../../../extension/domain/job';
import { seededRandom } from '../../../extension/domain/random';
import type { Batch } from '../../../extension/protocol/scorer-child';
import { meetServer } from '../../../extension/scorer/server/server';
import { ServerApi } from '../../../extension/scorer/server/server-api';
import { serverBackend } from '../../../extension/scorer/server/server-backend';
import { ServerPrompts, type ServerPrompt } from '../../../extension/scorer/server/server-prompts';
import { startVllm } from '../../../scripts/tools/vllm';
import { commonWords } from '../../fixtures/checkpoints/random-checkpoint';
import { printTable } from '../support/measure';

export interface ServerBenchmark {
  /** A vLLM that is running. Without one, the engines stage's is started on `model`, and stopped afterwards. */
  endpoint?: string;
  model?: string;
  questions?: number;
  /** A row of the table for each number of rollouts a question. */
  rollouts?: number[];
}

/** As in VisualPRM400K: about 5.6 steps of 28 words. Each call gives texts of the same lengths in other words. */
function inventBatches(questions: number, rollouts: number): Batch[] {
  const lengths = seededRandom(1);
  const between = (low: number, high: number) => low + Math.floor(lengths() * (high - low + 1));
  // Unseeded, so that no run finds an earlier one's text in the server's prefix cache.
  const word = () => commonWords[Math.floor(Math.random() * commonWords.length)];
  const sentence = (words: number) => `${Array.from({ length: words }, word).join(' ')}.`;
  return Array.from({ length: questions }, () => {
    const question = sentence(between(20, 50));
    const steps = () => Array.from({ length: between(3, 8) }, () => sentence(between(14, 42)));
    return { images: [], rollouts: Array.from({ length: rollouts }, () => ({ question, steps: steps() })) };
  });
}

async function secondsOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function measure(endpoint: string, model: string, questions: number, rolloutCounts: number[]) {
  const backend = await serverBackend({ endpoints: [{ endpoint }], model }, unwatchedJob);
  const scorer = await backend.start(unwatchedJob);
  const ours = (batches: Batch[]) =>
    secondsOf(async () => {
      const tasks = batches.map((batch) => () => scorer.score(batch));
      const results = await new PQueue({ concurrency: scorer.lookahead }).addAll(tasks);
      const failure = results.flatMap(({ outcomes }) => outcomes).find(({ error }) => error);
      if (failure) throw new Error(failure.error);
    });

  const { tokenizer, api } = await meetServer(new ServerApi({ endpoint }, model), unwatchedJob);
  const writer = await ServerPrompts.open(tokenizer, backend.protocol, [], unwatchedJob);
  const labels = await Promise.all(
    Object.keys(backend.protocol.labels).map((label) => tokenizer.labelId(label, unwatchedJob)),
  );
  /** Tokenizes before the clock starts, sends everything at once, and checks nothing. */
  async function saturating(batches: Batch[], promptsOf: (prompt: ServerPrompt) => number[][]) {
    const written = await Promise.all(
      batches.flatMap(({ rollouts }) =>
        rollouts.map(({ question, steps }) => writer.write(question, steps, 0, unwatchedJob)),
      ),
    );
    const bodies = written.map((prompts) =>
      JSON.stringify({
        model,
        prompt: prompts.flatMap(promptsOf),
        max_tokens: 1,
        logprobs: labels.length,
        logprob_token_ids: labels,
      }),
    );
    const send = async (body: string) => {
      const reply = await fetch(`${api.endpoint}/completions`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
      const answer = await reply.text();
      if (!reply.ok) throw new Error(answer);
    };
    return secondsOf(() => Promise.all(bodies.map(send)));
  }

  await ours(inventBatches(2, 2));
  const rows = [];
  for (const each of rolloutCounts) {
    const fresh = () => inventBatches(questions, each);
    const bySteps = () =>
      saturating(fresh(), ({ runs: [ids], reads }) => reads.map((read) => ids.slice(0, read + 1)));
    // In this order, a machine that slows down or speeds up favours neither.
    const seconds = [await ours(fresh()), await bySteps(), await bySteps(), await ours(fresh())];
    const [own, peer] = [seconds[0] + seconds[3], seconds[1] + seconds[2]].map(
      (sum) => (2 * questions * each) / sum,
    );
    rows.push({
      Questions: String(questions),
      'Rollouts a question': String(each),
      'PRM Lens (rollouts/s)': own,
      'Saturating client (rollouts/s)': peer,
      Ratio: own / peer,
      'Last steps alone (rollouts/s)': (questions * each) / (await saturating(fresh(), ({ runs }) => runs)),
    });
  }
  scorer.close();
  printTable(`${model} on ${scorer.device.name}`, rows);
  return rows;
}

/**
 * Prints the rate of scoring text through a vLLM beside that of a client that only keeps it busy. The last column
 * runs each rollout once and reads no earlier step, so it bounds what one pass could give.
 */
export async function benchmarkServerScoring(options: ServerBenchmark = {}) {
  const { model = 'HuggingFaceTB/SmolLM2-135M-Instruct', questions = 12, rollouts = [4, 1] } = options;
  const started = options.endpoint ? undefined : await startVllm(`vllm serve ${model} --enable-scale-out`);
  try {
    return await measure(options.endpoint ?? started!.endpoint, model, questions, rollouts);
  } finally {
    await started?.stop();
  }
}
