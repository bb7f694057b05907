import { appendFileSync, existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listDataFiles } from '../../extension/corpus/data-files';
import { runCli, startCli } from '../support/cli';
import { samplePath } from '../support/data';
import { refuse, scriptedSolution, startScriptedServer, type Script } from '../support/scripted-server';
import { parseJsonLines, tempFolder, toJsonLines } from '../support/temp';

const questions = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ question: `Question ${at}?`, answer: 7 }));
const countsOf = (row) =>
  row.steps_with_score.map((step) => `${step.num_mc_correct}/${step.num_mc_total}`).join(' ');
const scriptedCounts = '12/16 1/16 0/16 16/16';

async function setUp(script: Script = {}, rows: unknown[] = questions(2), files = {}) {
  const server = await startScriptedServer(script);
  onTestFinished(server.close);
  const cwd = tempFolder({ 'q.jsonl': toJsonLines(rows), ...files });
  const args = (...more: string[]) => [
    'mc',
    'q.jsonl',
    '--endpoint',
    server.endpoint,
    '--model',
    'scripted',
    '--out',
    'out.jsonl',
    '--json',
    ...more,
  ];
  const output = (name = 'out.jsonl') => parseJsonLines(readFileSync(join(cwd, name), 'utf8'));
  return { server, cwd, args, output, mc: (...more: string[]) => runCli(args(...more), { cwd }) };
}

describe('generating', () => {
  test('its output does not join the data set beside it', async () => {
    const { cwd, mc } = await setUp();
    await mc();
    expect(listDataFiles([cwd])).toEqual([join(cwd, 'q.jsonl')]);
  });

  test('gives exact counts in the raw format, within the concurrency and in the order of the prefix cache', async () => {
    const { server, cwd, mc, output } = await setUp({ latency: 10 }, questions(3));
    const { code, stdout, stderr } = await mc('--concurrency', '3');
    expect(stderr).toContain('Up to 147 requests, to label 12 solutions of 3 questions with scripted.');
    expect(code).toBe(0);
    expect(output().map(countsOf)).toEqual(Array(12).fill(scriptedCounts));
    expect(
      output()
        .map((row) => row.question_orig.at(-2))
        .join(''),
    ).toBe('000011112222');
    expect(output()[0]).toMatchObject({
      answer: '7',
      num_mc_sequences: 16,
      policy_model: 'scripted',
      response: `Try this. ${scriptedSolution}`,
    });
    expect(output()[0].steps_with_score[1]).toEqual({
      step: 'Guess a value. [1]',
      score: 0.0625,
      num_mc_correct: 1,
      num_mc_total: 16,
    });
    expect(JSON.parse(stdout)).toMatchObject({
      totals: { rollouts: 12, correct: 12 * 29, total: 12 * 64, cutOff: 36, unreadable: 36 },
      usage: { requests: 51, retries: 0, completionTokens: 10 * server.choices },
    });
    expect(server.mostBusy).toBe(3);
    const continued = server.requests.filter(({ soFar }) => soFar).map(({ question }) => question[9]);
    expect(continued.lastIndexOf('0')).toBeLessThan(continued.indexOf('2'));
    expect(readdirSync(cwd).sort()).toEqual(['.out.jsonl.prm-lens-output', 'out.jsonl', 'q.jsonl']);
    const listed = await runCli(['list', 'out.jsonl', '--where', 'is:low-mc', '--json'], { cwd });
    expect(JSON.parse(listed.stdout).matches).toBe(12);
  });

  test('labels given solutions as they stand, stops early, and names the rows that it skips', async () => {
    const rows = [
      { id: 'a', question: 'Whole?', choices: [8, 7], answer: 'B', solution: scriptedSolution },
      {
        question: 'Cut?',
        answer: '7',
        steps: ['One\n\nstep. [3]', 'Two. [2]', 'Three. [4]', 'Four. [5]', 'Five. [6]'],
      },
      { question: 'Long?', answer: '7', response: 'a\n\nb [2]\n\nc\n\nd [3]\n\ne [4]' },
      { question: 'No answer?' },
      { question: 'No image?', answer: '7', image: 'gone.png' },
      { question: '<image> Unnamed?', answer: '7' },
      { question: 'Misnamed?', answer: '7', picture: 'a.png' },
    ];
    const { server, mc, output } = await setUp({}, rows);
    const { code, stderr } = await mc('--early-stop', '--max-steps', '4');
    expect(code).toBe(0);
    expect(output().map(countsOf)).toEqual([
      '12/16 1/16 0/16 0/0',
      '3/16 2/16 4/16 5/16 6/16',
      '2/16 3/16 4/16',
    ]);
    expect(output()[0]).toMatchObject({ id: 'a', question_orig: 'Whole?\nA. 8\nB. 7' });
    expect(stderr).toMatch(/Line 6 of .*names no "image".*\nLine 7 of .*under "picture"/);
    expect(server.requests).toHaveLength(11);
    expect(stderr).toMatch(/Line 4 of .* no "answer".*\nLine 5 of .* gone.png cannot be sent/);
  });

  test('sends images as data URLs, and the output finds them from another folder', async () => {
    const png = readFileSync(samplePath('images', readdirSync(samplePath('images'))[0]));
    const row = {
      question: 'Is <image> like <image>?',
      answer: 7,
      image: ['a.png', 'b.jpg'],
      steps: ['Look. [2]'],
    };
    const { server, mc, output } = await setUp({}, [row], { 'a.png': png, 'b.jpg': png });
    await mc('--out', 'labels/out.jsonl');
    const parts = server.requests[0].body.messages[0].content;
    expect(parts.map(({ type }) => type)).toEqual(['text', 'image_url', 'text', 'image_url', 'text']);
    expect(parts[3].image_url.url).toBe(`data:image/png;base64,${png.toString('base64')}`);
    expect(output('labels/out.jsonl')[0]).toMatchObject({
      image: row.image,
      image_path: ['../a.png', '../b.jpg'],
    });
  });

  test('a dry run counts the requests that a server with few slots takes, and writes nothing', async () => {
    const { server, cwd, mc, output } = await setUp({ kind: 'echo', slots: 5 }, [
      { ...questions(1)[0], solution: scriptedSolution },
    ]);
    expect(JSON.parse((await mc('--dry-run')).stdout)).toMatchObject({
      requests: 16,
      exact: true,
    });
    expect(readdirSync(cwd)).toEqual(['q.jsonl']);
    await mc();
    expect(server.requests).toHaveLength(16);
    expect(output().map(countsOf)).toEqual([scriptedCounts]);
  });
});

