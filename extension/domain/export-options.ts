import { UserError } from './errors';

export const exportFormats = ['prm', 'conversations', 'trl', 'raw'] as const;
export type ExportFormat = (typeof exportFormats)[number];
export const labelKinds = ['hard', 'soft'] as const;
export const targets = ['value', 'advantage', 'outcome'] as const;

export const formatNames: Record<ExportFormat, string> = {
  prm: '<prm> (BIS, MM-PRM)',
  conversations: 'VisualPRM conversations',
  trl: 'TRL stepwise',
  raw: 'Raw lines, untouched',
};

export interface ExportOptions {
  format: ExportFormat;
  /** A hard label says whether the score is above the threshold. A soft one is the score. */
  labels: (typeof labelKinds)[number];
  threshold: number;
  target: (typeof targets)[number];
  /** Cuts each rollout after its first negative step. */
  earlyStop: boolean;
}

export const defaultExport: ExportOptions = {
  format: 'prm',
  labels: 'hard',
  threshold: 0,
  target: 'value',
  earlyStop: false,
};

/** Which options mean something beside the others. */
export function applicableOptions({
  format,
  labels,
  target,
  earlyStop,
}: ExportOptions): Record<Exclude<keyof ExportOptions, 'format'>, boolean> {
  const soft = format === 'prm' || format === 'trl';
  return {
    labels: soft,
    threshold: format !== 'raw' && (!soft || labels === 'hard' || earlyStop),
    target: format === 'conversations',
    earlyStop: soft || (format === 'conversations' && target !== 'outcome'),
  };
}

const refusals = {
  labels: 'Soft labels are for the prm and trl formats.',
  threshold: 'A threshold changes nothing in raw lines, or in soft labels without an early stop.',
  target: 'The advantage and outcome targets are for the conversations format.',
  earlyStop: 'An early stop cannot cut raw lines, or an outcome, which is the whole solution.',
};

export function checkExportOptions(options: ExportOptions): void {
  const applicable = applicableOptions(options);
  for (const name of Object.keys(refusals) as (keyof typeof refusals)[]) {
    if (!applicable[name] && options[name] !== defaultExport[name]) throw new UserError(refusals[name]);
  }
}

/** Puts back the defaults of the options that mean nothing, as a form whose format has changed needs. */
export function withoutIdleOptions(options: ExportOptions): ExportOptions {
  const idle = Object.entries(applicableOptions(options)).filter(([, applies]) => !applies);
  return {
    ...options,
    ...Object.fromEntries(idle.map(([name]) => [name, defaultExport[name as keyof ExportOptions]])),
  };
}
