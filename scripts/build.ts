import { buildAll } from './packaging/bundle';

await buildAll();