describe('a server that fails', () => {
  test('with 429, 500, dropped connections, aborted and missing choices changes no count', async () => {
    const interfere: Script['interfere'] = (_, response, index) => {
      if (index === 3) return refuse(response, 429, 'Slow down', { 'retry-after': '1' });
      if (index === 5) return refuse(response, 500, 'Out of memory');
      if (index === 7) return !!response.destroy();
      if (index === 9)
        return !!response.writeHead(200, { 'content-length': 999 }).write('{"choi', () => response.destroy());
      if (index === 11)
        return !!response.end('{"choices":[{"finish_reason":"abort","message":{"content":""}}]}');
      return index % 2 === 0 ? 3 : undefined;
    };
    const { server, mc, output } = await setUp({ interfere }, questions(1));
    const { code, stdout } = await mc('--concurrency', '1');
    expect(code).toBe(0);
    expect(output().map(countsOf)).toEqual(Array(4).fill(scriptedCounts));
    expect(JSON.parse(stdout).usage.retries).toBe(5);
    expect(server.requests[4].time - server.requests[3].time).toBeGreaterThan(990);
  });

  test('for one step leaves that rollout out, and the next run asks for that step alone', async () => {
    const interfere: Script['interfere'] = ({ question, soFar }, response) =>
      question.includes('0') &&
      /^Try this.*\[1\]$/s.test(soFar ?? '') &&
      refuse(response, 400, 'The context is too long');
    const { server, mc, output } = await setUp({ interfere });
    const { code, stderr } = await mc();
    expect(code).toBe(1);
    expect(stderr).toMatch(/Line 1 of .*The context is too long/);
    expect(output().map(countsOf)).toEqual(Array(7).fill(scriptedCounts));
    Object.assign(server, { script: {}, requests: [] });
    expect((await mc()).code).toBe(0);
    expect(server.requests).toHaveLength(1);
    expect(output().map(countsOf)).toEqual(Array(8).fill(scriptedCounts));
  });

  test('by changing its model stops the job, which resumes with the first model only', async () => {
    const { server, mc } = await setUp({ model: 'first' });
    server.script.interfere = ({ soFar }) => void (soFar && (server.script.model = 'second'));
    expect((await mc()).stderr).toContain('now answers with second, not first');
    expect((await mc()).stderr).toContain('was made with model first, not second');
  });

  test('by starting a new turn is refused, and one whose template adds an empty thought is not', async () => {
    const { server, cwd, mc } = await setUp({ kind: 'new-turn' });
    expect(await mc()).toMatchObject({ code: 1, stderr: expect.stringContaining('it starts a new turn') });
    server.script = { kind: 'new-turn', countsTokens: false };
    expect(await mc()).toMatchObject({ code: 1, stderr: expect.stringContaining('usage.prompt_tokens') });
    expect(server.requests).toEqual([]);
    expect(readdirSync(cwd)).toEqual(['q.jsonl']);
    server.script = { kind: 'thinking' };
    expect((await mc()).code).toBe(0);
  });
});

