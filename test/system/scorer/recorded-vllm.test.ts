import { test } from 'vitest';
import { serverCases } from '../../fixtures/servers/cases';
import { checkCase, readRecording, serveRecording } from '../../support/recorded-server';

test.for(serverCases)('the replies of a real vLLM give the local scores: $name', async (served) => {
  const { replies, scores } = readRecording(served.name);
  await checkCase(served, await serveRecording(replies), scores);
});
