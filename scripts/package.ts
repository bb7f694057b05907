import { parseArgs } from 'node:util';
import { buildAll } from './packaging/bundle';
import { hostTarget, parseTarget, targets } from './packaging/targets';
import { writeVsix } from './packaging/vsix';

const { values } = parseArgs({
  options: { target: { type: 'string', multiple: true }, all: { type: 'boolean' } },
});

await buildAll();
for (const target of values.all ? targets : (values.target?.map(parseTarget) ?? [hostTarget()])) {
  await writeVsix(target);
}
