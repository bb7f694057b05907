import { statSync } from 'node:fs';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import type { Checkpoint } from './checkpoint/checkpoint-files';
import { fingerprintOf } from './checkpoint/fingerprint';
import { openWeights } from './checkpoint/open-weights';
import { readArchitecture, type Architecture } from './families/architecture';
import { checkpointHints } from './prompts/checkpoint-hints';
import { chooseProtocol, type ProtocolChoice } from './prompts/protocol-choice';

/** What the scorer's process and its threads are sent. They read the architecture for themselves. */
export interface ModelFiles extends Checkpoint, ProtocolChoice {
  /** The hub id or the folder's name. */
  name: string;
  fingerprint: string;
}

/** A checkpoint on disk, and how to ask it. */
export interface Model extends ModelFiles {
  architecture: Architecture;
}

export function filesOf({ name, folder, base, fingerprint, protocol, reason }: Model): ModelFiles {
  return { name, folder, base, fingerprint, protocol, reason };
}

export function modelOf(files: ModelFiles): Model {
  return { ...files, architecture: readArchitecture(files) };
}

/** With a `base`, `folder` holds a LoRA adapter. */
export async function openModel(
  folder: string,
  name: string,
  protocol: string | undefined,
  job: Job,
  base?: string,
): Promise<Model> {
  const notFolder = [folder, base].find(
    (path) => path !== undefined && !statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  if (notFolder !== undefined) {
    throw new UserError(
      `${notFolder} is not a folder. Name the folder that holds config.json and the weights.`,
    );
  }
  const checkpoint = { folder, base };
  const architecture = readArchitecture(checkpoint);
  const choice = await chooseProtocol(checkpointHints(checkpoint, name, architecture), protocol);
  // Damaged weights are refused before the long read of the fingerprint.
  openWeights(checkpoint, architecture.decoder).close();
  return { ...checkpoint, ...choice, name, architecture, fingerprint: await fingerprintOf(checkpoint, job) };
}
