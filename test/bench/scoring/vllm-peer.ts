import { readFile } from 'node:fs/promises';
import OpenAI from 'openai';
import type { Question } from './workload';

/**
 * The most that vLLM can do with a judge's prompts: one request a rollout, all sent at once, on its prefix cache.
 * Each reads the last step's score alone, and so costs no more than a pass that reads them all.
 */
export async function timeVllm(endpoint: string, system: string, questions: Question[], withImages: boolean) {
  const client = new OpenAI({ baseURL: endpoint, apiKey: 'unused', timeout: 3_600_000 });
  const [{ id: model }] = (await client.models.list()).data;
  const start = performance.now();
  const ask = async ({ question, steps: [first, ...later], images }: Question[number]) => {
    const pictures = await Promise.all(
      (withImages ? images : []).map(async (path) => ({
        type: 'image_url' as const,
        image_url: { url: `data:image/png;base64,${await readFile(path, 'base64')}` },
      })),
    );
    const text = `### Question:\n${question}\n\n### Solution Process:\n${first}`;
    await client.chat.completions.create({
      model,
      max_tokens: 1,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: [...pictures, { type: 'text', text }] },
        ...later.flatMap((step) => [
          { role: 'assistant' as const, content: '+' },
          { role: 'user' as const, content: step },
        ]),
      ],
    });
  };
  await Promise.all(questions.flat().map(ask));
  return (1000 * questions.flat().length) / (performance.now() - start);
}
