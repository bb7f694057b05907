import { statSync } from 'node:fs';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { readArchitecture, type Architecture } from './checkpoint/architecture';
import { fingerprintOf } from './checkpoint/fingerprint';
import { Safetensors } from './checkpoint/safetensors';
import { chooseProtocol, type ProtocolChoice } from './prompts/protocol-choice';

/** A checkpoint on disk, and how to ask it. */
export interface Model extends ProtocolChoice {
  /** The hub id or the folder's name. */
  name: string;
  folder: string;
  fingerprint: string;
  architecture: Architecture;
}

export async function openModel(
  folder: string,
  name: string,
  protocol: string | undefined,
  job: Job,
): Promise<Model> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${folder} is not a folder. Name the folder that holds config.json and the weights.`);
  }
  const checkpoint = { folder, name, architecture: readArchitecture(folder) };
  const choice = chooseProtocol(checkpoint, protocol);
  // Damaged weights are refused before the long read of the fingerprint.
  new Safetensors(folder).close();
  return { ...checkpoint, ...choice, fingerprint: await fingerprintOf(folder, job) };
}
