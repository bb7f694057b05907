import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import sharp from 'sharp';
import { expect, onTestFinished } from 'vitest';
import { unwatchedJob } from '../../extension/domain/job';
import { serverBackend } from '../../extension/scorer/server/server-backend';
import { batches, protocolOption, type ServerCase } from '../fixtures/servers/cases';
import { projectRoot } from './data';
import { listen } from './loopback';
import { tempFolder } from './temp';

type Reply = [status: number, body: string];

export interface Recording {
  /** By the digest of each request. */
  replies: Record<string, Reply>;
  /** The local scorer's, by protocol and batch. */
  scores: Record<string, number[][]>;
}

const fileOf = (name: string) => join(projectRoot, 'test/fixtures/servers', `${name}.json.br`);

export const readRecording = (name: string): Recording =>
  JSON.parse(brotliDecompressSync(readFileSync(fileOf(name))).toString());

export const writeRecording = (name: string, recording: Recording) =>
  writeFileSync(fileOf(name), brotliCompressSync(JSON.stringify(recording)));

/** Images count by their pixels, since another platform's encoder writes other bytes. */
async function digestOf(path: string, body: string) {
  const hash = createHash('sha256').update(path);
  for (const [at, part] of body.split(/base64,([^"]*)/).entries())
    hash.update(at % 2 === 0 ? part : await sharp(Buffer.from(part, 'base64')).raw().toBuffer());
  return hash.digest('base64url').slice(0, 12);
}

/** Answers from `replies`. With a `source`, it first asks that server and notes what it says. */
export async function serveRecording(replies: Recording['replies'], source?: string) {
  const server = createServer(async (request, response) => {
    const { url = '', method } = request;
    const body = await text(request);
    const digest = await digestOf(url, body);
    if (source) {
      const headers = { 'content-type': 'application/json' };
      const reply = await fetch(new URL(url, source), { method, headers, body: body || undefined });
      replies[digest] = [reply.status, await reply.text()];
    }
    const missing = `This request to ${url} was not recorded. Run PRM_LENS_RECORD=1 npm test -- engines.`;
    const [status, answer] = replies[digest] ?? [422, JSON.stringify({ error: { message: missing } })];
    response.writeHead(status, { 'content-type': 'application/json' }).end(answer);
  });
  return `http://127.0.0.1:${await listen(server)}/v1`;
}

/** Scores a case's batches through `endpoint`, and holds them to the local scorer's. Gives the largest difference. */
export async function checkCase(served: ServerCase, endpoint: string, scores: Recording['scores']) {
  const open = (requested?: string) =>
    serverBackend(
      { endpoints: [{ endpoint }], model: served.model, protocol: protocolOption(requested, tempFolder()) },
      unwatchedJob,
    );
  const gaps: number[] = [];
  for (const run of served.runs) {
    const backend = await open(run.requested);
    const scorer = await backend.start(unwatchedJob);
    onTestFinished(() => scorer.close());
    expect(backend.protocol.name).toBe(run.protocol);
    expect(scorer.device.name).toMatch(run.routes);
    for (const name of run.batches) {
      const label = `${run.protocol} ${name}`;
      const { outcomes } = await scorer.score(batches[name]);
      const error = run.errors?.[name];
      if (error) expect(outcomes, label).toEqual([{ error: expect.stringMatching(error) }]);
      else {
        expect(outcomes, label).toEqual(
          scores[label].map((steps) => ({ scores: steps.map(() => expect.any(Number)) })),
        );
        const wanted = scores[label].flat();
        const gap = Math.max(
          ...outcomes.flatMap((outcome) => outcome.scores!).map((score, at) => Math.abs(score - wanted[at])),
        );
        expect.soft(gap, label).toBeLessThan(served.tolerance);
        gaps.push(gap);
      }
    }
  }
  for (const [protocol, refusal] of Object.entries(served.refused ?? {}))
    await expect(open(protocol), protocol).rejects.toThrow(refusal);
  return Math.max(...gaps);
}
