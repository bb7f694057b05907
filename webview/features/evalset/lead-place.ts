import type { TaskName } from '../../../extension/protocol/calls/evalset';

export type LeadPlace = TaskName & { row?: number };