describe('resuming', () => {
  test('after SIGKILL and a torn line repeats no finished request', async () => {
    const { server, cwd, args, mc, output } = await setUp(
      { interfere: (_, __, index) => index >= 27 || 8 },
      questions(3),
    );
    const { child, result } = startCli(args('--concurrency', '1'), { cwd });
    await expect.poll(() => server.requests.length, { timeout: 20_000 }).toBe(28);
    expect((await mc()).stderr).toContain('Another job is writing');
    child.kill('SIGKILL');
    await result;
    for (const name of ['out.jsonl', 'out.jsonl.journal'])
      appendFileSync(join(cwd, name), '{"question":"Quest');
    writeFileSync(join(cwd, 'q.jsonl'), toJsonLines(questions(3).reverse()));
    server.script = {};
    expect((await mc()).code).toBe(0);
    expect(output().map(countsOf)).toEqual(Array(12).fill(scriptedCounts));
    expect(server.choices).toBe(12 + 12 * 64);
  });

  test('names the rows whose answer has since been corrected, and goes on once they are deleted', async () => {
    const { cwd, mc, output } = await setUp();
    await mc('--solutions', '1');
    writeFileSync(join(cwd, 'q.jsonl'), toJsonLines([questions(2)[0], { ...questions(2)[1], answer: 8 }]));
    expect(await mc('--solutions', '1')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('(line 2)'),
    });
    writeFileSync(join(cwd, 'out.jsonl'), toJsonLines(output().slice(0, 1)));
    await mc('--solutions', '1');
    expect(output().map(({ answer }) => String(answer))).toEqual(['7', '8']);
  });

  test('adds only what is missing, and refuses other settings and other files', async () => {
    const { server, cwd, mc, output } = await setUp({}, [...questions(1), ...questions(1)]);
    await mc('--solutions', '1');
    truncateSync(join(cwd, 'out.jsonl'), readFileSync(join(cwd, 'out.jsonl')).length - 1);
    await mc('--solutions', '2');
    expect(output()).toHaveLength(4);
    expect(server.choices).toBe(4 + 4 * 64);
    expect((await mc('--model', 'other')).stderr).toContain('was made with model scripted, not other');
    expect((await mc('--out', 'q.jsonl', '--force')).stderr).toContain('is one of the inputs');
    writeFileSync(join(cwd, 'out.jsonl'), 'my notes');
    expect((await mc()).stderr).toContain('was not written by a job of this kind');
    expect(readFileSync(join(cwd, 'out.jsonl'), 'utf8')).toBe('my notes');
    writeFileSync(join(cwd, 'out.jsonl'), toJsonLines([{ mc_job: { version: 2 } }]));
    expect((await mc()).stderr).toContain('format version 2');
    await mc('--force', '--solutions', '1');
    expect(output()).toHaveLength(2);
  });
});

describe('the key', () => {
  const key = 'key-of-the-test';

  test('comes from PRM_LENS_API_KEY, and nothing comes from OPENAI_* variables', async () => {
    const [{ server, cwd, args }, other] = [await setUp(), await setUp()];
    const env = {
      OPENAI_API_KEY: key,
      OPENAI_ORG_ID: key,
      OPENAI_CUSTOM_HEADERS: `X-Key: ${key}`,
      OPENAI_LOG: 'debug',
      OPENAI_BASE_URL: other.server.endpoint,
    };
    expect(JSON.parse((await runCli(args(), { cwd, env })).stdout).written).toBe(8);
    expect(JSON.stringify(server.headers)).not.toMatch(/key-of|authorization/);
    expect((await runCli(args('--endpoint', ''), { cwd, env })).stderr).toContain('must be an http');
    expect(other.server.headers).toEqual([]);
  });

  test('is in no error and no file, and follows no redirect', async () => {
    const [{ server, cwd, args }, other] = [await setUp({ key: 'another' }), await setUp()];
    const run = () => runCli(args(), { cwd, env: { PRM_LENS_API_KEY: key } });
    const refused = await run();
    server.script = {
      key,
      interfere: ({ headers, soFar }, response) =>
        !!soFar && refuse(response, 400, `Got ${headers.authorization}`),
    };
    const quoted = await run();
    server.script = {
      key,
      interfere: (_, response) =>
        refuse(response, 307, '', { location: `${other.server.endpoint}/chat/completions` }),
    };
    const redirected = await run();
    expect(refused.stderr).toContain('refused the key');
    expect(quoted.stderr).toContain('Got Bearer [key]');
    expect(redirected.stderr).toContain('no redirect is followed');
    expect(other.server.headers).toEqual([]);
    const files = readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
    expect(JSON.stringify([refused, quoted, redirected, files])).not.toContain(key);
    expect(existsSync(join(cwd, 'out.jsonl.journal'))).toBe(true);
  });
});
