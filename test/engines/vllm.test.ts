// With PRM_LENS_RECORD=1, this also writes the replies that test/system/scorer/recorded-vllm.test.ts replays.
import { onTestFinished, test } from 'vitest';
import { unwatchedJob } from '../../extension/domain/job';
import { locateModel, obtainModel } from '../../extension/scorer/hub/model-source';
import { LocalScorer } from '../../extension/scorer/local-scorer';
import type { Protocol } from '../../extension/scorer/prompts/protocol';
import { serveCommand } from '../../extension/scorer/server/serve-command';
import { startVllm } from '../../scripts/tools/vllm';
import { batches, protocolOption, serverCases, type ServerCase } from '../fixtures/servers/cases';
import { checkCase, serveRecording, writeRecording, type Recording } from '../support/recorded-server';
import { tempFolder } from '../support/temp';

async function scoreLocally({ model: reference, runs }: ServerCase, folder: string) {
  const scores: Recording['scores'] = {};
  const protocols: Protocol[] = [];
  for (const run of runs) {
    const source = await locateModel(reference, folder, unwatchedJob.signal);
    const model = await obtainModel(source, protocolOption(run.requested, folder), unwatchedJob);
    const scorer = await LocalScorer.start(model, { device: 'cpu' }, unwatchedJob);
    onTestFinished(() => scorer.close());
    for (const name of run.batches.filter((name) => !run.errors?.[name])) {
      const { outcomes } = await scorer.score(batches[name]);
      scores[`${run.protocol} ${name}`] = outcomes.map((outcome) => outcome.scores ?? []);
    }
    scorer.close();
    protocols.push(model.protocol);
  }
  return { scores, protocol: protocols[0] };
}

test.for(serverCases)('vLLM gives the local scores: $name', async (served) => {
  const folder = tempFolder();
  served.write?.(folder);
  const { scores, protocol } = await scoreLocally(served, folder);
  const line =
    served.flags === undefined
      ? serveCommand(served, protocol)
      : `vllm serve ${served.model} ${served.flags}`;
  const vllm = await startVllm(line, folder);
  onTestFinished(vllm.stop);

  const replies: Recording['replies'] = {};
  const gap = await checkCase(served, await serveRecording(replies, vllm.endpoint), scores);
  console.log(`${line}\nLargest difference from the local scorer: ${gap.toExponential(1)}`);
  if (process.env.PRM_LENS_RECORD) writeRecording(served.name, { replies, scores });
});
