import { z } from 'zod';
import { neutralRules } from '../../domain/review/corrections';
import type { Settings } from '../../manifest';
import { call } from '../call';
import type { TreeNode } from '../views';

export const noParams = z.object({});
export const rolloutIdSchema = z.string().regex(/^[0-9a-f]{32}$/);
const paths = z.array(z.string()).min(1);
const proxySettings = z
  .object({ proxy: z.string(), noProxy: z.array(z.string()), strictSsl: z.boolean() })
  .partial();

/** What the engine's thread is started with. */
export interface EngineStart {
  /** The window's first folder, from which the project is found. */
  projectRoot: string;
  /** For what is remembered between windows and is not worth keeping: positions and recent data sets. */
  stateFolder: string;
  settings: Settings;
  proxy: z.infer<typeof proxySettings>;
}

export const workspaceCalls = {
  'workspace.configure': call()('host', z.custom<Settings>()),
  'workspace.chooseCorrectionRule': call()(
    'host',
    z.object({ correctNeutral: z.string().pipe(z.enum(neutralRules)), correctBy: z.string().min(1) }),
  ),
  'workspace.configureProxy': call()('host', proxySettings),
  'workspace.tree': call<TreeNode[]>()('host', noParams),
  'workspace.forget': call()('host', z.object({ paths })),
  'workspace.saveText': call()('host', z.object({ out: z.string(), text: z.string() })),
  'workspace.close': call()('host', noParams),
  'editor.open': call()('host', z.object({ editor: z.string(), paths })),
  'editor.close': call()('host', z.object({ editor: z.string() })),
  'editor.addImageFolder': call()('host', z.object({ folder: z.string() })),
};
