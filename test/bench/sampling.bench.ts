import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { samplePath } from '../support/data';
import { startScriptedServer } from '../support/scripted-server';
import { printTable, scratchFolder, timeCli } from './support/measure';

const cases = [
  { work: 'Generate', questions: 100, concurrency: 16, latency: 100, imageKb: 0 },
  {
    work: 'Generate, early stop',
    questions: 100,
    concurrency: 16,
    latency: 100,
    imageKb: 0,
    flag: '--early-stop',
  },
  { work: 'Generate, 200 kB images', questions: 50, concurrency: 16, latency: 250, imageKb: 200 },
  { work: 'Generate', questions: 500, concurrency: 256, latency: 500, imageKb: 0 },
  { work: 'Re-measure', questions: 500, concurrency: 16, latency: 100, imageKb: 0 },
];

const png = readFileSync(samplePath('images', readdirSync(samplePath('images'))[0]));
const rows = [];
for (const { work, questions, concurrency, latency, imageKb, flag } of cases) {
  const cwd = scratchFolder();
  const remeasuring = work === 'Re-measure';
  writeFileSync(
    join(cwd, 'a.png'),
    Buffer.concat([png, randomBytes(Math.max(0, 1000 * imageKb - png.length))]),
  );
  const lines = Array.from({ length: questions }, (_, at) => ({
    question: `Question ${at}?`,
    answer: '7',
    image: imageKb ? 'a.png' : undefined,
    steps_with_score: remeasuring ? [{ step: `Guess. [${at % 4}]`, score: 1 / 16 }] : undefined,
  }));
  writeFileSync(join(cwd, 'q.jsonl'), lines.map((line) => JSON.stringify(line)).join('\n'));

  const server = await startScriptedServer({ latency });
  const command = remeasuring
    ? ['remeasure', 'q.jsonl', '--where', 'is:low-mc']
    : ['mc', 'q.jsonl', '--out', 'out.jsonl'];
  const options = ['--endpoint', server.endpoint, '--model', 'scripted', '--concurrency', `${concurrency}`];
  const { seconds, peakMb } = await timeCli([...command, ...options, ...(flag ? [flag] : [])], { cwd });
  server.close();
  const allowed = (server.requests.length * latency) / 1000 / concurrency;
  rows.push({
    Work: work,
    Concurrency: concurrency,
    'Latency (ms)': latency,
    Requests: server.requests.length,
    'Allowed (s)': allowed,
    'Taken (s)': seconds,
    'Throughput (%)': (100 * allowed) / seconds,
    'Peak memory (MB)': peakMb,
  });
}
printTable('The whole command, against a scripted server with a fixed latency', rows);
